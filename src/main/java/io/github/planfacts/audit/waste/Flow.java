package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.PlanOrigin;

/** How many rows go through each node of a plan, in all its loops together. */
public interface Flow {
  boolean isMeasured();

  double loops(PlanNode node);

  /** The rows that the node gave. */
  double rows(PlanNode node);

  /** The rows that a scan looked at. */
  double read(PlanNode scan);

  /** The buffers of a scan, without those of its subqueries. */
  double buffers(PlanNode scan);

  /** The pairs of rows that a join compared and rejected. */
  double rejected(PlanNode join);

  /** The planner's cost, or more if it wrongly expects a scan to find its rows at once. */
  static double estimatedCost(Plan plan) {
    double planned = plan.root().number("Total Cost").orElse(0);
    return PlanOrigin.matchesOf(plan).isEmpty()
        ? planned
        : Math.max(planned, new EstimatedFlow(plan).costOfUnderrated());
  }

  /** Takes the counters of an executed plan, and otherwise the planner's estimates. */
  static Flow of(Plan plan) {
    return plan.root().actualRows().isPresent() ? new MeasuredFlow() : new EstimatedFlow(plan);
  }
}
