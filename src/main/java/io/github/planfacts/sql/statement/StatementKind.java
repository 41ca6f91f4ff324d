package io.github.planfacts.sql.statement;

import io.github.planfacts.sql.Sql;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a capture can do about a statement, by its first words. */
public enum StatementKind {
  /** EXPLAIN gives its plan, even after it has run. */
  QUERY("SELECT|INSERT|UPDATE|DELETE|MERGE|WITH|VALUES|TABLE|EXECUTE|DECLARE"),
  /** It has a plan, which only its execution tells. */
  FILL(
      "REFRESH|COPY(?=\\s*\\()|CREATE\\s+(\\w+\\s+){0,2}(TABLE|MATERIALIZED)\\b.*\\bAS[\\s(]+(SELECT|WITH|VALUES|TABLE|EXECUTE)"),
  /** It has no plan, but may run statements that have. */
  CALL("CALL|DO|\\{[\\s?=]*CALL"),
  /** A query of ours, before or after it, would change what it does or be undone by it. */
  TRANSACTION(
      "BEGIN|START|COMMIT|END|ROLLBACK|ABORT|SAVEPOINT|RELEASE|LOCK|DISCARD|RESET\\s+ALL|(SET|PREPARE)\\s+(\\w+\\s+)?TRANSACTION\\w*"),
  OTHER("");

  private final Pattern start;

  StatementKind(String firstWords) {
    this.start =
        Pattern.compile("(?is)[\\s(]*(" + firstWords + (firstWords.isEmpty() ? ")" : ")\\b"));
  }

  public static StatementKind of(Sql sql) {
    String code = SqlText.uncommented(sql.text());
    return Stream.of(values())
        .filter(kind -> kind.start.matcher(code).lookingAt())
        .findFirst()
        .orElse(OTHER);
  }

  public boolean mayHavePlan() {
    return this == QUERY || this == FILL || this == CALL;
  }
}
