package io.github.planfacts.report.chart;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.util.Map;
import java.util.Optional;

/**
 * A plan as a drawing shows it.
 *
 * @param label what stands above the tree
 * @param ofWhole the mark of a claim that is about no one node, such as one on all the buffers
 */
public record MarkedPlan(
    String label, Plan plan, Map<PlanNode, Mark> marks, Optional<Mark> ofWhole) {
  public MarkedPlan(String label, Plan plan) {
    this(label, plan, Map.of(), Optional.empty());
  }

  public MarkedPlan labelled(String other) {
    return new MarkedPlan(other, plan, marks, ofWhole);
  }
}
