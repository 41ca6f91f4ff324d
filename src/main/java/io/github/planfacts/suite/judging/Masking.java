package io.github.planfacts.suite.judging;

import io.github.planfacts.SetupException;
import io.github.planfacts.audit.judging.AuditResult;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Token.Kind;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.PlanText;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.PatternShape;
import io.github.planfacts.sql.statement.RecordedBind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Keeps the tests' values out of all that the audit says. A plan has the binds as literals, a cause
 * quotes the plan, and a server's error may quote anything.
 */
record Masking(boolean showsValues) {
  private static final int LONGEST_PLAN = 50_000;
  private static final String HIDDEN = PatternShape.PLAIN;

  /** A literal that was cut short has no end, so it takes the rest of its line with it. */
  private static final Pattern LITERAL =
      Pattern.compile(
          "(?<![\\p{L}\\d])[BEX]?'((?:(?!\\.\\.\\.)[^'\\n]|'')*+)(?:'|\\.\\.\\..*+|$)",
          Pattern.MULTILINE | Pattern.UNIX_LINES);

  /** A number that is no part of a name, of a subplan's name or of a type. */
  private static final String NUMBER =
      "\"(?:[^\"\\n]|\"\")*+\"|(?:Plan |::[a-z ]++\\([\\d,]*+)\\d*+|(?<![\\p{L}\\w$])(\\d++(?:\\.\\d++)?+(?:e[+-]?\\d++)?+)";

  private static final Pattern IN_SQL = Pattern.compile(NUMBER);

  /** The rules count rows, times and partitions, and group the digits. */
  private static final Pattern IN_PROSE =
      Pattern.compile(
          "(?<= )(?:\\d{1,3}+(?:,\\d{3})++(?![,\\d])|[\\d.]++(?= (?:rows?|groups|times|partitions|of)\\b))|"
              + NUMBER);

  private static final Pattern ONLY_FIGURES =
      Pattern.compile(
          "(Tried|Sizes|Stopped|Replaces|Guesses|Risk) .*|Query (?!.*FILTER \\(WHERE).*");
  private static final Pattern COUNTER =
      Pattern.compile("(Rows Removed|Subplans|Heap|Workers)\\b.*");
  private static final String OUR_EXAMPLE = "{\"key\": \"value\"}";

  /** The errors of these classes quote names and no data, unless a function has raised them. */
  private static final Pattern ABOUT_NAMES =
      Pattern.compile("(0[8A]|2[56]|28|3[4DF]|42|5[357])...");

  private static final Pattern QUOTED = Pattern.compile("[\"»«„]([^\"»«“]*+)[\"»«“]");

  Observation.Evidence evidence(AuditResult.Item item, Sql sql) {
    String fix = item.fix().map(text -> fix(text, sql)).orElse("");
    String shown = StatementText.shown(sql.text());
    String indent = "\n         ";
    String text =
        item.fix()
            .map(tried -> item.text().replace(tried.replace("\n", indent), "\0"))
            .orElse(item.text());
    // The second line has the statement with its binds.
    List<String> lines = text.lines().toList();
    return new Observation.Evidence(
        lines.get(0),
        lines.stream()
            .dropWhile(line -> !line.matches("(?s)(Inside|Risk|Cause) {3}.*"))
            .map(
                line ->
                    ONLY_FIGURES.matcher(line).matches()
                        ? line
                        : masked(line, IN_PROSE, sql, shown))
            .collect(Collectors.joining("\n"))
            .replace("\0", fix.replace("\n", indent)),
        fix,
        plan(item.before(), sql, shown),
        item.after().map(plan -> plan(plan, sql, shown)).orElse(""),
        item.drawing().svg(),
        item.gain(),
        item.partitioned());
  }

  private String plan(Plan plan, Sql sql, String shown) {
    List<String> lines = new ArrayList<>();
    for (PlanNode node : plan.nodes()) {
      List<String> own = PlanText.lines(node);
      double cost = node.estimate().totalCost();
      lines.add(
          own.get(0)
              + (Double.isNaN(cost) ? "" : "  (cost: " + Text.grouped(Math.rint(cost)) + ")"));
      own.stream()
          .skip(1)
          .map(
              line ->
                  COUNTER.matcher(line.strip()).matches() ? line : masked(line, IN_SQL, sql, shown))
          .forEach(lines::add);
    }
    return StringUtils.abbreviate(String.join("\n", lines), LONGEST_PLAN);
  }

