package io.github.planfacts.audit.judging;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.nodes.Write;
import java.sql.SQLException;
import java.util.Optional;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;

/**
 * Tells whether a statement may do work that its plan does not show. Counting that takes another
 * run.
 */
final class HiddenWork {
  /** Deferred triggers wait for a commit, so a plan does not even name them. */
  static final String ANY_DEFERRED_TRIGGER =
      "SELECT EXISTS (SELECT FROM pg_trigger WHERE tginitdeferred)::text";

  /** Languages 12 and 13 are internal and C. */
  private static final String HAS_OWN_FUNCTION =
      "SELECT EXISTS (SELECT FROM pg_proc WHERE proname = ANY (?::name[]) AND oid >= 16384 AND prolang NOT IN (12, 13))";

  /** One of the user's, or that of a foreign key from a large table without an index for it. */
  private static final String FIRES_TRIGGERS =
      """
      SELECT EXISTS (
        SELECT FROM pg_trigger LEFT JOIN pg_constraint c ON c.oid = tgconstraint
        WHERE tgrelid = to_regclass(?) AND tgenabled <> 'D'
          AND tgtype & CASE ? WHEN 'Insert' THEN 4 WHEN 'Delete' THEN 8 WHEN 'Update' THEN 16 ELSE 28 END <> 0
          AND (NOT tgisinternal OR tgtype & 8 <> 0 AND pg_relation_size(conrelid) >= 32768 AND NOT EXISTS (
            SELECT FROM pg_index WHERE indrelid = conrelid AND indkey[0] = ANY (conkey) AND indpred IS NULL)))
      """;

  /** With fewer, not even a function can have read enough rows to matter. */
  private static final long FEW_BUFFERS = 16;

  /** The check that a row's parent exists, which always has the parent's key to go by. */
  private static final String CHECK_OF_A_PARENT = "RI_ConstraintTrigger_c_";

  private HiddenWork() {}

  static boolean isPossible(Plan plan, BaseConnection connection) throws SQLException {
    if (plan.triggers().stream().anyMatch(trigger -> !trigger.startsWith(CHECK_OF_A_PARENT))) {
      return true;
    }
    if (plan.nodes().stream().allMatch(node -> node.buffers().orElse(0) < FEW_BUFFERS)) {
      return false;
    }
    return callsOwnFunction(Stream.of(plan), connection);
  }

  /** For a plan that did not run to its end, and so shows neither triggers nor buffers. */
  static boolean isExpected(Plan plan, BaseConnection connection) throws SQLException {
    return tableWithTriggers(plan, connection).isPresent()
        || callsOwnFunction(Stream.of(plan), connection);
  }

  /** The table that the plan changes, if that may fire a trigger that reads much. */
  static Optional<String> tableWithTriggers(Plan plan, BaseConnection connection)
      throws SQLException {
    for (PlanNode node : plan.nodes()) {
      Optional<Write> write = Write.of(node);
      if (write.isPresent()) {
        String table = Name.of(node).quoted();
        if (Subtransaction.run(
            connection,
            () -> Jdbc.isTrue(connection, FIRES_TRIGGERS, table, write.get().operation()))) {
          return node.relation();
        }
      }
    }
    return Optional.empty();
  }

  /** A plan leaves out some expressions, such as those of VALUES, which its query's text has. */
  static boolean callsOwnFunction(Stream<Plan> plans, BaseConnection connection)
      throws SQLException {
    String[] names =
        plans
            .flatMap(
                plan ->
                    Stream.of(
                        Code.of(plan),
                        Code.ofServer(plan.queryText()),
                        Code.ofServer(PlanOrigin.sqlOf(plan))))
            .flatMap(code -> code.calls().stream())
            .distinct()
            .toArray(String[]::new);
    return names.length > 0
        && Subtransaction.run(
            connection, () -> Jdbc.isTrue(connection, HAS_OWN_FUNCTION, (Object) names));
  }
}
