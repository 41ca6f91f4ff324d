package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static org.junit.jupiter.api.Assumptions.abort;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Story;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "A table of twenty times shared_buffers is never cached there. However often it has been"
        + " scanned, the next scan reads about as much as one after an eviction.")
abstract class LargeMatrixStory extends MatrixStory {
  static final Patterns TABLE = new Patterns(Settings.isFullScale() ? 1_000_000 : 50_000, 10);
  static final String BUFFERS = Settings.isFullScale() ? MAILS_BUFFERS : "6554kB";

  @Test
  @DisplayName("Left warm, it needs nearly all the reads that it needs when evicted")
  void counters(PgSession db) {
    if (!Settings.isFullScale()) {
      Story.anotherExperiment("a twentieth of the table and of shared_buffers");
    }

    underEachIoMethod(
        db,
        TABLE,
        BUFFERS,
        (method, session) -> {
          double warm =
              Scans.blocksRead(randomScan(session, TABLE, Eviction.OFF, method + ", evict off"));
          double evicted =
              Scans.blocksRead(randomScan(session, TABLE, Eviction.PG, method + ", evict pg"));
          assertThatFigure(method + ", evict pg: blocks read", evicted, "blocks")
              .isAtLeast(session.pages(Patterns.TABLE));
          assertThatFigure(
                  method + ", evict off: share of those",
                  Math.round(1000 * warm / evicted) / 10.0,
                  "%")
              .isAtLeast(95);
        });
  }

  @Test
  @DisplayName("The matrix of pattern, cache state and io_method")
  void matrix(PgSession db) {
    if (!Settings.isFullScale()) {
      abort("The large matrix is timed only under -Dplanfacts.scale=full.");
    }

    timeEveryCell(db, TABLE, BUFFERS);
  }
}
