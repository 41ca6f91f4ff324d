package io.github.planfacts.plan.nodes;

import io.github.planfacts.plan.PlanNode;

/**
 * What the planner expects of one whole loop of a node. In a plan that was saved without costs each
 * figure is NaN, so that no comparison with it holds.
 */
public record Estimate(double rows, double width, double startupCost, double totalCost) {
  public static Estimate of(PlanNode node) {
    return new Estimate(
        node.number("Plan Rows").orElse(Double.NaN),
        node.number("Plan Width").orElse(Double.NaN),
        node.number("Startup Cost").orElse(Double.NaN),
        node.number("Total Cost").orElse(Double.NaN));
  }

  /** The rows as a divisor: none count as one. */
  public double someRows() {
    return Math.max(1, rows);
  }

  /** The cost from the first row to the last. */
  public double runCost() {
    return totalCost - startupCost;
  }
}
