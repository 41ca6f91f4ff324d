package io.github.planfacts.sql.statement;

import java.util.Locale;
import java.util.regex.Pattern;

/** A statement without its literals, so that runs with values written into the text look alike. */
public final class StatementPattern {
  private static final Pattern VALUE =
      Pattern.compile(
          "(?<![\\w$\"])(?:\\d++(?:\\.\\d*+)?(?:e[+-]?\\d++)?|null\\b|true\\b|false\\b|[ebxn]\\?)");
  private static final Pattern SPACE = Pattern.compile("\\s++");
  private static final Pattern SPACE_BY_SIGN = Pattern.compile(" (?=[^\\w?\"])|(?<=[^\\w?\"]) ");
  private static final Pattern SIGN = Pattern.compile("(?<=[(,=<>\\[])-(?=\\?)");
  private static final Pattern LIST =
      Pattern.compile("(\\bin\\(|\\barray\\[)\\?(?:::\\w++)?+(?:,\\?(?:::\\w++)?+)*+");

  private StatementPattern() {}

  public static String of(String sql) {
    if (sql.stripLeading().regionMatches(true, 0, "DO", 0, 2)) {
      return sql; // Its literal is code.
    }
    StringBuilder code = new StringBuilder();
    for (String token : SqlText.tokens(sql)) {
      if (SqlText.isComment(token)) {
        code.append(' ');
      } else if (SqlText.isLiteral(token)) {
        // A doubled quote ends one token and begins the next.
        code.append(code.length() > 0 && code.charAt(code.length() - 1) == '?' ? "" : "?");
      } else {
        // The hash keeps a quoted name apart from others, and its digits from being taken for
        // values.
        code.append(
            token.startsWith("\"")
                ? "\"q" + Integer.toHexString(token.hashCode()) + "\""
                : token.toLowerCase(Locale.ROOT));
      }
    }
    String spaced = SPACE.matcher(VALUE.matcher(code).replaceAll("?")).replaceAll(" ").strip();
    return LIST.matcher(SIGN.matcher(SPACE_BY_SIGN.matcher(spaced).replaceAll("")).replaceAll(""))
        .replaceAll("$1?");
  }
}
