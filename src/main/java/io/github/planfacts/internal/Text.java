package io.github.planfacts.internal;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Numbers and names as messages and files show them, in every locale alike. */
public final class Text {
  private Text() {}

  /** For people: 41,667. */
  public static String grouped(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** For people: 41,667, or 0.75. */
  public static String grouped(double number) {
    return Math.abs(number) >= 1_000
        ? String.format(Locale.ROOT, "%,.0f", number)
        : significant(number, 4);
  }

  /** For files: a whole number in full, any other to four digits. */
  public static String plain(double number) {
    return significant(number, number == Math.rint(number) ? 0 : 4);
  }

  /** Rounded to that many digits, without an exponent; 0 keeps them all. */
  public static String significant(double number, int digits) {
    return Double.isFinite(number)
        ? BigDecimal.valueOf(number)
            .round(new MathContext(digits))
            .stripTrailingZeros()
            .toPlainString()
        : String.valueOf(number);
  }

  /** On one line, and cut to about {@code limit} characters. */
  public static String brief(String text, int limit) {
    String line = text.strip().replaceAll("\\s+", " ");
    return line.length() <= limit ? line : line.substring(0, limit) + "...";
  }

  /**
   * The candidate that is fewest edits away; of two, the longer, as letters get dropped. There must
   * be one.
   */
  public static String nearest(String name, Collection<String> candidates) {
    String lower = name.toLowerCase(Locale.ROOT);
    return candidates.stream()
        .min(
            Comparator.<String>comparingInt(other -> edits(lower, other.toLowerCase(Locale.ROOT)))
                .thenComparingInt(other -> -other.length()))
        .orElseThrow();
  }

  /**
   * A sentence that offers the nearest candidate, with a space before it; empty if there is none.
   */
  public static String suggestion(String name, Collection<String> candidates) {
    return candidates.isEmpty() ? "" : " Did you mean " + nearest(name, candidates) + "?";
  }

  private static int edits(String from, String to) {
    int[] costs = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = costs[0]++;
      for (int j = 1; j <= to.length(); j++) {
        int replace = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
        diagonal = costs[j];
        costs[j] = Math.min(replace, Math.min(costs[j], costs[j - 1]) + 1);
      }
    }
    return costs[to.length()];
  }

  /**
   * SQL, or a log that quotes it, with each {@code PASSWORD '...'} starred out, and each password
   * in a connection string.
   */
  public static String withoutPasswords(String sql) {
    return sql.replaceAll("(?is)(\\bpassword\"?\\s*=?\\s*E?')(?:[^']|'')*+", "$1***")
        .replaceAll("(?i)(\\bpassword=)(?![?$]|E?')[^\\s'&]+", "$1***")
        .replaceAll("(://[^\\s:/@']*+:)[^\\s@']++@", "$1***@");
  }

  /** Leaves out all after the word "password", since one can be quoted in many ways. */
  public static String upToPassword(String sql) {
    return withoutPasswords(sql).replaceFirst("(?is)(password).+", "$1 ...");
  }

  /** A message behind its subject's name in brackets, if that has one. */
  public static String about(String name, String message) {
    return name.isEmpty() ? message : "[" + name + "] " + message;
  }

  /** A name as a quoted SQL identifier. */
  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** A relation with its schema, both quoted. */
  public static String identifier(String schema, String name) {
    return identifier(schema) + "." + identifier(name);
  }

  /** Text as an SQL literal, whatever {@code standard_conforming_strings} is. */
  public static String literal(String text) {
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
