package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;

import io.github.planfacts.assertions.FigureAssert;
import io.github.planfacts.assertions.PlanAssertions;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.CacheMatrix;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Toggle;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What must be true of a setting that turns a scan's prefetching off and on. The patch's story and
 * its stand-in both run this.
 */
record PrefetchSwitch(PgSession db, Toggle toggle) {
  /** The patch renamed its switch, and turned its sense around. */
  static Optional<Toggle> onServerOf(PgSession db) {
    return Stream.of(
            List.of("enable_indexscan_prefetch", "off", "on"),
            List.of("debug_disable_indexscan_prefetch", "on", "off"))
        .filter(words -> db.number("SELECT count(current_setting(?, true))", words.get(0)) == 1)
        .findFirst()
        .map(words -> Toggle.of(words.get(0), words.get(1), words.get(2)));
  }

  void assertLooksAheadAndWaitsLess(Sql cold) {
    Plan off = db.explainAnalyze(toggle.off(cold).named(cold.name() + ", off"));
    Plan on = db.explainAnalyze(toggle.on(cold).named(cold.name() + ", on"));
    Story.report(
        cold.name() + ", on: average distance",
        Scans.counter(on, "Average Prefetch Distance"),
        "blocks");
    FigureAssert reach =
        assertThatFigure(
            cold.name() + ", on: greatest distance",
            Scans.counter(on, "Max Prefetch Distance"),
            "blocks");
    FigureAssert waits =
        assertThatFigure(cold.name() + ", on: waits", Scans.counter(on, "I/O Waits"), "waits");

    assertThatFigure(cold.name() + ", on: blocks read", Scans.blocksRead(on), "blocks")
        .isEqualTo(Scans.blocksRead(off));
    if (Scans.scan(off).number("I/O Waits").isEmpty()) {
      Story.note(
          "With the switch off the scan has no read stream, so its distance and waits are not counted. The claim is only that the other looks ahead, and does not wait for every block.");
      reach.isAtLeast(2);
      waits.isAtMost(Scans.blocksRead(on) - 1);
    } else {
      double reachOff = Scans.counter(off, "Max Prefetch Distance");
      double waitsOff = Scans.counter(off, "I/O Waits");
      Story.report(cold.name() + ", off: greatest distance", reachOff, "blocks");
      Story.report(cold.name() + ", off: waits", waitsOff, "waits");
      reach.isAtLeast(reachOff + 1);
      waits.isAtMost(waitsOff - 1);
    }
  }

  /** Times each cache state with the switch off and on, and asserts a gain in the cold one. */
  void assertFasterWhenCold(String table, Sql... scans) {
    Timing timing = CacheMatrix.of(table, toggle).measure("", db, scans);
    PlanAssertions.assertSoftly(
        () -> {
          for (Sql scan : scans) {
            assertThat(
                    timing.faster(scan.name() + ", evict os, on", scan.name() + ", evict os, off"))
                .holds();
          }
        });
  }
}
