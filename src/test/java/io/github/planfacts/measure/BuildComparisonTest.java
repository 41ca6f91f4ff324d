package io.github.planfacts.measure;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.builds.Latency;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.run.Exhibit;
import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.report.timing.Samples;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OpenJournal;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The candidate is the baseline with settings that make it worse on purpose. */
class BuildComparisonTest {
  private static BuildComparison builds;

  @BeforeAll
  static void start() {
    ServerSpec baseline = TestServer.SPEC.with("my.rows", "20000");
    ServerSpec candidate = baseline.with("my.rows", "60000").with("enable_indexscan", "off");
    builds = BuildComparison.start(baseline, candidate, TestServer.ITEMS);
  }

  @AfterAll
  static void stop() {
    builds.close();
  }

  private static QueryComparison compare(String name, String sql) {
    return builds.compare(Sql.of(sql).named(name));
  }

  private static QueryComparison slowed(String name) {
    return compare(
        name, "SELECT min(g) FROM generate_series(1, current_setting('my.rows')::int) g");
  }

  @Test
  void aCandidateSlowedOnPurposeFailsNoSlowerThan() {
    QueryComparison query = slowed("slowed");

    assertThat(query).hasSameResult().hasSamePlan().isNoSlowerThanBy(1_000);
    assertThatThrownBy(() -> assertThat(query).isNoSlowerThanBy(5))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("no more than 5% slower");
    assertThatThrownBy(() -> assertThat(query).isFasterByAtLeast(20))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("at least 1.25x");
    assertThat(query.latency().name()).isEqualTo("slowed: candidate against baseline");
    assertThat(builds.toString()).containsPattern("slowed .*% +\\d+ +slower\n\\(A/A\\) ");
  }

  @Test
  void theMailShowsTheChangeInTimeAndThePageShowsOnlyThisTestsSpeedUp(@TempDir Path folder)
      throws IOException {
    slowed("earlier").latency();
    try (OpenJournal open = new OpenJournal(folder)) {
      Journal journal = open.journal;

      QueryComparison query = slowed("shown");
      assertThat(query).hasSameResult();
      Comparison speedUp = query.latency();

      String change =
          Stream.of(speedUp.speedUp(), speedUp.upper(), speedUp.lower())
              .map(ratio -> String.format(Locale.ROOT, "%+.1f%%", 100 * (1 / ratio - 1)))
              .collect(Collectors.joining(" "));
      assertThat(Files.readString(journal.files().get("builds.txt")).replaceAll("\\s+", " "))
          .contains(change, "An A/A row has a second server of the baseline");
      assertThat(journal.files().get("builds.svg"))
          .content()
          .contains(">shown, candidate: " + Text.times(1 / speedUp.speedUp()) + " slower<")
          .doesNotContain("earlier");
      assertThat(journal.exhibits())
          .extracting(Exhibit::answer)
          .containsExactly(
              "Against the baseline (%s), the candidate (%<s) is slower on \"shown\" (measured: %s slower)."
                  .formatted(TestServer.get(), Text.times(1 / speedUp.speedUp())));
      assertThat(journal.files()).containsKey("build_flags.csv");
      assertThat(journal.facts())
          .extracting(fact -> fact.name() + " = " + fact.measured())
          .contains("shown: result = same");
      Samples baseline = journal.samples().get("shown: baseline");
      Samples twin = journal.samples().get("shown: baseline's twin");
      assertThat(journal.facts())
          .contains(
              twin.over(baseline, Ratio.CLAIM_ERROR_RATE)
                  .inverse()
                  .asSpeedUp("shown: A/A speed-up"));
      assertThat(journal.servers(Optional.empty())).contains(" against ");
    }
  }

  @Test
  void theTableFollowsAVerdictThatTakesMoreRounds() {
    QueryComparison query = compare("close", "SELECT 1");
    query.latency();

    Comparison verdict = query.noSlower(1.0001);

    Latency shown = query.soFar().latency().orElseThrow();
    assertThat(shown.change().second() / shown.change().first())
        .isCloseTo(verdict.speedUp(), Percentage.withPercentage(1e-6));
    assertThat(1 / shown.change().ratio().upper())
        .isCloseTo(verdict.lower(), Percentage.withPercentage(1e-6));
    assertThat(shown.control().ratio().rounds()).isEqualTo(shown.change().ratio().rounds());
  }

  @Test
  void theTableHasTheSettingsTheSqlAndTheCommand() {
    builds.compare(Sql.of("SELECT ?::int", 7).with("jit", "off").named("listed"));

    assertThat(builds.toString())
        .containsPattern("\nenable_indexscan +on +off\nmy.rows +20000 +60000\n")
        .contains(
            "mvn test -Dtest=BuildComparisonTest",
            "CREATE INDEX t_amount ON t (amount);",
            "-- listed\n-- binds: 7\n-- with: jit=off\nSELECT ?::int;");
    assertThat(builds.toString().lines()).allMatch(line -> line.length() <= 72);
  }

  @Test
  void andNoMoreInstructionsThan() {
    QueryComparison query = slowed("counted");

    assertThat(query).runsNoMoreInstructionsThan(310);
    Fails.saying(
        () -> assertThat(query).runsNoMoreInstructionsThan(290),
        "at most 290% of the baseline's instructions, but the candidate ran");
    assertThat(builds.toString())
        .containsPattern(
            "counted .* \\+(19|20)\\d\\.\\d{3}%\n\\(first run\\) .*\n\\(planning\\) +\\d")
        .containsPattern("counted:\n(.*\n)*ExecInterpExpr +[\\d,]+ +[\\d,]+ +\\+[\\d,]{9}\n");
    assertThat(query).plansInNoMoreInstructionsThan(110);
    Fails.saying(
        () -> assertThat(query).plansInNoMoreInstructionsThan(90), "instructions in planning");
  }

