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
                            rise(before, after) / rise(from.doubleValue(), to.doubleValue()))));
    return powers;
  }

  /** Values that are closer than the least span may stray as far as those at that span. */
  boolean fits(SortedMap<Long, Double> figures) {
    return figures.entrySet().stream()
        .allMatch(
            from ->
                figures.tailMap(from.getKey() + 1).entrySet().stream()
                    .allMatch(
                        to -> {
                          double span =
                              rise(from.getKey().doubleValue(), to.getKey().doubleValue());
                          return Math.abs(rise(from.getValue(), to.getValue()) - power * span)
                              <= TOLERANCE * Math.max(span, Math.log(LEAST_SPAN));
                        }));
  }

  private static double rise(double before, double after) {
    return before == after ? 0 : Math.log(after / before);
  }
}
