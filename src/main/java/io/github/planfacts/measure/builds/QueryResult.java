package io.github.planfacts.measure.builds;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Instructions;
import java.util.Optional;

/** All that has been measured so far of one statement on two builds. */
public record QueryResult(
    String name,
    Plan baselinePlan,
    Plan candidatePlan,
    boolean isRepeatable,
    boolean hasRows,
    Optional<String> resultDifference,
    Optional<Latency> latency,
    Optional<Counts> instructions) {
  public record Counts(Instructions baseline, Instructions candidate) {}
}
