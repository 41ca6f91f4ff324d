package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.cold.Keys.SIZE;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "One key's rows lie on two or three pages, and the first must be waited for in any case. That"
        + " leaves prefetching nothing to hide.")
abstract class PointLookupStory extends TalkStory {
  final Sql lookup = Scans.cold(Scans.of(Keys.RANDOMIZED, "a = " + SIZE.low()));
  final Sql off = BitmapPrefetchStory.CONCURRENCY.off(lookup).named("no prefetching");
  final Sql on = BitmapPrefetchStory.CONCURRENCY.on(lookup).named("prefetching");

  @Test
  @DisplayName("With prefetching or without, a lookup makes the same few reads")
  void counters(PgSession db, PostgresServer server) {
    server.require(Capability.EXPLAIN_IO);
    db.rows(off); // Warms the catalogs.
    Plan without = db.explainAnalyze(off);
    Plan with = db.explainAnalyze(on);

    assertThat(with).usesBitmapScan(INDEX).hasRows(32);
    assertThatFigure("blocks read", Scans.blocksRead(with), "blocks").isBetween(2, 3);
    assertThatFigure("no prefetching: waits", Scans.counter(without, "I/O Waits"), "waits")
        .isBetween(1, 2);
    assertThatFigure("prefetching: reads", Scans.counter(with, "I/O Count"), "reads")
        .isEqualTo(Scans.counter(without, "I/O Count"));
  }

  @Test
  @DisplayName("Without prefetching, a cold lookup is not much slower")
  void time(PgSession db) {
    Timing timing = Timing.of(db, off, on);

    assertThat(timing.plan("prefetching")).usesBitmapScan(INDEX);
    assertThat(timing.noSlower("no prefetching", "prefetching", 1.5)).holds();
  }
}
