package io.github.planfacts.measure;

import io.github.planfacts.base.config.Setting;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.report.timing.Samples;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Times all the points of a sweep in each round, upwards and downwards in turn. A drift of the
 * machine then moves the points alike, and does not look like a trend.
 */
final class SweepTiming {
  private static final int FEWEST_ROUNDS = 3;
  private static final int MOST_ROUNDS = 15;
  private static final Duration BUDGET = Duration.ofSeconds(5);

  private final Map<Long, Rounds> byPoint;
  private int rounds;

  private SweepTiming(Map<Long, Rounds> byPoint) {
    this.byPoint = byPoint;
  }

  /** Takes the shared rounds: a fixed number, or as many as a few seconds allow. */
  static SweepTiming take(Map<Long, SweepPoint> points, TestContext context) {
    Optional<Long> fixedCount = context.configuration().number(Setting.SWEEP_REPS);
    Map<Long, Rounds> byPoint = new LinkedHashMap<>();
    points.forEach((value, point) -> byPoint.put(value, point.rounds(context, fixedCount)));
    SweepTiming timing = new SweepTiming(byPoint);
    List<Rounds> order = new ArrayList<>(byPoint.values());
    long start = System.nanoTime();
    while (timing.rounds
        < fixedCount.orElse(
            (long) (System.nanoTime() - start < BUDGET.toNanos() ? MOST_ROUNDS : FEWEST_ROUNDS))) {
      order.forEach(Rounds::runAfterOtherWork);
      Collections.reverse(order);
      timing.rounds++;
      if (timing.rounds == 1
          && fixedCount.isEmpty()
          && System.nanoTime() - start > BUDGET.toNanos() / FEWEST_ROUNDS) {
        // Even the fewest rounds would overrun the budget.
        points.forEach(
            (value, point) ->
                point.limitLoser(Objects.requireNonNull(byPoint.get(value)), context));
      }
    }
    return timing;
  }

  int rounds() {
    return rounds;
  }

  /** A claim may take more rounds at its own point. A report never does. */
  Timing at(long value) {
    return Timing.reportingWhatItHas(Objects.requireNonNull(byPoint.get(value)));
  }

  Samples sharedSamples(String variant, long value) {
    return at(value).samples(variant).upTo(rounds);
  }
}
