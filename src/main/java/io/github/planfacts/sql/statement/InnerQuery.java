package io.github.planfacts.sql.statement;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the query in a statement that cannot be planned a second time, such as CREATE TABLE AS, or
 * that EXPLAIN does not take, such as COPY.
 */
public final class InnerQuery {
  private static final String QUERY = "[\\s(]*+(?:select|with|values|table|execute)\\b";
  private static final Pattern WRAPPED =
      Pattern.compile(
          "(?is)\\s*+(?:copy\\s*+\\((.*)\\)\\s*+to\\b.*"
              + "|create\\s++(?:\\w++\\s++){0,2}(?:table|materialized\\s++view)\\b.*?\\bas\\b("
              + QUERY
              + ".*?)(?:\\bwith\\s++data)?[\\s;]*+"
              + "|declare\\b.*?\\bcursor\\b.*?\\bfor\\b(.*)"
              + "|explain\\s*+(?:\\([^)]*\\banaly[sz]e\\b[^)]*+\\)|analy[sz]e(?:\\s++verbose)?)(.*))");
  private static final Pattern WITHOUT_DATA =
      Pattern.compile("(?i)\\bwith\\s++no\\s++data[\\s;]*+$");
  private static final Pattern INTO =
      Pattern.compile(
          "(?i)\\b(insert\\s++|merge\\s++)?into\\s++(?:(?:global|local|temp|temporary|unlogged|table)\\s++)*+[^\\s(;]++");
  private static final Pattern COPY_IN =
      Pattern.compile(
          "(?is)\\s*+copy\\s++(?:binary\\s++)?([^\\s(]++)\\s*+(?:\\([^)]*+\\)\\s*+)?from\\b.*");
  private static final Pattern REFRESH =
      Pattern.compile(
          "(?is)\\s*+refresh\\s++materialized\\s++view\\s++(?:concurrently\\s++)?([^\\s;]++).*");

  private InnerQuery() {}

  /** The query, with all of the statement's placeholders. It is the statement if none is inside. */
  public static String of(String text) {
    String code = code(text);
    Matcher wrapped = WRAPPED.matcher(code);
    if (wrapped.matches() && !WITHOUT_DATA.matcher(code).find()) {
      int group = 1;
      while (wrapped.start(group) < 0) {
        group++;
      }
      return of(text.substring(wrapped.start(group), wrapped.end(group)));
    }
    Matcher copy = COPY_IN.matcher(code);
    if (copy.matches()) {
      // It searches nothing itself, and sets off what an INSERT does.
      return "INSERT INTO " + text.substring(copy.start(1), copy.end(1)) + " DEFAULT VALUES";
    }
    for (Matcher into = INTO.matcher(code); into.find(); ) {
      if (into.group(1) == null && code.matches("(?is)" + QUERY + ".*")) {
        return text.substring(0, into.start()) + text.substring(into.end());
      }
    }
    return text;
  }

  /** The materialized view that a REFRESH fills. Only the catalog has its query. */
  public static Optional<String> refreshedView(String text) {
    String code = code(text);
    Matcher refresh = REFRESH.matcher(code);
    return refresh.matches() && !WITHOUT_DATA.matcher(code).find()
        ? Optional.of(text.substring(refresh.start(1), refresh.end(1)))
        : Optional.empty();
  }

  /** The text with its comments and quotes blanked out, and each character in its place. */
  private static String code(String text) {
    StringBuilder code = new StringBuilder();
    for (String token : SqlText.tokens(text)) {
      boolean isQuoted = SqlText.isLiteral(token) || token.startsWith("\"");
      code.append(
          SqlText.isComment(token) || isQuoted
              ? (isQuoted ? "'" : " ").repeat(token.length())
              : token);
    }
    return code.toString();
  }
}
