package io.github.planfacts.story.claims;

import java.util.DoubleSummaryStatistics;
import java.util.SortedMap;

/** How a figure grows with a parameter, as the power of the parameter that it follows. */
enum GrowthRate {
  FLAT(0),
  LINEAR(1),
  QUADRATIC(2);

  /** Between values that are closer than this, a page more or less would look like a power. */
  static final int LEAST_SPAN = 4;

  private static final double TOLERANCE = 0.25;

  private final int power;

  GrowthRate(int power) {
    this.power = power;
  }

  /** The powers between every two values that are far enough apart. */
  static DoubleSummaryStatistics powers(SortedMap<Long, Double> figures) {
    DoubleSummaryStatistics powers = new DoubleSummaryStatistics();
    figures.forEach(
        (from, before) ->
            figures
                .tailMap(LEAST_SPAN * from)
                .forEach(
                    (to, after) ->
                        powers.accept(
                            after.equals(before)
                                ? 0
                                : Math.log(after / before)
                                    / Math.log((double) to / (double) from))));
    return powers;
  }

  boolean fits(DoubleSummaryStatistics powers) {
    return powers.getMin() >= power - TOLERANCE && powers.getMax() <= power + TOLERANCE;
  }
}
