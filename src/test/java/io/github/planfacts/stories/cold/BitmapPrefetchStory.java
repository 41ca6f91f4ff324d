package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.Toggle;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "A bitmap scan that meets cold pages looks further and further ahead, up to what"
        + " effective_io_concurrency allows, and so seldom has to wait. On cached pages it does not"
        + " look ahead at all. This is a bitmap scan under a released setting, not index prefetching.")
abstract class BitmapPrefetchStory extends TalkStory {
  static final Toggle CONCURRENCY = Toggle.of("effective_io_concurrency", "0", "16");
  final Sql bitmap = Scans.bitmap(Scans.randomizedRange()).named("bitmap");

  @Test
  @DisplayName("The distance is 1 when cached and grows when cold; a plain scan has none")
  @Published(fact = "cached: greatest distance", value = "1")
  @Published(fact = "cold: average distance", value = "269.39")
  @Published(fact = "cold: greatest distance", value = "317")
  @Published(fact = "cold: waits", value = "11")
  void distance(PgSession db, PostgresServer server) {
    server.require(Capability.EXPLAIN_IO);
    countsDependOnSize();
    Plan cached = db.explainAnalyze(bitmap.evicting(Keys.RANDOMIZED, Eviction.OFF).named("cached"));
    Plan cold = db.explainAnalyze(Scans.cold(bitmap).named("cold"));
    Plan plain =
        db.explainAnalyze(
            unpatched(db, Scans.cold(Scans.plain(Scans.randomizedRange()))).named("plain"));

    Story.report(
        "cold: average distance", Scans.counter(cold, "Average Prefetch Distance"), "blocks");
    assertThatFigure(
            "cached: greatest distance", Scans.counter(cached, "Max Prefetch Distance"), "blocks")
        .isEqualTo(1);
    assertThatFigure(
            "cold: greatest distance", Scans.counter(cold, "Max Prefetch Distance"), "blocks")
        .isAtLeast(2);
    // Combining reads alone makes the distance grow; only prefetching spares the waits.
    assertThatFigure("cold: waits", Scans.counter(cold, "I/O Waits"), "waits")
        .isAtMost(Scans.counter(cold, "I/O Count") - 1);
    assertThat(plain).usesIndexScan(INDEX);
    assertThat(Scans.scan(plain).number("Max Prefetch Distance"))
        .as("A plain scan's distance")
        .isEmpty();
  }

  @Test
  @DisplayName("With effective_io_concurrency at 16, not 0, it waits less often")
  void waits(PgSession db, PostgresServer server) {
    server.require(Capability.EXPLAIN_IO);

    new PrefetchSwitch(db, CONCURRENCY).assertLooksAheadAndWaitsLess(Scans.cold(bitmap));
  }

  @Test
  @DisplayName("With effective_io_concurrency at 16, not 0, a cold bitmap scan is faster")
  void time(PgSession db) {
    timesDependOnTheDisk();

    new PrefetchSwitch(db, CONCURRENCY).assertFasterWhenCold(Keys.RANDOMIZED, bitmap);
  }
}
