package io.github.planfacts.sql.statement;

import io.github.planfacts.sql.Sql;
import java.util.regex.Pattern;

/** What the audit does about a statement. Only what is known to have no plan is left unjudged. */
public enum Handling {
  /** It may read tables, so it has to be judged. So has all that is of no other kind. */
  READING,
  /** An INSERT of given values. It searches nothing, though its table's triggers may. */
  PLAIN_INSERT,
  /** It changes the session's settings, or ends or marks a transaction. */
  SESSION,
  /** It changes the schema that waiting statements ran on. */
  SCHEMA_CHANGE,
  SEVERAL,
  /** It has no plan to judge. */
  PLANLESS;

  private static final Pattern IS_SESSION =
      Pattern.compile(
          "(set|reset|discard|commit|end|rollback|abort|savepoint|prepare transaction)\\b.*");
  private static final Pattern IS_SCHEMA_CHANGE =
      Pattern.compile("(drop|alter|create (unique )?index)\\b.*");
  private static final Pattern IS_PLANLESS =
      Pattern.compile(
          "(analy[sz]e|begin|checkpoint|close|cluster|comment|copy|create|deallocate|explain|fetch|grant|import|listen|load|lock|move|notify|prepare|reassign|refresh|reindex|release|repack|revoke|security|show|start|truncate|unlisten|vacuum|wait)\\b.*|;?");
  static final Pattern READS = Pattern.compile("\\b(from|update|table|merge|execute)\\b");
  private static final Pattern OWN_FUNCTION =
      Pattern.compile(
          "\"\\(|\\b(?!(select|values|cast|conflict|set_config|(next|curr|set|last)val|now|version|current_(setting|schemas?|database|timestamp)|(pg|txid)_\\w+)\\()\\w+\\(");
  private static final Pattern INSERT_TARGET =
      Pattern.compile("insert into[^(]*?(\\(|\\bvalues\\b)");
  private static final Pattern INSERT_READS = Pattern.compile("\\b(select|table)\\b");

  static Handling of(String text, String pattern) {
    if (pattern.contains(";") && SqlText.split(Sql.of(text)).size() > 1) {
      return SEVERAL;
    }
    String query = InnerQuery.of(text);
    if (!query.equals(text)) {
      return of(query, StatementPattern.of(query));
    }
    if (IS_SESSION.matcher(pattern).matches()) {
      return SESSION;
    }
    if (IS_SCHEMA_CHANGE.matcher(pattern).matches()) {
      return SCHEMA_CHANGE;
    }
    if (IS_PLANLESS.matcher(pattern).matches() && InnerQuery.refreshedView(text).isEmpty()) {
      return PLANLESS;
    }
    if (pattern.startsWith("insert")) {
      boolean callsAFunction =
          OWN_FUNCTION.matcher(INSERT_TARGET.matcher(pattern).replaceFirst("")).find();
      return callsAFunction || INSERT_READS.matcher(pattern).find() ? READING : PLAIN_INSERT;
    }
    if (!pattern.matches("(select|values)\\b.*")
        || READS.matcher(pattern).find()
        || OWN_FUNCTION.matcher(pattern).find()) {
      return READING;
    }
    return pattern.contains("set_config(") ? SESSION : PLANLESS;
  }
}
