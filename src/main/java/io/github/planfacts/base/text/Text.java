package io.github.planfacts.base.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/** Formats numbers and names for messages and files, the same way in every locale. */
public final class Text {
  private static final Pattern SPACE = Pattern.compile("\\s+");
  private static final Pattern ENDS_WITH_ONE = Pattern.compile("(.* )?1");
  private static final Pattern PLURAL = Pattern.compile("\\b[a-z]{2,}[a-z&&[^isu]]s\\b");

  private Text() {}

  /** Formats a number for people to read, such as 41,667. */
  public static String grouped(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** Formats a number for people to read, such as 41,667 or 0.75. */
  public static String grouped(double number) {
    return Math.abs(number) >= 1_000
        ? String.format(Locale.ROOT, "%,.0f", number)
        : significant(number, 4);
  }

  /** Formats a count with its noun, such as "1 row" or "41,667 rows". */
  public static String counted(long number, String noun) {
    return grouped(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /**
   * Joins a figure and its unit, which is given in the plural: "41,667 rows", "at most 1 row" or
   * "5.93x". A figure that is absent gets no unit.
   */
  public static String withUnit(String figure, String unit) {
    if (unit.equals("x") && NumberUtils.isParsable(figure)) {
      return times(Double.parseDouble(figure));
    }
    String gap = unit.isEmpty() || unit.matches("%.*|x( .*)?") ? "" : " ";
    return figure.isEmpty() ? "" : regrouped(figure) + gap + unitOf(figure, unit);
  }

  /** Puts a unit such as "rows" in the singular for 1. One such as "ms" stays as it is. */
  public static String unitOf(String figure, String unit) {
    return ENDS_WITH_ONE.matcher(figure).matches()
        ? PLURAL.matcher(unit).replaceFirst(word -> singular(word.group()))
        : unit;
  }

  private static String singular(String plural) {
    return plural.replaceFirst("(?<=tch|rch|sh|ss|x)es$|s$", "").replaceFirst("ie$", "y");
  }

  /** Rewrites a number from a file for people to read. Any other text stays as it is. */
  public static String regrouped(String plain) {
    return plain.matches("-?\\d{4,18}")
        ? grouped(Long.parseLong(plain))
        : plain.matches("-?\\d{4,}\\.\\d+") ? grouped(Double.parseDouble(plain)) : plain;
  }

  /** Formats a ratio, such as 5.93x or 1,240x. Its form in a file gives the same text. */
  public static String times(double ratio) {
    return regrouped(significant(Double.parseDouble(significant(ratio, 4)), 3)) + "x";
  }

  /** Formats one time over another, such as "2x faster" for 0.5, or "2x slower" for 2. */
  public static String fasterOrSlower(double ratioOfTimes) {
    String factor = times(Math.max(ratioOfTimes, 1 / ratioOfTimes));
    return factor.equals("1x") ? factor : factor + (ratioOfTimes < 1 ? " faster" : " slower");
  }

  /** Formats a number for files: a whole number in full, any other to four significant digits. */
  public static String plain(double number) {
    return significant(number, number == Math.rint(number) ? 0 : 4);
  }

  /** Rounds to this many significant digits, or keeps all if it is 0. Writes no exponent. */
  public static String significant(double number, int digits) {
    return Double.isFinite(number)
        ? BigDecimal.valueOf(number)
            .round(new MathContext(digits))
            .stripTrailingZeros()
            .toPlainString()
        : String.valueOf(number);
  }

  /** Puts the text on one line and cuts it to about {@code limit} characters. */
  public static String brief(String text, int limit) {
    String line = SPACE.matcher(text.strip()).replaceAll(" ");
    return line.length() <= limit ? line : line.substring(0, limit) + "...";
  }

  /**
   * Returns the candidate that is fewest edits away. The longer one wins a tie, because typos tend
   * to drop letters. There must be at least one candidate.
   */
  public static String nearest(String name, Collection<String> candidates) {
    String lower = name.toLowerCase(Locale.ROOT);
    return candidates.stream()
        .min(
            Comparator.<String>comparingInt(other -> edits(lower, other.toLowerCase(Locale.ROOT)))
                .thenComparingInt(other -> -other.length()))
        .orElseThrow();
  }

  /** Returns " Did you mean ...?" with the nearest candidate, or "" if there are no candidates. */
  public static String suggestion(String name, Collection<String> candidates) {
    return candidates.isEmpty() ? "" : " Did you mean " + nearest(name, candidates) + "?";
  }

  /** How many letters have to be added, dropped or replaced. */
  @SuppressWarnings("deprecation") // Its successor would take another jar, Commons Text.
  public static int edits(String from, String to) {
    return StringUtils.getLevenshteinDistance(from, to);
  }

  /** Turns any text into a safe file name. */
  public static String fileName(String text) {
    String name = text.replaceAll("[^A-Za-z0-9]+", "_").replaceAll("^_|_$", "");
    return name.isEmpty() ? "plan" : name.substring(0, Math.min(name.length(), 80));
  }

  /** Prefixes a message with the name in brackets, unless the name is empty. */
  public static String about(String name, String message) {
    return name.isEmpty() ? message : "[" + name + "] " + message;
  }
}
