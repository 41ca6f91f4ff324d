package io.github.planfacts.measure;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.Verdict;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OnItems;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.opentest4j.TestAbortedException;

class SweepTest extends OnItems {
  /** One buffer for each row that is fetched by its address. */
  private static Sql touching(long buffers) {
    return Sql.of(
        "SELECT count(*) FROM generate_series(1, ?) g,"
            + " LATERAL (SELECT FROM t WHERE ctid = format('(%s,1)', g)::tid OFFSET 0) s",
        (int) buffers);
  }

  static Sweep buffers(PgSession db, Long... points) {
    return Sweep.over(
        db,
        "n",
        List.of(points),
        n -> List.of(touching(n).named("rising"), touching(37).named("flat")));
  }

  @Test
  void findsTheExactCrossingByBuffersBetweenPoints() {
    Crossing crossing = buffers(db, 100L, 1L, 10L).crossingByBuffers("rising", "flat");

    assertThat(crossing).exists();
    assertThat(crossing.lastWin()).hasValue(36);
    assertThat(crossing.firstLoss()).hasValue(38);
  }

  @Test
  void aCrossingOutsideTheSweepOrTheOtherWayRoundDoesNotExist() {
    assertThatThrownBy(
            () -> assertThat(buffers(db, 1L, 10L).crossingByBuffers("rising", "flat")).exists())
        .isInstanceOf(AssertionError.class)
        .hasMessageEndingWith("n=1: 1 buffer against 37; n=10: 10 buffers against 37.");
    assertThat(buffers(db, 1L, 100L).crossingByBuffers("flat", "rising").verdict())
        .isEqualTo(Verdict.BROKEN);
  }

  @Test
  void findsTheCrossingByTime() {
    Sweep sweep =
        Sweep.over(
            db,
            "ms",
            List.of(0L, 90L),
            ms ->
                List.of(
                    Sql.of("SELECT pg_sleep(?)", ms / 1e3).named("rising"),
                    Sql.of("SELECT pg_sleep(0.025)").named("flat")));

    Crossing crossing = sweep.crossingByTime("rising", "flat");

    assertThat(crossing).exists();
    assertThat(crossing.lastWin()).hasValue(0);
    assertThat(crossing.firstLoss()).hasValue(90);
    assertThat(sweep.crossingByTime("flat", "rising").verdict()).isEqualTo(Verdict.BROKEN);
  }

  /** A sequence counts the runs that came to their end, since it is not rolled back. */
  @Test
  void aVariantFarBehindRunsToItsEndInOneRoundAndStillLoses() {
    db.execute("CREATE SEQUENCE finished");
    Sweep sweep =
        Sweep.over(
            db,
            "ms",
            List.of(0L, 1_700L),
            ms ->
                List.of(
                    Sql.of("SELECT nextval('finished') FROM pg_sleep(?) WHERE ? > 0", ms / 1e3, ms)
                        .named("rising"),
                    Sql.of("SELECT pg_sleep(0.025)").named("flat")));

    Crossing crossing = sweep.crossingByTime("rising", "flat");

    assertThat(crossing).exists();
    assertThat(db.number("SELECT last_value FROM finished"))
        .as("rows, plan and one round")
        .isEqualTo(3);
    Timing last = sweep.timing(CurrentTest.context()).at(1_700);
    assertThat(last.median("rising")).isGreaterThanOrEqualTo(Duration.ofMillis(1_700));
    assertThat(last.report("flat", "rising").toString()).contains("(at least ");
    assertThat(sweep.crossingByTime("flat", "rising").verdict()).isEqualTo(Verdict.BROKEN);
  }

  /** Each execution sleeps longer than the one before, whatever its point. */
  @Test
  void aDriftOfTheMachineIsNoTrend() {
    db.execute("CREATE SEQUENCE drift");
    Sql drifting = Sql.of("SELECT pg_sleep(nextval('drift') / 1000.0)");
    Sweep sweep = Sweep.over(db, "n", List.of(1L, 2L, 3L), n -> List.of(drifting.named("a")));

    SweepTiming timing =
        Given.settings(
            Map.of("planfacts.sweepReps", "6"), () -> sweep.timing(CurrentTest.context()));

    // One after another, the last point would take 3 times as long as the first.
    assertThat(timing.sharedSamples("a", 3).median() / timing.sharedSamples("a", 1).median())
        .isBetween(0.67, 1.5);
  }

