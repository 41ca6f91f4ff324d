package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.Verdict;
import io.github.planfacts.measure.Comparison;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.report.timing.Samples;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.TimedOnce;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The verdict's error rates on a real server, while other threads fight it for every core. */
class CalibrationBenchmark extends OnItems {
  private static final int TRIALS = 400;
  private static final int ROWS = 10_000;

  private final AtomicBoolean busy = new AtomicBoolean(true);

  @BeforeEach
  void keepEveryCoreBusy() {
    for (int core = 0; core < Runtime.getRuntime().availableProcessors(); core++) {
      Random random = new Random(core);
      new Thread(() -> workInBursts(random)).start();
    }
  }

  /** Up to 60 ms of work and then up to 20 ms of rest, so that the load keeps changing. */
  private void workInBursts(Random random) {
    while (busy.get()) {
      long end = System.nanoTime() + random.nextInt(60_000_000);
      while (System.nanoTime() - end < 0) {
        Thread.onSpinWait();
      }
      LockSupport.parkNanos(random.nextInt(20_000_000));
    }
  }

  @AfterEach
  void rest() {
    busy.set(false);
  }

  private static Sql work(String name, int rows) {
    return Sql.of("SELECT sum(sqrt(g)) FROM (SELECT generate_series(1, ?) g) numbers", rows)
        .named(name);
  }

  private static boolean faster(Timing timing, String first, String second) {
    return timing.faster(first, second).verdict() == Verdict.HOLDS;
  }

  private long trialsWith(int secondRows, Predicate<Timing> outcome) {
    return IntStream.range(0, TRIALS)
        .filter(trial -> outcome.test(Timing.of(db, work("a", ROWS), work("b", secondRows))))
        .count();
  }

  @Test
  void equalStatements() {
    long different =
        trialsWith(ROWS, timing -> faster(timing, "a", "b") || faster(timing, "b", "a"));

    Progress.say("BENCHMARK equal statements called different: " + different + " of " + TRIALS);
    assertThat(different).isLessThanOrEqualTo(TRIALS / 100);
  }

  @Test
  void aTenthMoreWork() {
    int moreRows = ROWS * 111 / 100; // The round trip does not grow.
    Comparison truth =
        Given.settings(
            Map.of("planfacts.reps", "5000"),
            () -> Timing.of(db, work("a", ROWS), work("b", moreRows)).report("a", "b"));
    long found = trialsWith(moreRows, timing -> faster(timing, "a", "b"));

    Progress.say(
        "BENCHMARK a difference of %s found: %s of %s; noise %s"
            .formatted(truth, found, TRIALS, noise()));
    assertThat(found).isGreaterThanOrEqualTo(TRIALS * 9 / 10);
  }

  private String noise() {
    Sql sql = work("a", ROWS);
    Plan plan = db.explain(sql);
    Samples spread =
        new Samples(
            DoubleStream.generate(() -> TimedOnce.of(db, sql, plan).toNanos() / 1e6)
                .limit(5_000)
                .toArray());
    return "median %.2f ms, p95 %.2f ms, mean %.2f ms"
        .formatted(spread.median(), spread.p95(), spread.mean());
  }
}
