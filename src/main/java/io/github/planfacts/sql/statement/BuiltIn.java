package io.github.planfacts.sql.statement;

import io.github.planfacts.base.lexer.Tokens;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The names before a parenthesis that are known to run no code of a user's, and to read no table.
 */
public enum BuiltIn {
  /** Key words whose parentheses only group. */
  GROUPING("select where and cast"),
  /** Key words before a list, a subquery or an alternative. */
  KEYWORD("from values on or not in any all exists when then else"),
  TYPE("text int integer bigint smallint numeric date timestamp uuid boolean character double"),
  AGGREGATE("count sum min max avg"),
  SCALAR("coalesce lower upper"),
  /** The usual defaults of a column. */
  DEFAULT("nextval now"),
  /** These tell of the session or the server, as do all that start with pg_ or txid_. */
  SESSION(
      "set_config currval setval lastval version current_setting current_schema current_schemas current_database current_timestamp");

  @SuppressWarnings("ImmutableEnumChecker") // Set.of makes one that cannot change.
  private final Set<String> names;

  BuiltIn(String names) {
    this.names = Set.of(names.split(" "));
  }

  /** Whether every call from this position on is of one of these sorts. */
  public static boolean areAllCalls(Tokens tokens, int from, BuiltIn... sorts) {
    return IntStream.range(from, tokens.size())
        .filter(at -> tokens.isCall(at) && !tokens.is(at - 1, "on", "conflict"))
        .allMatch(at -> isAt(tokens, at, sorts));
  }

  /** Whether the name here is of one of these sorts. In a user's schema it is the user's. */
  public static boolean isAt(Tokens tokens, int at, BuiltIn... sorts) {
    return (!tokens.is(at - 1, ".") || tokens.is(at - 2, "pg_catalog"))
        && Stream.of(sorts).anyMatch(sort -> sort.has(tokens.word(at)));
  }

  private boolean has(String name) {
    return names.contains(name)
        || (this == SESSION && (name.startsWith("pg_") || name.startsWith("txid_")));
  }
}
