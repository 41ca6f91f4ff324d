package io.github.planfacts.assertions;

import io.github.planfacts.assertions.checks.MeasurementChecks;
import io.github.planfacts.measure.Crossing;

/** The assertion about two variants of a sweep. */
public final class CrossingAssert extends ClaimAssert<CrossingAssert, Crossing> {
  CrossingAssert(Crossing actual) {
    super(actual, CrossingAssert.class);
  }

  /**
   * Passes if the first variant wins at the sweep's first point and loses at its last. Where noise
   * leaves an end undecided it aborts the test, or under {@code planfacts.timings=strict} fails.
   *
   * <pre>{@code
   * assertThat(sweep.crossingByTime("index", "seq")).exists(); // passes
   * assertThat(sweep.crossingByTime("seq", "index")).exists(); // fails
   * }</pre>
   */
  public CrossingAssert exists() {
    return conclude(MeasurementChecks.crossing(actual));
  }
}
