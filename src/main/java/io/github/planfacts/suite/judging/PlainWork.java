package io.github.planfacts.suite.judging;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.plan.nodes.Write;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.session.Session;
import io.github.planfacts.sql.statement.BuiltIn;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Knows the statements that waste nothing at any size: a lookup by a unique key, and an INSERT of
 * given values. Most of an application's statements are such, and this spares them the trials at a
 * size.
 */
final class PlainWork {
  /** The ways in which a change of the table {@code tab} may run the user's code. */
  private static final String RUNS_CODE =
      """
      (EXISTS (SELECT FROM pg_class WHERE oid = tab AND (relkind <> 'r' OR relrowsecurity OR relispartition OR relhassubclass OR relhasrules))
        OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = tab AND NOT tgisinternal)
        OR EXISTS (SELECT FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = tab AND typtype = 'd')
        OR EXISTS (SELECT FROM pg_depend own JOIN pg_depend called USING (classid, objid)
          WHERE own.refclassid = 'pg_class'::regclass AND own.refobjid = tab AND called.refclassid = 'pg_proc'::regclass
            AND classid IN ('pg_attrdef'::regclass, 'pg_constraint'::regclass, 'pg_class'::regclass)))
      """;

  private static final Set<NodeKind> PLAIN_NODES =
      Set.of(
          NodeKind.MODIFY_TABLE,
          NodeKind.LOCK_ROWS,
          NodeKind.LIMIT,
          NodeKind.SORT,
          NodeKind.AGGREGATE,
          NodeKind.BITMAP_INDEX_SCAN);

  /** Triggers and the checks of foreign keys are work that only a trial can judge. */
  private static final String IS_UNIQUE =
      """
      WITH given AS (SELECT ?::regclass AS tab, ?::text[] AS bare, ?::text[] AS as_text, ?::text AS change, ?::text[] AS assigned)
      SELECT EXISTS (SELECT FROM pg_index i WHERE indrelid = tab AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
          AND NOT EXISTS (SELECT FROM generate_series(0, indnkeyatts - 1) AS k
            JOIN pg_attribute a ON attrelid = tab AND attnum = indkey[k] JOIN pg_opclass o ON o.oid = indclass[k]
            WHERE NOT (opcdefault AND indcollation[k] = attcollation
              AND (attname = ANY (bare) OR (attname = ANY (as_text) AND atttypid = 'varchar'::regtype)))))
        AND NOT (SELECT relrowsecurity OR relispartition OR relhassubclass OR relhasrules FROM pg_class WHERE oid = tab)
        AND (change = '' OR NOT %s
          AND NOT EXISTS (SELECT FROM pg_constraint JOIN pg_attribute ON attrelid = tab AND attnum = ANY (confkey)
            WHERE confrelid = tab AND (change <> 'Update' OR attgenerated <> '' OR attname = ANY (assigned))))
      FROM given
      """
          .formatted(RUNS_CODE);

  private PlainWork() {}

  /** The plan is that of an INSERT of given values. */
  static boolean isInsert(Session session, Plan plan) {
    PlanNode insert = plan.root();
    // ON CONFLICT DO UPDATE may change a key that other tables refer to.
    String question =
        """
        SELECT NOT %s AND NOT (updates AND EXISTS (SELECT FROM pg_constraint WHERE confrelid = tab AND confupdtype NOT IN ('a', 'r')))
        FROM (SELECT ?::regclass AS tab, ?::bool AS updates) AS given
        """
            .formatted(RUNS_CODE);
    return insert.relation().isPresent()
        && session.lend(
            Sql.of("SELECT"),
            connection ->
                Jdbc.isTrue(
                    connection,
                    question,
                    Name.of(insert).quoted(),
                    Write.of(insert).filter(Write::isUpsert).isPresent()));
  }

  static boolean isKeyLookup(Session session, Sql sql, Plan plan) {
    Tokens tokens = Tokens.of(sql.text());
    return isPlainText(tokens)
        && plan.nodes().stream().noneMatch(PlainWork::callsAFunction)
        && session.lend(sql, connection -> isOneRow(connection, plan, assigned(tokens)));
  }

  /** A bind may fold a condition away that the generic plan keeps, and a function may hide work. */
  private static boolean isPlainText(Tokens tokens) {
    return tokens.isAny(0, "select", "update", "delete")
        && !tokens.hasAny(Set.of("or", "case", "between", "in", "any"))
        && BuiltIn.areAllCalls(tokens, 0, BuiltIn.GROUPING, BuiltIn.AGGREGATE);
  }

  /** A view or a virtual column may call a function that the statement does not name. */
  private static boolean callsAFunction(PlanNode node) {
    return Stream.concat(
            ExpressionList.OUTPUT.of(node).stream(),
            node.conditions(Qual.FILTER, Qual.INDEX_COND).stream())
        .map(Tokens::ofServer)
        .anyMatch(
            tokens ->
                !BuiltIn.areAllCalls(
                    tokens,
                    0,
                    BuiltIn.GROUPING,
                    BuiltIn.KEYWORD,
                    BuiltIn.AGGREGATE,
                    BuiltIn.DEFAULT));
  }

  /** Every name before the WHERE of an UPDATE, so at least the columns that it sets. */
  private static List<String> assigned(Tokens tokens) {
    return tokens.stream()
        .limit(tokens.find(0, Set.of("where")))
        .filter(Token::isName)
        .map(Token::value)
        .toList();
  }

  private static boolean isOneRow(Connection connection, Plan plan, List<String> assigned)
      throws SQLException {
    List<PlanNode> others =
        plan.nodes().stream().filter(node -> !PLAIN_NODES.contains(node.kind())).toList();
    if (others.size() != 1 || !others.get(0).scansTable()) {
      return false;
    }
    PlanNode scan = others.get(0);
    List<String> bare = new ArrayList<>();
    List<String> asText = new ArrayList<>();
    for (Clause clause : scan.scanClauses()) {
      if (clause.tree() instanceof Expression.Operation equality
          && equality.operator().equals("=")
          && isLiteral(equality.operands().get(1))) {
        Expression left = equality.operands().get(0);
        if (left instanceof Expression.Column column) {
          bare.add(column.name());
        } else if (left instanceof Expression.Cast cast
            && cast.type().equals("text")
            && cast.value() instanceof Expression.Column column) {
          asText.add(column.name());
        }
      }
    }
    return Jdbc.isTrue(
        connection,
        IS_UNIQUE,
        Name.of(scan).quoted(),
        bare.toArray(String[]::new),
        asText.toArray(String[]::new),
        Write.of(plan.root()).map(Write::operation).orElse(""),
        assigned.toArray(String[]::new));
  }

  private static boolean isLiteral(Expression value) {
    return value instanceof Expression.Constant
        || (value instanceof Expression.Cast cast && cast.value() instanceof Expression.Constant);
  }
}
