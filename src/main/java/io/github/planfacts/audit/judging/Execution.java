package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.flow.RowFlow;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one trial showed of a statement.
 *
 * @param plan the statement's own, without those of its triggers and functions
 * @param blindSpot a sentence on work that could be counted, but not judged
 * @param estimatedCost the planner's, with that of any statement that was planned for this one
 * @param nested the plans of those statements, by their text
 */
record Execution(
    Basis basis,
    Plan plan,
    Cost cost,
    List<Waste> wastes,
    Optional<String> blindSpot,
    double estimatedCost,
    Map<String, Plan> nested) {

  Execution(Basis basis, Plan plan, Cost cost, List<Waste> wastes, Optional<String> blindSpot) {
    this(basis, plan, cost, wastes, blindSpot, RowFlow.estimatedCost(plan), Map.of());
  }

  /** A server gets through about ten times this much of the planner's cost in a millisecond. */
  private static final double SLOWEST_COST_A_MILLI = 10;

  /** Where the figures come from. */
  enum Basis {
    MEASURED,
    /** It ran past the limit, so they are estimates. */
    STOPPED,
    /** There are no rows to run it on. */
    ESTIMATED
  }

  /** With the work of a statement that this one sets off. */
  Execution plus(String statement, Execution other) {
    Map<String, Plan> plans = new HashMap<>(nested);
    plans.put(statement, other.plan);
    return new Execution(
        basis,
        plan,
        cost.plus(other.cost),
        Stream.concat(wastes.stream(), other.wastes.stream()).toList(),
        blindSpot,
        estimatedCost + other.estimatedCost,
        plans);
  }

  /** With a waste that its plan does not show, and a cost that includes it. */
  Execution wasting(Cost whole, Waste more) {
    return new Execution(
        basis,
        plan,
        whole,
        Stream.concat(wastes.stream(), Stream.of(more)).toList(),
        blindSpot,
        estimatedCost,
        nested);
  }

  Execution blindTo(Optional<String> unseen) {
    return new Execution(basis, plan, cost, wastes, unseen, estimatedCost, nested);
  }

  /**
   * How many times cheaper the statement is in the other, by the figure that a fix is judged by.
   */
  double gainOf(Execution other) {
    return basis == Basis.MEASURED && other.basis == Basis.MEASURED
        ? cost.weight() / Math.max(1, other.cost.weight())
        : estimatedCost / Math.max(1, other.estimatedCost);
  }

  /** Whether it was stopped long after the time that its estimated cost could account for. */
  boolean overran(Duration limit) {
    return basis == Basis.STOPPED
        && estimatedCost() < SLOWEST_COST_A_MILLI * (double) limit.toMillis();
  }

  /** The server's counters would also count the index entries of rows that are gone. */
  boolean metRows() {
    RowFlow flow = RowFlow.of(plan);
    return plan.scans().stream().anyMatch(scan -> flow.read(scan) > 0);
  }

  /** The share of all the work that is lost. */
  double lostShare() {
    return wastes.stream().map(Waste::lost).reduce(Cost.NONE, Cost::plus).shareOf(cost);
  }

  /** Whether a statement that this one sets off throws work away. */
  boolean hasNestedWaste() {
    return wastes.stream().anyMatch(Waste::isNested);
  }

  boolean wastesOn(String table) {
    return wastes.stream().anyMatch(waste -> waste.table().equals(table));
  }
}
