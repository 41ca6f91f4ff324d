package io.github.planfacts.audit.judging;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.json.Json;
import io.github.planfacts.plan.nodes.Write;
import io.github.planfacts.sql.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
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

  static boolean mayWrite(Sql sql) {
    return Code.of(sql.text()).mayWrite();
  }

  static boolean isPossible(Plan plan, String json, BaseConnection connection) throws SQLException {
    if (plan.triggers().stream().anyMatch(trigger -> !trigger.startsWith(CHECK_OF_A_PARENT))) {
      return true;
    }
    if (plan.nodes().stream().allMatch(node -> node.buffers().orElse(0) < FEW_BUFFERS)) {
      return false;
    }
    return callsOwnFunction(json, connection);
  }

  /** For a plan that did not run to its end, and so shows neither triggers nor buffers. */
  static boolean isExpected(Plan plan, BaseConnection connection) throws SQLException {
    return tableWithTriggers(plan, connection).isPresent()
        || callsOwnFunction(PlanOrigin.jsonOf(plan), connection);
  }

  /** The table that the plan changes, if that may fire a trigger that reads much. */
  static Optional<String> tableWithTriggers(Plan plan, BaseConnection connection)
      throws SQLException {
    for (PlanNode node : plan.nodes()) {
      Optional<Write> write = Write.of(node);
      if (write.isPresent()) {
        String table = Quoting.identifier(node.schema(), node.relation().orElse(""));
        if (Subtransaction.run(
            connection,
            () -> Jdbc.isTrue(connection, FIRES_TRIGGERS, table, write.get().operation()))) {
          return node.relation();
        }
      }
    }
    return Optional.empty();
  }

  static boolean callsOwnFunction(String json, BaseConnection connection) throws SQLException {
    String[] names = calledIn(json);
    return names.length > 0
        && Subtransaction.run(
            connection, () -> Jdbc.isTrue(connection, HAS_OWN_FUNCTION, (Object) names));
  }

  /** The names of all that looks like a function's call, in plans that follow each other. */
  private static String[] calledIn(String json) {
    List<@Nullable Object> values = new ArrayList<>();
    for (String rest = json; !rest.isBlank(); ) {
      Json.Parsed plan = Json.read(rest);
      values.add(plan.value());
      rest = plan.rest();
    }
    Set<String> names = new HashSet<>();
    for (int at = 0; at < values.size(); at++) {
      if (values.get(at) instanceof Map<?, ?> object) {
        values.addAll(object.values());
      } else if (values.get(at) instanceof List<?> list) {
        values.addAll(list);
      } else if (values.get(at) instanceof String text) {
        names.addAll(Code.ofServer(text).calls());
      }
    }
    return names.toArray(String[]::new);
  }
}
