package io.github.planfacts.plan.flow;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How many rows go through each node of a plan, in all its loops together, and what becomes of
 * them. Assertions and the audit both ask this.
 */
public abstract sealed class RowFlow permits MeasuredFlow, EstimatedFlow {
  private final Plan plan;
  private final Scans scans;
  private @Nullable Set<PlanNode> stopped;
  private @Nullable NeededRows needed;

  RowFlow(Plan plan) {
    this.plan = plan;
    this.scans = new Scans(plan);
  }

  /** Takes the counters of an executed plan, and otherwise the planner's estimates. */
  public static RowFlow of(Plan plan) {
    return plan.isExecuted() ? new MeasuredFlow(plan) : new EstimatedFlow(plan);
  }

  /** The planner's cost, or more if it wrongly expects a scan to find its rows at once. */
  public static double estimatedCost(Plan plan) {
    double planned = plan.root().estimate().totalCost();
    return PlanOrigin.matchesOf(plan).isEmpty()
        ? planned
        : Math.max(planned, new EstimatedFlow(plan).costOfUnderrated());
  }

  public Plan plan() {
    return plan;
  }

  public Scans scans() {
    return scans;
  }

  public boolean isMeasured() {
    return this instanceof MeasuredFlow;
  }

  public abstract double loops(PlanNode node);

  /** The rows that the node gave. */
  public abstract double rows(PlanNode node);

  /** The rows that a scan looked at. */
  public abstract double read(PlanNode scan);

  /** The buffers of a scan, without those of its subqueries. */
  public abstract double buffers(PlanNode scan);

  /** The pairs of rows that a join compared and rejected. */
  public abstract double rejected(PlanNode join);

  /** The rows that a subplan is asked about. It is tested last, so other tests spare it most. */
  public double probes(Subplan subplan) {
    List<Clause> filter = subplan.user().clauses(Qual.FILTER);
    boolean testedOnAll =
        !filter.isEmpty()
            && filter.stream()
                .allMatch(
                    clause -> clause.tree().parts().anyMatch(Expression.Subplan.class::isInstance));
    return Math.max(rows(subplan.user()), testedOnAll ? read(subplan.user()) : 0);
  }

  /** Whether the node may have been stopped before its last row. */
  public boolean mayBeStopped(PlanNode node) {
    if (stopped == null) {
      stopped = EarlyStops.in(this);
    }
    return stopped.contains(node);
  }

  /** How many of each node's rows the statement needs, even with the best of indexes. */
  public NeededRows needed() {
    if (needed == null) {
      needed = new NeededRows(this);
    }
    return needed;
  }

  /** The share of a scan's rows that the filters above it keep. It is all, unless most go. */
  public Kept kept(PlanNode scan) {
    Kept kept = new LaterFilters(this).above(scan);
    return kept.share() < 0.5 ? kept : Kept.ALL;
  }
}
