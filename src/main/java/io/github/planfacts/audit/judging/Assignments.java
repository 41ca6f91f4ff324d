package io.github.planfacts.audit.judging;

import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The SET of an UPDATE or an upsert, turned into a query that only reads.
 *
 * @param unchanged counts the rows that would keep their values, and all that would be written
 * @param guard the condition that passes over those
 * @param isGuarded whether the statement itself looks at the values that it replaces
 */
record Assignments(Sql unchanged, String guard, boolean isGuarded) {
  private static final Set<String> CLOCKS =
      Set.of(
          "now", "current_timestamp", "localtimestamp", "clock_timestamp", "statement_timestamp");

  /** From one token up to, and without, another. */
  private record Span(int from, int to) {}

  /** A query that is put together from pieces of the statement, each with its binds. */
  private static final class Query {
    private final Sql source;
    private final Tokens tokens;
    private final StringBuilder text = new StringBuilder();
    private final List<@Nullable Object> binds = new ArrayList<>();

    Query(Sql source, Tokens tokens) {
      this.source = source;
      this.tokens = tokens;
    }

    Query add(String words) {
      text.append(words);
      return this;
    }

    Query add(int from, int to) {
      binds.addAll(
          source
              .binds()
              .subList(
                  tokens.placeholdersBefore(from), tokens.placeholdersBefore(Math.max(from, to))));
      return add(tokens.text(from, to));
    }
  }

  /**
   * This is empty for any other statement, and for one that does not spell out each value and key.
   */
  static Optional<Assignments> of(Sql sql) {
    Tokens tokens = Tokens.of(sql.text());
    int verb = next(tokens, 0, "update", "insert");
    int set = next(tokens, verb, "set");
    boolean isUpsert = tokens.is(verb, "insert");
    int from = isUpsert ? tokens.endOfStatement() : next(tokens, set, "from");
    int where = next(tokens, set, "where");
    int end = next(tokens, set, "returning");
    int last = Math.min(from, Math.min(where, end));
    List<Span> items = new ArrayList<>();
    for (int at = set + 1; at < last; at = items.get(items.size() - 1).to + 1) {
      items.add(new Span(at, Math.min(last, next(tokens, at, ","))));
    }
    if (tokens.has("on", "constraint")
        || items.stream()
            .anyMatch(
                item -> !tokens.is(item.from + 1, "=") || tokens.is(item.from + 2, "default"))) {
      return Optional.empty();
    }
    // A stamp of the time is new in every row, and is there only because the row is written.
    items.removeIf(item -> CLOCKS.contains(tokens.word(item.from + 2)));
    if (items.isEmpty()) {
      return Optional.empty();
    }
    int table = tokens.skip(verb + 1, "into", "only");
    int afterTable =
        !isUpsert
            ? set
            : tokens.afterName(table) + (tokens.is(tokens.afterName(table), "as") ? 2 : 0);
    String alias = tokens.get(afterTable - 1).text();
    Query query = new Query(sql, tokens).add(0, verb).add(" SELECT count(*) FILTER (WHERE true");
    for (Span item : items) {
      query
          .add(" AND " + alias + "." + tokens.get(item.from).text() + " IS NOT DISTINCT FROM (")
          .add(item.from + 2, item.to)
          .add(")");
    }
    query.add(") AS unchanged, count(*) AS written FROM ").add(table, afterTable);
    if (isUpsert) {
      int source = tokens.is(afterTable, "(") ? tokens.after(afterTable) : afterTable;
      int conflict = next(tokens, source, "conflict");
      query
          .add(
              " JOIN (SELECT "
                  + (source == afterTable ? "*" : tokens.text(afterTable + 1, source - 1))
                  + " FROM ")
          .add(table, tokens.afterName(table))
          .add(" WHERE false UNION ALL (")
          .add(source, conflict - 1)
          .add(")) AS excluded USING ")
          .add(conflict + 1, tokens.after(conflict + 1));
    } else if (from < end) {
      query.add(", ").add(from + 1, Math.min(where, end));
    }
    query.add(" ").add(where, end);
    String guard =
        items.stream()
            .map(
                item ->
                    alias
                        + "."
                        + tokens.get(item.from).text()
                        + " IS DISTINCT FROM ("
                        + tokens.text(item.from + 2, item.to)
                        + ")")
            .collect(
                Collectors.joining(
                    " OR ",
                    where == end
                        ? "WHERE ("
                        : next(tokens, where, "or") < end
                            ? "WHERE (its conditions, in brackets) AND ("
                            : "AND (",
                    ")"));
    boolean isGuarded =
        items.stream()
            .anyMatch(
                item ->
                    IntStream.range(item.from + 1, end)
                        .anyMatch(
                            at ->
                                (at < item.to || at > where)
                                    && tokens.word(at).equals(tokens.word(item.from))
                                    && (!tokens.is(at - 1, ".")
                                        || tokens.get(at - 2).text().equals(alias))));
    return Optional.of(
        new Assignments(
            Sql.of(query.text.toString().strip(), query.binds.toArray()),
            Text.brief(guard, 500),
            isGuarded));
  }

  /** The first of these words from here on that is inside no bracket, or else the end. */
  private static int next(Tokens tokens, int from, String... words) {
    int at = from;
    while (at < tokens.endOfStatement()
        && (!tokens.isAny(at, words) || tokens.is(at - 1, "distinct") || tokens.is(at - 1, "."))) {
      at = tokens.after(at);
    }
    return Math.min(at, tokens.endOfStatement());
  }
}
