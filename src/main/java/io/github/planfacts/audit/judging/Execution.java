package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.flow.RowFlow;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one trial showed of a statement.
 *
 * @param plan the statement's own, without those of its triggers and functions
 * @param blindSpot a sentence on work that could be counted, but not judged
 * @param estimatedCost the planner's, with that of any statement that was planned for this one
 */
record Execution(
    Basis basis,
    Plan plan,
    Cost cost,
    List<Waste> wastes,
    Optional<String> blindSpot,
    double estimatedCost) {

  Execution(Basis basis, Plan plan, Cost cost, List<Waste> wastes, Optional<String> blindSpot) {
    this(basis, plan, cost, wastes, blindSpot, RowFlow.estimatedCost(plan));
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
  Execution plus(Execution nested) {
    return new Execution(
        basis,
        plan,
        cost.plus(nested.cost),
        Stream.concat(wastes.stream(), nested.wastes.stream()).toList(),
        blindSpot,
        estimatedCost + nested.estimatedCost);
  }

  Execution blindTo(Optional<String> unseen) {
    return new Execution(basis, plan, cost, wastes, unseen, estimatedCost);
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
