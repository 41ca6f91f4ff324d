package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Where a plan goes through stored rows again and again. That work is counted to the table that
 * they came from.
 */
final class Rereads {
  private final Map<PlanNode, Double> rows = new HashMap<>();
  private final Map<PlanNode, Double> needed = new HashMap<>();

  Rereads(RowFlow flow) {
    for (PlanNode node : flow.plan().nodes()) {
      if (node.is(NodeKind.MATERIALIZE)) {
        PlanNode input = node.inputs().get(0);
        add(input, flow.rows(node) - flow.rows(input), flow.needed().of(node));
      } else if (node.isJoin() && !node.is(NodeKind.NESTED_LOOP)) {
        add(node.inputs().get(1), flow.rejected(node), flow.rows(node));
      }
    }
  }

  private void add(PlanNode input, double again, double ofUse) {
    Optional<PlanNode> scan = PlanTree.drivingScan(input);
    if (again > 0 && scan.isPresent()) {
      rows.merge(scan.get(), again, Double::sum);
      needed.merge(scan.get(), ofUse, Double::sum);
    }
  }

  /** How often a scan's rows were looked at again. */
  double rows(PlanNode scan) {
    return rows.getOrDefault(scan, 0.0);
  }

  /** How many of those looks were needed. */
  double needed(PlanNode scan) {
    return needed.getOrDefault(scan, 0.0);
  }
}
