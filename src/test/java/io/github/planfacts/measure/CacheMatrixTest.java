package io.github.planfacts.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.Database;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.TestServer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CacheMatrixTest extends OnItems {
  private static final Sql SCAN = Sql.of("SELECT sum(k) FROM t").named("scan");

  @BeforeAll
  static void needsEviction() {
    TestServer.get().require(Capability.EVICTION);
  }

  @Test
  void aSettingUnderTestGivesItsRatioAndTheMailsPercentage() {
    CacheMatrix matrix = CacheMatrix.of("t", Toggle.of("my.pause", "0", "0.02"));
    Sql pausing =
        Sql.of("SELECT sum(k), pg_sleep(current_setting('my.pause')::float) FROM t").named("scan");

    Timing timing =
        Given.settings(Map.of("planfacts.reps", "3"), () -> matrix.measure("here", db, pausing));

    List<String> lines = matrix.toString().lines().map(line -> line.replaceAll(" +", " ")).toList();
    double off = geometricMean(timing, "off");
    double on = geometricMean(timing, "on");
    assertThat(on).isGreaterThanOrEqualTo(20);
    assertThat(lines.get(0)).startsWith("statement group evict n reads").endsWith("pct");
    assertThat(lines.get(1)).startsWith("scan here off 3 0 ");
    assertThat(lines.get(3))
        .startsWith("scan here os 3 " + db.pages("t") + " ")
        .endsWith(String.format(Locale.ROOT, " %.1f", 100 * (on - off) / (on + off)));
  }

  @Test
  void aMasterIsTimedOnItsOwnServerAndGivesTheMailsColumns() {
    Sql pausing =
        Sql.of("SELECT sum(k), pg_sleep(current_setting('my.pause')::float) FROM t").named("scan");
    CacheMatrix matrix = CacheMatrix.of("t", Toggle.of("my.pause", "0", "0.01"));
    try (Database other = TestServer.items();
        PgSession master = PgSession.open(other.dataSource(Map.of("my.pause", "0.03")))) {
      Timing timing =
          Given.settings(
              Map.of("planfacts.reps", "3"), () -> matrix.measure("here", master, db, pausing));

      assertThat(timing.samples("scan, evict os, master").median()).isGreaterThanOrEqualTo(30);
      assertThat(matrix.toString().replaceAll(" +", " "))
          .startsWith("statement group evict n master_ms off_ms on_ms pct\n")
          .contains(
              Stream.of("master", "off", "on")
                  .map(column -> Text.significant(geometricMean(timing, column), 3))
                  .collect(Collectors.joining(" ", "scan here os 3 ", " ")));
      assertThatThrownBy(() -> CacheMatrix.of("t").measure("", master, db, pausing))
          .hasMessageContaining("needs the patch's switch");
    }
  }

  @ParameterizedTest
  @CsvSource({"true, INCONCLUSIVE", "false, BROKEN"})
  void withoutAColdPenaltyAFalseClaimIsInconclusive(boolean lacksPenalty, Verdict verdict) {
    Timing timing =
        Timing.of(
            new Variant("other", () -> 2, Optional.empty(), false),
            new Variant(
                "cold",
                () -> 1,
                false,
                new Variant.Traits(Optional.empty(), () -> lacksPenalty, Map.of(), false)));

    assertThat(timing.faster("other", "cold").verdict()).isEqualTo(verdict);
  }

  @Test
  void thePenaltyIsTheStoragesAndNotTheStatements() {
    double penalty = StorageProbe.penalty(db, "t");
    assumeTrue(penalty > 3, "This storage's cold penalty is only " + penalty);
    String pausing = "SELECT sum(k), pg_sleep(?) FROM t WHERE id = 1";
    Timing timing =
        Timing.of(
            db,
            Sql.of(pausing, 0.1).named("slower"),
            Sql.of(pausing, 0.02).evicting("t", Eviction.OS).named("cold"));

    assertThat(timing.faster("slower", "cold").verdict()).isEqualTo(Verdict.BROKEN);
  }

  /**
   * These tests compile no patched build, so this tries the search on settings that a release has.
   */
  @Test
  void aSwitchSetsItsSetting() {
    Toggle known = Toggle.of("enable_seqscan", "on", "off");

    assertThat(known.on(SCAN).toString()).contains("enable_seqscan=off");
  }

  @Test
  void theSettingUnderTestComesFromAProperty() {
    assertThat(
            Given.settings(
                Map.of("planfacts.underTest", "io_combine_limit = 1, 16"), Toggle::fromSettings))
        .map(Toggle::toString)
        .contains("io_combine_limit: off is 1, on is 16");
    assertThatThrownBy(
            () -> Given.settings(Map.of("planfacts.underTest", "jit=on"), Toggle::fromSettings))
        .hasMessageContaining("io_combine_limit=1,16");
  }

  private static double geometricMean(Timing timing, String column) {
    return Math.exp(
        DoubleStream.of(timing.samples("scan, evict os, " + column).millis())
            .map(Math::log)
            .average()
            .orElseThrow());
  }
}
