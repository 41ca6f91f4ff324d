package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;

import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.CacheMatrix;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Toggle;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;

/**
 * What must be true of a setting that turns a scan's prefetching off and on. The patch's story and
 * its stand-in both run this.
 */
record PrefetchSwitch(PgSession db, Toggle toggle) {
  /**
   * A scan without a read stream has no keys for these: it looks at one block, and waits for it.
   */
  void assertLooksAheadAndWaitsLess(Sql cold) {
    Plan off = db.explainAnalyze(toggle.off(cold).named(cold.name() + ", off"));
    Plan on = db.explainAnalyze(toggle.on(cold).named(cold.name() + ", on"));
    double reachOff = Scans.scan(off).number("Max Prefetch Distance").orElse(1);
    double waitsOff = Scans.scan(off).number("I/O Waits").orElse(Scans.blocksRead(off));

    Story.report(cold.name() + ", off: greatest distance", reachOff, "blocks");
    Story.report(cold.name() + ", off: waits", waitsOff, "waits");
    Story.report(
        cold.name() + ", on: average distance",
        Scans.counter(on, "Average Prefetch Distance"),
        "blocks");
    assertThatFigure(cold.name() + ", on: blocks read", Scans.blocksRead(on), "blocks")
        .isEqualTo(Scans.blocksRead(off));
    assertThatFigure(
            cold.name() + ", on: greatest distance",
            Scans.counter(on, "Max Prefetch Distance"),
            "blocks")
        .isAtLeast(reachOff + 1);
    assertThatFigure(cold.name() + ", on: waits", Scans.counter(on, "I/O Waits"), "waits")
        .isAtMost(waitsOff - 1);
  }

  /** Times each cache state with the switch off and on, and gates the cold one. */
  void assertFasterWhenCold(String table, Sql... scans) {
    Timing timing = CacheMatrix.of(table, toggle).measure("", db, scans);
    for (Sql scan : scans) {
      assertThat(timing.faster(scan.name() + ", evict os, on", scan.name() + ", evict os, off"))
          .holds();
    }
  }
}
