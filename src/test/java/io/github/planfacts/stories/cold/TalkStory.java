package io.github.planfacts.stories.cold;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.Toggle;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;

/** What the stories of the talk share: its table and its settings. */
@PlanTest(
    dataset = Keys.class,
    version = TalkStory.VERSION,
    source = "Peter Geoghegan, \"An Overview of Index Prefetching\", on PostgreSQL 19",
    settings = {
      "work_mem=256MB",
      "effective_io_concurrency=100",
      "max_parallel_workers_per_gather=0",
      "jit=off"
    })
abstract class TalkStory {
  static final String VERSION = "19";
  static final String INDEX = Keys.indexOf(Keys.RANDOMIZED);
  private static final String SMALLER = "a thirty-second of the table and of the range";

  /** A plain Index Scan as released servers run it: on a patched one, with its prefetching off. */
  static Sql unpatched(PgSession db, Sql sql) {
    return Toggle.indexPrefetch(db).map(patch -> patch.off(sql)).orElse(sql);
  }

  /** Counts at the default size have no published counterpart. */
  static void countsDependOnSize() {
    if (!Settings.isFullScale()) {
      Story.anotherExperiment(SMALLER + "; -Dplanfacts.scale=full gives the published counts");
    }
  }

  static void timesDependOnTheDisk() {
    Story.note(
        "Only the direction is gated, since the ratio is the storage device's."
            + (Settings.isFullScale() ? "" : " Timed on " + SMALLER + "."));
  }
}
