package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.NodeKind;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What this session has done to each table and index. The server counts it for any role, inside
 * triggers and functions too.
 */
record TransactionCounters(Map<Long, Count> byRelation) {
  private static final String QUERY =
      """
      SELECT oid, relname, relkind = 'i', pg_stat_get_xact_numscans(oid), pg_stat_get_xact_tuples_returned(oid),
        pg_stat_get_xact_blocks_fetched(oid), pg_stat_get_xact_tuples_deleted(oid) + pg_stat_get_xact_tuples_updated(oid)
      FROM pg_class WHERE oid >= 16384 AND pg_stat_get_xact_blocks_fetched(oid) > 0 AND relnamespace <> 'pg_toast'::regnamespace
      """;

  /**
   * For a table, scans and rows are those of Seq Scans.
   *
   * @param changed the rows that were deleted or updated
   */
  record Count(
      long oid,
      String name,
      boolean isIndex,
      double scans,
      double rows,
      double buffers,
      double changed) {
    private Count minus(Count other) {
      return new Count(
          oid,
          name,
          isIndex,
          scans - other.scans,
          rows - other.rows,
          buffers - other.buffers,
          changed - other.changed);
    }
  }

  static TransactionCounters read(Connection connection) throws SQLException {
    return of(Records.list(connection, Count.class, QUERY).stream());
  }

  private static TransactionCounters of(Stream<Count> counts) {
    return new TransactionCounters(counts.collect(Collectors.toMap(Count::oid, count -> count)));
  }

  TransactionCounters since(TransactionCounters before) {
    return of(
        byRelation.values().stream()
            .map(
                count ->
                    Optional.ofNullable(before.byRelation.get(count.oid()))
                        .map(count::minus)
                        .orElse(count)));
  }

  Cost cost() {
    return byRelation.values().stream()
        .map(count -> new Cost(count.rows(), count.buffers()))
        .reduce(Cost.NONE, Cost::plus);
  }

  /** The reads that the plan does not account for, and that are long enough to hold waste. */
  List<Count> heavyBeyond(Plan plan) {
    RowFlow flow = RowFlow.of(plan);
    Map<String, Count> shown = new HashMap<>();
    for (PlanNode node : plan.nodes()) {
      node.index()
          .or(() -> node.relation().filter(table -> node.is(NodeKind.SEQ_SCAN)))
          .ifPresent(
              name ->
                  shown.merge(
                      name,
                      new Count(
                          0, name, false, flow.loops(node), flow.read(node), flow.buffers(node), 0),
                      (one, other) ->
                          new Count(
                              0,
                              name,
                              false,
                              one.scans + other.scans,
                              one.rows + other.rows,
                              one.buffers + other.buffers,
                              0)));
    }
    return byRelation.values().stream()
        .map(count -> Optional.ofNullable(shown.get(count.name())).map(count::minus).orElse(count))
        .filter(count -> count.scans() >= 1)
        .filter(
            count ->
                (count.rows() >= Thresholds.ROWS
                        && count.rows() >= Thresholds.RATIO * count.scans())
                    || (count.isIndex() && count.buffers() >= Thresholds.BUFFERS * count.scans()))
        .toList();
  }
}