  @Test
  void aTieIsNoWin() {
    Sweep sweep =
        Sweep.over(
            db,
            "ms",
            List.of(61L, 120L),
            ms ->
                List.of(
                    Sql.of("SELECT pg_sleep(?)", ms / 1e3).named("rising"),
                    Sql.of("SELECT pg_sleep(0.06)").named("flat")));

    Crossing crossing =
        Given.settings(
            Map.of("planfacts.sweepReps", "6"), () -> sweep.reportCrossingByTime("rising", "flat"));

    assertThat(crossing.lastWin()).isEmpty();
  }

  @Test
  void findsTheValueAtWhichThePlannerSwitches() {
    Sweep sweep =
        Sweep.over(
            db,
            "n",
            List.of(500L, 19_000L),
            n -> List.of(Sql.of("SELECT sum(k) FROM t WHERE id < ?", (int) n).named("planner")));

    List<Long> switches = sweep.reportPlanSwitches("planner");

    assertThat(switches).hasSize(1);
    assertThat(sweep.plan("planner", switches.get(0) - 1)).usesIndex("t_pkey");
    assertThat(sweep.plan("planner", switches.get(0))).usesSeqScanOn("t");
  }

  @Test
  void withTimingsOffOnlyTheTimeIsSkipped() {
    Given.setting(
        "planfacts.timings",
        "off",
        () -> {
          Sweep sweep = buffers(db, 1L, 100L);
          assertThat(sweep.crossingByBuffers("rising", "flat")).exists();
          assertThatThrownBy(() -> sweep.crossingByTime("rising", "flat"))
              .isInstanceOf(TestAbortedException.class);
          assertThatThrownBy(() -> Timing.of(db, touching(1).named("a")))
              .isInstanceOf(TestAbortedException.class);
          assertThatThrownBy(() -> Timing.of(Variant.of("a", () -> {})))
              .isInstanceOf(TestAbortedException.class);
          assertThatThrownBy(() -> CacheMatrix.of("t")).isInstanceOf(TestAbortedException.class);
        });
  }

  @Test
  void variantsNeedNamesOfTheirOwn() {
    assertThatThrownBy(() -> Timing.of(db, touching(1).named("a"), touching(2).named("a")))
        .hasMessageContaining("a name of its own");
  }

  @Test
  void anyStatementCanBeSweptAgainstBothForcedScans() {
    LongFunction<Sql> below = most -> Sql.of("SELECT sum(k) FROM t WHERE amount <= ?", most);

    String report =
        Given.settings(
            Map.of("planfacts.sweepReps", "3"),
            () -> Sweep.reportScans(db, "most", List.of(1L, 20_000L), below));

    assertThat(report)
        .containsPattern("\n1 +Index Scan .*x\n20000 +Seq Scan .*x\n")
        .containsPattern("switches at: most=\\d+\n");
    assertThatThrownBy(
            () ->
                Sweep.reportScans(
                    db, "k", List.of(1L, 2L), k -> Sql.of("SELECT * FROM t WHERE k = ?", k)))
        .hasMessageContaining("no index can be forced");
  }

  @Test
  void theEstimateLiesOnTheLineBetweenTheLastPointBelowEvenAndTheNext() {
    Map<Long, Double> shares = Map.of(0L, 0.1, 10L, 0.5, 20L, 0.99, 60L, 1.03, 100L, 3.0);

    assertThat(Crossings.evenPoint(List.of(0L, 10L, 20L, 60L, 100L), 10, shares::get))
        .isEqualTo(30);
  }

  @ParameterizedTest
  @CsvSource({
    "HOLDS, HOLDS, HOLDS",
    "HOLDS, INCONCLUSIVE, INCONCLUSIVE",
    "HOLDS, BROKEN, BROKEN",
    "INCONCLUSIVE, BROKEN, BROKEN"
  })
  void aCrossingHasTheVerdictOfItsWorseEnd(Verdict one, Verdict other, Verdict verdict) {
    assertThat(List.of(Judgement.worse(one, other), Judgement.worse(other, one)))
        .containsOnly(verdict);
  }
}
