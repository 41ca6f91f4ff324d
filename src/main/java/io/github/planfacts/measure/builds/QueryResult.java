package io.github.planfacts.measure.builds;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.timing.Ratio;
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
  /**
   * The median times and the speed-ups over the baseline. {@code change} is the candidate's
   * speed-up, and {@code control} is that of a second server of the baseline.
   */
  public record Latency(
      double baselineMillis, double candidateMillis, Ratio change, Ratio control) {}

  public record Counts(Instructions baseline, Instructions candidate) {}
}
