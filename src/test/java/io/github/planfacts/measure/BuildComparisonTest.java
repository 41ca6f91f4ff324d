package io.github.planfacts.measure;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.TestServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The candidate is the baseline with settings that make it worse on purpose. */
class BuildComparisonTest {
  private static BuildComparison builds;

  @BeforeAll
  static void start() {
    ServerSpec baseline = ServerSpec.embedded(TestServer.VERSION).with("my.rows", "20000");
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
    assertThat(query.noiseFloor().name()).isEqualTo("slowed: baseline's twin against baseline");
    assertThat(builds.toString()).containsPattern("slowed .*% +24 +slower\n\\(A/A\\) ");
  }

  @Test
  void andNoMoreInstructionsThan() {
    QueryComparison query = slowed("counted");

    assertThat(query).runsNoMoreInstructionsThan(310);
    assertThatThrownBy(() -> assertThat(query).runsNoMoreInstructionsThan(290))
        .isInstanceOf(AssertionError.class);
    assertThat(builds.toString()).containsPattern("counted .* \\+(19|20)\\d\\.\\d{3}%");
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
  }

  @Test
  void anotherResultFailsEveryAssertionOfCost() {
    QueryComparison query = compare("setting", "SELECT current_setting('my.rows'), '\\x01'::bytea");

    assertThatThrownBy(() -> assertThat(query).isNoSlowerThanBy(1_000))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("('20000', '\\x01'), the baseline gives 1 and the candidate 0");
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
  }

  @Test
  void oneBuildGetsNoWarning() {
    assertThat(builds.warning()).isEmpty();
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
    assertThatThrownBy(() -> assertThat(compare("one", "SELECT 1")).isFasterByAtLeast(0.05))
        .hasMessageContaining("For 5%, give 5");
  }
}
