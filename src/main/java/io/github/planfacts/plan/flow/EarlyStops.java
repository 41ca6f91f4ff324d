package io.github.planfacts.plan.flow;

import static io.github.planfacts.plan.nodes.Counter.REMOVED_BY_FILTER;
import static io.github.planfacts.plan.nodes.Counter.ROWS;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.nodes.JoinType;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.HashSet;
import java.util.Set;

/** Finds the nodes that may have been stopped before their last row. */
final class EarlyStops {
  /** A Seq Scan that has read this much of what its table is thought to hold has read it all. */
  private static final double WHOLE_TABLE = 0.99;

  private EarlyStops() {}

  static Set<PlanNode> in(RowFlow flow) {
    Set<PlanNode> stopped = new HashSet<>();
    for (PlanNode node : flow.plan().nodes()) {
      if (ranToItsEnd(node, flow.scans())) {
        stopped.remove(node);
      }
      boolean isStopped = stopped.contains(node);
      node.children().stream()
          .filter(child -> mayStop(node, isStopped, child))
          .forEach(stopped::add);
    }
    return stopped;
  }

  /** Nothing stops a node before its first row. */
  private static boolean ranToItsEnd(PlanNode node, Scans scans) {
    double rows = ROWS.of(node).orElse(1);
    double read = rows + REMOVED_BY_FILTER.of(node).orElse(0);
    return rows == 0
        || (node.is(NodeKind.SEQ_SCAN)
            && read > rows
            && scans.tableRows(node).stream().anyMatch(all -> read >= WHOLE_TABLE * all));
  }

  private static boolean mayStop(PlanNode parent, boolean isStopped, PlanNode child) {
    return switch (Intake.of(parent, child)) {
      case SUBPLAN -> !new Subplan(child, parent).isReadWhole();
      case WHOLE -> false;
      // A limit that gave fewer rows than were planned for it was not reached.
      case LIMITED ->
          isStopped
              || ROWS.of(parent).orElse(0) >= parent.estimate().rows()
              || Limit.of(parent, child).isUnknown();
      case RESCANNED -> isStopped || JoinType.stopsAtFirstMatch(parent);
      case STREAMED, READ_AHEAD, STORED -> isStopped || mayEndByItself(parent);
    };
  }

  private static boolean mayEndByItself(PlanNode node) {
    return node.is(NodeKind.MERGE_JOIN)
        || node.has(Qual.RUN_CONDITION)
        || node.inputs().stream()
            .anyMatch(input -> input.is(NodeKind.HASH) && ROWS.of(input).orElse(1) == 0);
  }
}
