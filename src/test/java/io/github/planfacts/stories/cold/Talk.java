package io.github.planfacts.stories.cold;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.Story;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;

/** What the stories of the talk share. */
public final class Talk {
  public static final String VERSION = "19";
  public static final String TAG = "index-prefetching-talk";
  public static final String SOURCE =
      "Peter Geoghegan, \"An Overview of Index Prefetching\", on PostgreSQL 19";
  private static final String SMALLER = "1/32 of the published table and range";

  private Talk() {}

  /** A plain Index Scan as released servers run it: on a patched one, with its prefetching off. */
  public static Sql unpatched(PgSession db, Sql sql) {
    return PrefetchSwitch.onServerOf(db).map(patch -> patch.off(sql)).orElse(sql);
  }

  /** Counts at the default size have no published counterpart. */
  public static void countsDependOnSize() {
    if (!Settings.isFullScale()) {
      Story.anotherExperiment(SMALLER + "; -Dplanfacts.scale=full gives the published counts");
    }
  }

  public static void timesDependOnTheDisk() {
    Story.note(
        "The ratio depends on the storage device, so the test does not assert the published one."
            + (Settings.isFullScale() ? "" : " The story uses " + SMALLER + "."));
  }
}
