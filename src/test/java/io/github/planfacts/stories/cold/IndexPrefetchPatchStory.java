package io.github.planfacts.stories.cold;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.measure.Toggle;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.PgSession;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

@Claim(
    "With the index prefetching patch, a plain Index Scan reads ahead in its index and prefetches"
        + " the table's pages, in whatever order they come.")
abstract class IndexPrefetchPatchStory extends TalkStory {
  private static PrefetchSwitch patch(PgSession db) {
    return Toggle.indexPrefetch(db)
        .map(toggle -> new PrefetchSwitch(db, toggle))
        .orElseThrow(
            () ->
                new TestAbortedException(
                    "This needs a build with the index prefetching patch, which has enable_indexscan_prefetch or debug_disable_indexscan_prefetch. Use -Dplanfacts.server=installation:DIR."));
  }

  @Test
  @DisplayName("A plain scan looks ahead, and waits less often")
  @Published(fact = "randomized, on: average distance", value = "247.70")
  @Published(fact = "randomized, on: greatest distance", value = "268")
  @Published(fact = "randomized, on: waits", value = "554")
  void waits(PgSession db, PostgresServer server) {
    server.require(Capability.EXPLAIN_IO);
    countsDependOnSize();

    patch(db).assertLooksAheadAndWaitsLess(ScanDirectionStory.RANDOMIZED);
  }

  @Test
  @DisplayName("A cold scan in random order is faster")
  @Published(
      fact = "randomized, evict os, on against randomized, evict os, off: speed-up",
      value = "32.9")
  void randomized(PgSession db) {
    timesDependOnTheDisk();

    patch(db).assertFasterWhenCold(Keys.RANDOMIZED, ScanDirectionStory.RANDOMIZED);
  }

  @Test
  @DisplayName("So is one in storage order, backwards and forwards")
  @Published(
      fact = "backward, evict os, on against backward, evict os, off: speed-up",
      value = "28.5")
  @Published(fact = "forward, evict os, on against forward, evict os, off: speed-up", value = "2.6")
  void ordered(PgSession db) {
    PrefetchSwitch patch = patch(db);
    Keys.createOrdered(db);
    timesDependOnTheDisk();

    patch.assertFasterWhenCold(
        Keys.ORDERED, ScanDirectionStory.BACKWARD, ScanDirectionStory.FORWARD);
  }
}
