package io.github.planfacts.assertions;

import io.github.planfacts.assertions.checks.MeasurementChecks;
import io.github.planfacts.measure.Comparison;

/** The assertion about a claimed speed-up. */
public final class ComparisonAssert extends ClaimAssert<ComparisonAssert, Comparison> {
  ComparisonAssert(Comparison actual) {
    super(actual, ComparisonAssert.class);
  }

  /**
   * Passes if the whole interval reaches the claimed speed-up, and fails if none of it does. In
   * between it aborts the test, or under {@code planfacts.timings=strict} fails.
   *
   * <pre>{@code
   * assertThat(timing.faster("b-tree", "no index", 20)).holds(); // passes
   * assertThat(timing.faster("no index", "b-tree")).holds();     // fails
   * }</pre>
   */
  public ComparisonAssert holds() {
    return conclude(MeasurementChecks.speedUp(actual));
  }
}
