package io.github.planfacts.plan.flow;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.Counter;

/** The flow of an executed plan. */
final class MeasuredFlow extends RowFlow {
  MeasuredFlow(Plan plan) {
    super(plan);
  }

  @Override
  public double loops(PlanNode node) {
    return Counter.LOOPS.of(node).orElse(0);
  }

  @Override
  public double rows(PlanNode node) {
    return node.actualRows().orElse(0);
  }

  @Override
  public double read(PlanNode scan) {
    return rows(scan)
        + Counter.REMOVED_BY_FILTER.inAll(scan).orElse(0)
        + Counter.REMOVED_BY_RECHECK.inAll(scan).orElse(0);
  }

  @Override
  public double buffers(PlanNode scan) {
    long below =
        scan.children().stream()
            .filter(PlanNode::isSubplan)
            .mapToLong(child -> child.buffers().orElse(0))
            .sum();
    return (double) Math.max(0, scan.buffers().orElse(0) - below);
  }

  @Override
  public double rejected(PlanNode join) {
    return Counter.REMOVED_BY_JOIN_FILTER.inAll(join).orElse(0);
  }
}