  private String masked(String line, Pattern numbers, Sql sql, String shown) {
    if (showsValues) {
      return Passwords.masked(line);
    }
    StringBuilder text = new StringBuilder();
    int from = 0;
    for (Matcher literal = LITERAL.matcher(line); literal.find(); from = literal.end()) {
      boolean isNoValue = literal.group(1).equals(OUR_EXAMPLE) || shown.contains(literal.group());
      text.append(withoutNumbers(line.substring(from, literal.start()), numbers, any -> false))
          .append(isNoValue ? literal.group() : shape(literal.group(1)));
    }
    return withoutBoundCounts(
        text + withoutNumbers(line.substring(from), numbers, any -> false), sql);
  }

  /** A count of rows may be an offset that was bound. */
  private static String withoutBoundCounts(String line, Sql sql) {
    String text = line;
    for (Object bind : sql.binds()) {
      if (bind instanceof RecordedBind recorded && recorded.value() instanceof Number number) {
        text = text.replace("the " + Text.grouped(number.longValue()) + " ", "the " + HIDDEN + " ");
      }
    }
    return text;
  }

  /** A fix keeps the constants that the statement spells out, so that it can still be run. */
  private String fix(String fix, Sql sql) {
    if (showsValues || sql.binds().isEmpty()) {
      return Passwords.masked(fix);
    }
    // A text with an apostrophe stays hidden even so.
    Set<String> written =
        Tokens.of(sql.text()).stream()
            .filter(token -> !token.value().contains("'"))
            .map(
                token ->
                    token.is(Kind.WORD)
                        ? token.value()
                        : token.text().substring(token.prefix().length()))
            .collect(Collectors.toSet());
    Tokens tokens = Tokens.ofServer(fix);
    return Passwords.masked(
        tokens.rewrite(
            at -> {
              Token token = tokens.get(at);
              if (!token.is(Kind.STRING)) {
                return withoutNumbers(token.text(), IN_SQL, written::contains);
              }
              return isWritten(token.content(), written)
                  ? token.text()
                  : token.prefix() + "'" + HIDDEN + "'";
            },
            comment -> withoutNumbers(comment, IN_SQL, written::contains)));
  }

  /** A plan has a number as a string, and a list as an array. */
  private static boolean isWritten(String value, Set<String> written) {
    return written.contains("'" + value + "'")
        || Stream.of(StringUtils.strip(value, "{}").split(",", -1))
            .allMatch(item -> written.contains(item) || written.contains("'" + item + "'"));
  }

  private static String withoutNumbers(String text, Pattern numbers, Predicate<String> isKept) {
    return numbers
        .matcher(text)
        .replaceAll(
            found ->
                found.group(1) == null || isKept.test(found.group(1))
                    ? Matcher.quoteReplacement(found.group())
                    : HIDDEN);
  }

  private static String shape(String value) {
    return "'" + PatternShape.of(value) + "'";
  }

  /** Why a statement could not be judged, in a sentence. */
  String reason(Throwable error, String statement) {
    Throwable cause = error.getCause() instanceof SQLException refused ? refused : error;
    String message =
        Passwords.masked(String.valueOf(cause.getMessage()).lines().findFirst().orElse(""));
    if (!(cause instanceof SetupException || cause instanceof SQLException)) {
      return "planfacts failed with %s%s."
          .formatted(
              cause.getClass().getName(), showsValues ? ": " + Text.brief(message, 300) : "");
    }
    if (showsValues) {
      return Text.brief(message, 300);
    }
    if (cause instanceof SQLException refused && !isAboutNames(refused)) {
      return "It failed with SQLSTATE %s. Its message may quote a value, and -Dplanfacts.values=show prints it."
          .formatted(Objects.toString(refused.getSQLState(), "unknown"));
    }
    String code = StatementText.shown(statement).replace("\"", "").toLowerCase(Locale.ROOT);
    String withoutData =
        QUOTED
            .matcher(LITERAL.matcher(message).replaceAll(literal -> shape(literal.group(1))))
            .replaceAll(
                quoted ->
                    code.contains(quoted.group(1).toLowerCase(Locale.ROOT))
                        ? Matcher.quoteReplacement(quoted.group())
                        : '"' + HIDDEN + '"');
    return Text.brief(withoutData, 300);
  }

  private static boolean isAboutNames(SQLException error) {
    return ABOUT_NAMES.matcher(String.valueOf(error.getSQLState())).matches()
        && !SetupErrors.routine(error).equals("exec_stmt_raise");
  }
}
