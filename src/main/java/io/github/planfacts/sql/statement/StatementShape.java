package io.github.planfacts.sql.statement;

import io.github.planfacts.base.lexer.Tokens;
import java.util.Set;

/**
 * What the audit needs to know of a text, worked out once. Only what is known to have no plan is
 * left unjudged. Of a text with several statements, ask the shape of each.
 *
 * @param pattern the same for texts that differ only in their values and the lengths of lists
 * @param isJudged whether it may read or change a table
 * @param isPlainInsert whether it inserts given values. That searches nothing, though the table's
 *     triggers may.
 * @param changesSession whether it may change a setting, or end or mark a transaction
 * @param changesSchema whether it changes the schema that waiting statements ran on
 * @param isSingleFetch whether it is a query that is not a page
 */
public record StatementShape(
    String pattern,
    boolean isSeveral,
    boolean isJudged,
    boolean isPlainInsert,
    boolean changesSession,
    boolean changesSchema,
    boolean isSingleFetch,
    ValuePlaces values) {
  private static final Set<String> SESSION_COMMANDS =
      Set.of("set", "reset", "discard", "commit", "end", "rollback", "abort", "savepoint");
  private static final Set<String> OTHER_PLANLESS_COMMANDS =
      Set.of(
          """
          alter analyse analyze begin checkpoint close cluster comment copy create deallocate drop
          explain fetch grant import listen load lock move notify prepare reassign refresh reindex
          release repack revoke security show start truncate unlisten vacuum wait
          """
              .split("\\s+"));
  private static final Set<String> READS = Set.of("from", "update", "table", "merge", "execute");

  public static StatementShape of(String text) {
    Tokens tokens = Tokens.of(text);
    Tokens query = InnerQuery.of(tokens);
    boolean isSessionCommand =
        SESSION_COMMANDS.contains(query.word(0)) || query.is(0, "prepare", "transaction");
    boolean hasPlan =
        query.endOfStatement() > 0
            && !isSessionCommand
            && (!OTHER_PLANLESS_COMMANDS.contains(query.word(0))
                || InnerQuery.refreshedView(query).isPresent());
    boolean isPlainInsert = isPlainInsert(query);
    // Which values it inserts makes no difference.
    Tokens searching = hasPlan && !isPlainInsert ? tokens : Tokens.of("");
    return new StatementShape(
        StatementPattern.of(tokens) + JsonKeys.in(searching),
        SqlText.isSeveral(tokens),
        hasPlan && !isConstant(query),
        isPlainInsert,
        isSessionCommand
            || (hasPlan
                && InnerQuery.block(query)
                    .map(Tokens::ofServer)
                    .orElse(query)
                    .has("set_config", "(")),
        query.isAny(0, "drop", "alter")
            || (query.is(0, "create") && query.is(query.skip(1, "unique"), "index")),
        tokens.isAny(0, "select", "with") && tokens.hasAny(READS) && !isPage(tokens),
        ValuePlaces.of(searching));
  }

  private static boolean isPlainInsert(Tokens query) {
    // The list of columns after the table's name is no call.
    return query.is(0, "insert")
        && !query.hasAny(Set.of("select", "table"))
        && callsOnlyBuiltIns(query, query.find(0, Set.of("(", "values")));
  }

  private static boolean isConstant(Tokens query) {
    return query.isAny(0, "select", "values")
        && !query.hasAny(READS)
        && callsOnlyBuiltIns(query, 0);
  }

  private static boolean callsOnlyBuiltIns(Tokens query, int from) {
    return BuiltIn.areAllCalls(
        query, from, BuiltIn.GROUPING, BuiltIn.KEYWORD, BuiltIn.DEFAULT, BuiltIn.SESSION);
  }

  /** By an offset, from a queue, or by a limit beyond some key. */
  private static boolean isPage(Tokens tokens) {
    int bound =
        tokens
            .positions()
            .filter(
                at ->
                    tokens.isAny(at, "<", "<=", ">", ">=")
                        && StatementPattern.afterValue(tokens, at + 1) > at + 1)
            .findFirst()
            .orElse(tokens.size());
    return tokens.has("offset")
        || tokens.has("skip", "locked")
        || tokens.find(bound, Set.of("limit", "fetch")) < tokens.size();
  }
}
