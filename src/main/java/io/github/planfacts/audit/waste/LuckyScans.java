package io.github.planfacts.audit.waste;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.Qual;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.postgresql.core.BaseConnection;

/**
 * Finds the Seq Scans that never ran or found their rows at once, and would read the whole table
 * for other values. It was no luck if such rows are common.
 */
public final class LuckyScans {
  private static final String SHARE =
      "SELECT coalesce(avg((passes IS TRUE)::int), 0) FROM (SELECT %s AS passes FROM %s LIMIT 100000) AS first";

  private LuckyScans() {}

  /** Call it in a trial, which it may leave read-only. */
  public static List<PlanNode> in(Plan plan, BaseConnection connection) throws SQLException {
    RowFlow flow = RowFlow.of(plan);
    List<PlanNode> cutShort =
        plan.nodes().stream()
            .filter(
                scan ->
                    flow.isMeasured()
                        && scan.is(NodeKind.SEQ_SCAN)
                        && (!scan.ran() || flow.read(scan) < Thresholds.ROWS * flow.loops(scan)))
            .toList();
    if (plan.nodes().stream().anyMatch(node -> dropsRows(node) && !cutShort.contains(node))) {
      return cutShort;
    }
    // The partitions that were not reached have the same filter as the first.
    Set<String> common = new HashSet<>();
    for (PlanNode scan : cutShort) {
      String filter = filterOf(scan);
      if (scan.ran()
          && !common.contains(filter)
          && isCommon(scan, flow.rows(scan) / flow.loops(scan), connection)) {
        common.add(filter);
      }
    }
    return cutShort.stream().filter(scan -> !common.contains(filterOf(scan))).toList();
  }

  /** The luck may then have been that of a later condition. */
  private static boolean dropsRows(PlanNode node) {
    return node.has(Qual.FILTER, Qual.JOIN_FILTER, Qual.HASH_COND, Qual.MERGE_COND);
  }

  private static boolean isCommon(PlanNode scan, double wanted, BaseConnection connection)
      throws SQLException {
    List<Clause> filter = scan.clauses(Qual.FILTER);
    if (filter.isEmpty() || filter.stream().anyMatch(clause -> clause.tree().hasUnknownValue())) {
      return false;
    }
    // Counting runs the filter, and a function in it may write.
    Jdbc.execute(connection, "SET LOCAL transaction_read_only = on");
    return new ServerQuestions(connection)
        .numbers(SHARE.formatted(filterOf(scan), Name.of(scan).quoted()))
        .filter(share -> share.get(0) * Thresholds.ROWS >= Math.max(1, wanted))
        .isPresent();
  }

  private static String filterOf(PlanNode scan) {
    return Clause.conjunction(scan.clauses(Qual.FILTER).stream());
  }
}
