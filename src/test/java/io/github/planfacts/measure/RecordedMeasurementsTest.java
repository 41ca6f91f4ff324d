package io.github.planfacts.measure;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.server.Capability;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.OpenJournal;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What timings, sweeps and matrices leave for the report. */
class RecordedMeasurementsTest extends OnItems {
  private OpenJournal open;
  private Journal journal;

  @BeforeEach
  void openJournal(@TempDir Path folder) {
    open = new OpenJournal(folder);
    journal = open.journal;
  }

  @AfterEach
  void closeJournal() throws IOException {
    open.close();
  }

  private List<String> facts() {
    return journal.facts().stream()
        .map(fact -> (fact.name() + " = " + fact.measured() + " " + fact.unit()).strip())
        .toList();
  }

  private double number(String name) {
    return journal.facts().stream()
        .filter(fact -> fact.name().equals(name))
        .mapToDouble(fact -> Double.parseDouble(fact.measured()))
        .findFirst()
        .orElseThrow();
  }

  private static Sql sleeping(String name, long millis) {
    return Sql.of("SELECT pg_sleep(?)", millis / 1e3).named(name);
  }

  @Test
  void aTimingKeepsItsPlansAndItsSamplesInMilliseconds() {
    Timing timing =
        Timing.of(
            Variant.of(db, sleeping("statement", 3)),
            Variant.of("action", () -> Thread.sleep(30)).after(() -> {}));

    Comparison reported = timing.report("statement", "action");

    assertThat(Arrays.stream(journal.samples().get("statement").millis()))
        .hasSize(timing.samples("action").count())
        .allMatch(ms -> ms >= 3 && ms < 60_000);
    assertThat(Arrays.stream(journal.samples().get("action").millis()))
        .allMatch(ms -> ms >= 30 && ms < 60_000);
    assertThat(number("statement against action: speed-up"))
        .isCloseTo(reported.speedUp(), within(0.01));
    assertThat(reported.toString()).endsWith(" " + timing.samples("action").count() + " rounds)");
    assertThat(journal.plans()).hasSize(1);
  }

  @Test
  void aVerdictIsUnreadUntilItIsAsserted() {
    Comparison claim =
        Timing.of(
                new Variant("a", () -> 1, Optional.empty(), false),
                new Variant("b", () -> 2, Optional.empty(), false))
            .faster("a", "b");
    Crossing crossing = SweepTest.buffers(db, 1L, 100L).crossingByBuffers("rising", "flat");

    assertThat(journal.unreadVerdicts())
        .extracting(Fact::name)
        .containsExactly("a against b", "rising against flat, by buffers");
    assertThat(claim).holds();
    assertThat(crossing).exists();
    assertThat(journal.unreadVerdicts()).isEmpty();
  }

  @Test
  void aCrossingIsChartedWithItsEnds() {
    Sweep sweep = SweepTest.buffers(db, 1L, 100L);

    sweep.crossingByBuffers("rising", "flat");
    SweepTest.buffers(db, 1L, 2L).crossingByBuffers("flat", "rising");

    assertThat(sweep.rows("rising", 100)).containsExactly(List.of(100L));
    assertThat(facts())
        .contains(
            "rising against flat, by buffers: last win = 36 n",
            "rising against flat, by buffers: first loss = 38 n",
            "flat against rising, by buffers: last win =  n");
    assertThat(journal.files().get("rising_against_flat_by_buffers.svg"))
        .content()
        .contains("crosses between 36 and 38", "'end'>100<");
  }

  @Test
  void aSweepReportsItsSwitchesAndWhatThePlannerLoses() {
    Sweep sweep =
        Sweep.over(
            db,
            "n",
            List.of(500L, 19_000L),
            n ->
                List.of(
                    Sql.of("SELECT sum(k) FROM t WHERE id < ?", (int) n).named("planner"),
                    sleeping("other", 5)));

    List<Long> switches = sweep.reportPlanSwitches("planner");
    Given.setting("planfacts.sweepReps", "3", () -> sweep.reportLoss("planner"));
    sweep.reportCrossingByTime("planner", "other");

    assertThat(facts()).contains("planner: switches to Seq Scan = " + switches.get(0) + " n");
    Timing first = sweep.timing(CurrentTest.context()).at(500);
    double loss = first.samples("planner").over(first.samples("other")).estimate();
    assertThat(number("n=500, planner: time over the best other"))
        .isEqualTo(Double.parseDouble(Text.plain(loss)));
    assertThat(number("n=19000, planner against other: speed-up")).isPositive();
    assertThat(journal.files()).containsKey("planner_against_other_by_time.svg");
    assertThat(journal.unreadVerdicts()).isEmpty();
  }

  @Test
  void aMatrixIsSavedAsTextCsvAndCharts() {
    TestServer.get().require(Capability.EVICTION);
    CacheMatrix matrix = CacheMatrix.of("t", Toggle.of("io_combine_limit", "1", "16"));

    Given.setting(
        "planfacts.reps",
        "3",
        () -> matrix.measure("here", db, Sql.of("SELECT sum(k) FROM t").named("scan")));

    assertThat(journal.files())
        .containsKeys("matrix_t.csv", "matrix_t_slowdowns.svg", "matrix_t_effects.svg");
    assertThat(journal.files().get("matrix_t.txt"))
        .content()
        .contains("Under test is io_combine_limit");
    assertThat(journal.samples()).containsKey("here: scan, evict os, on");
    assertThat(number("here: scan, evict os: slowdown")).isPositive();
  }
}
