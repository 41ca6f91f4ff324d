package io.github.planfacts.sql.statement;

import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.sql.Sql;

/** What kind of statement it is, by its first words. */
public enum StatementKind {
  /** EXPLAIN gives its plan, even after it has run. */
  QUERY,
  /** It has a plan, which only its execution tells. */
  FILL,
  /** It has no plan, but may run statements that have. */
  CALL,
  /** A query of ours, before or after it, would change what it does or be undone by it. */
  TRANSACTION,
  OTHER;

  public static StatementKind of(Sql sql) {
    return of(Tokens.of(sql.text()));
  }

  private static StatementKind of(Tokens tokens) {
    int at = tokens.skip(0, "(");
    return switch (tokens.word(at)) {
      case "select",
          "insert",
          "update",
          "delete",
          "merge",
          "with",
          "values",
          "table",
          "execute",
          "declare" ->
          QUERY;
      case "refresh" -> FILL;
      case "copy" -> tokens.is(at + 1, "(") ? FILL : OTHER;
      case "create" -> InnerQuery.ofCreate(tokens) < tokens.size() ? FILL : OTHER;
      case "explain" -> InnerQuery.ofExplainAnalyze(tokens) < tokens.size() ? FILL : OTHER;
      case "call", "do" -> CALL;
      case "{" -> tokens.is(tokens.skip(at + 1, "?", "="), "call") ? CALL : OTHER;
      case "begin",
          "start",
          "commit",
          "end",
          "rollback",
          "abort",
          "savepoint",
          "release",
          "lock",
          "discard" ->
          TRANSACTION;
      case "reset" -> tokens.is(at + 1, "all") ? TRANSACTION : OTHER;
      case "set", "prepare" ->
          tokens.word(tokens.skip(at + 1, "local", "session")).startsWith("transaction")
              ? TRANSACTION
              : OTHER;
      default -> OTHER;
    };
  }

  /** Whether EXPLAIN takes the statement and gives its plan. */
  public static boolean isExplainable(Sql sql) {
    Tokens tokens = Tokens.of(sql.text());
    StatementKind kind = of(tokens);
    return (kind == QUERY || kind == FILL) && !tokens.isAny(0, "copy", "refresh", "explain");
  }

  public boolean mayHavePlan() {
    return this == QUERY || this == FILL || this == CALL;
  }
}
