package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;

/** The flow of an executed plan. */
final class MeasuredFlow implements Flow {
  @Override
  public boolean isMeasured() {
    return true;
  }

  @Override
  public double loops(PlanNode node) {
    return node.number("Actual Loops").orElse(0);
  }

  @Override
  public double rows(PlanNode node) {
    return node.actualRows().orElse(0);
  }

  @Override
  public double read(PlanNode scan) {
    return rows(scan)
        + scan.total("Rows Removed by Filter").orElse(0)
        + scan.total("Rows Removed by Index Recheck").orElse(0);
  }

  @Override
  public double buffers(PlanNode scan) {
    long below =
        scan.children().stream()
            .filter(PlanTree::isSubquery)
            .mapToLong(child -> child.buffers().orElse(0))
            .sum();
    return (double) Math.max(0, scan.buffers().orElse(0) - below);
  }

  @Override
  public double rejected(PlanNode join) {
    return join.total("Rows Removed by Join Filter").orElse(0);
  }
}