  /** The clock stands for chance: each count is larger than the last. */
  @Test
  void instructionsThatDoNotRepeatAreNotJudged() {
    assumeTrue(Command.onPath("valgrind").isPresent(), "This needs valgrind.");
    QueryComparison query =
        compare(
            "chance",
            "SELECT count(*) > 0 FROM generate_series(0, (extract(epoch FROM clock_timestamp() - to_timestamp(%s)) * 500)::int)"
                    .formatted(Instant.now().getEpochSecond() - 1)
                + " g, generate_series(1, current_setting('my.rows')::int / 20000)");

    assertThat(query.tryToCount()).isFalse();
    assertThat(builds.toString())
        .containsIgnoringWhitespaces(
            "chance: its instructions were not judged. They differ from run to run");
  }

  @Test
  void anotherPlanIsShownAsADiff() {
    QueryComparison query = compare("lookup", "SELECT sum(k) FROM t WHERE id = 7");

    assertThatThrownBy(() -> assertThat(query).hasSameResult().hasSamePlan())
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining(
            """
              Aggregate
            -   Index Scan using t_pkey on t
            +   Bitmap Heap Scan on t
            """);
    assertThat(builds.toString())
        .contains("lookup:\n  Aggregate\n-   Index Scan")
        .containsPattern(
            "lookup +%d +%d +same +DIFFERS"
                .formatted(
                    query.baselinePlan().buffers().orElseThrow(),
                    query.candidatePlan().buffers().orElseThrow()));
  }

  @Test
  void anotherResultFailsEveryAssertionOfCost() {
    QueryComparison query = compare("setting", "SELECT current_setting('my.rows'), '\\x01'::bytea");
    String row = "('20000', '\\x01'), the baseline gives 1 and the candidate 0";

    Fails.saying(() -> assertThat(query).isNoSlowerThanBy(1_000), row);
    Fails.saying(() -> assertThat(query).isFasterByAtLeast(5), row);
    Fails.saying(() -> assertThat(query).runsNoMoreInstructionsThan(1_000), row);
    assertThat(builds.toString()).containsPattern("setting .* DIFFERS +same");
  }

  @Test
  void resultsAreTheServersTextAndAChangesCount() {
    String rows = "current_setting('my.rows')::int";

    assertThat(
            compare("time", "SELECT time '12:00' + %s * interval '1 us'".formatted(rows))
                .resultDifference())
        .isPresent();
    assertThat(
            compare("change", "DELETE FROM t WHERE id < %s / 100".formatted(rows))
                .resultDifference())
        .get()
        .asString()
        .contains("199");
    assertThat(compare("odd types", "SELECT '<a/>'::xml, '900000000000000.01'::money"))
        .hasSameResult();
  }

  @Test
  void aResultThatVariesByItselfIsNoDifference() {
    assertThatThrownBy(() -> assertThat(compare("random", "SELECT random()")).hasSameResult())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("two servers of the baseline");
    assertThat(builds.toString()).containsPattern("random .* varies +same");
  }

  @Test
  void aResultThatVariesOnlyOnTheCandidateDiffers() {
    assertThat(
            compare("erratic", "SELECT random() WHERE current_setting('my.rows')::int > 20000")
                .resultDifference())
        .isPresent();
  }

  @Test
  void theTextNamesTheCoreAndSaysThatNoFunctionDiffers() {
    assumeTrue(Stream.of("/usr/bin/taskset", "/usr/bin/nm").map(Path::of).allMatch(Files::exists));

    slowed("pinned").latency();

    assertThat(builds.toString().replaceAll("\\s+", " "))
        .containsPattern("The sessions were pinned to core \\d+\\.")
        .contains("No function differs in size");
  }

  @Test
  void oneBuildGetsNoWarning() {
    assertThat(builds.toString()).doesNotContain("Warning");
  }

  @Test
  void badInputNamesItsRemedy() {
    assertThatThrownBy(
            () ->
                Given.setting(
                    "planfacts.candidate",
                    "18.6",
                    () -> BuildComparison.fromSettings("18", "18", Dataset.empty())))
        .hasMessageContainingAll("planfacts.candidate", "embedded:18.6");
    assertThatThrownBy(() -> builds.compare(Sql.of("SELECT 1"))).hasMessageContaining("named");
    QueryComparison one = compare("one", "SELECT 1");
    assertThatThrownBy(() -> compare("one", "SELECT 2")).hasMessageContaining("name of its own");
    assertThatThrownBy(() -> assertThat(one).isFasterByAtLeast(0.05))
        .hasMessageContaining("For 5%, give 5");
    assertThatThrownBy(() -> assertThat(one).isFasterByAtLeast(100))
        .hasMessageContaining("below 100");
    assertThatThrownBy(() -> assertThat(one).isNoSlowerThanBy(0)).hasMessageContaining("above 0");
    assertThatThrownBy(() -> assertThat(one).runsNoMoreInstructionsThan(0))
        .hasMessageContaining("above 0");
  }
}
