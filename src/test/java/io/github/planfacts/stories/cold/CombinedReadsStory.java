package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.cold.Keys.SIZE;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.Work;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "A plain Index Scan issues one read for each block. A bitmap scan takes its blocks in file"
        + " order, so it can fetch neighbours with one read, up to io_combine_limit.")
abstract class CombinedReadsStory extends TalkStory {
  final Sql bitmap = Scans.cold(Scans.bitmap(Scans.randomizedRange())).named("bitmap");
  final Sql uncombined = bitmap.with("io_combine_limit", "1").named("bitmap, uncombined");

  @Test
  @DisplayName("By pg_stat_io, a plain scan gets one block a read, and a bitmap scan nearly three")
  @Published(fact = "bitmap: blocks a read", value = "2.77")
  void statistics(PgSession db, PostgresServer server) {
    server.require(Capability.ASYNCHRONOUS_IO);
    Sql plain = unpatched(db, Scans.cold(Scans.plain(Scans.randomizedRange()))).named("plain");

    assertThat(db.explainAnalyze(plain)).usesIndexScan(INDEX); // Also warms the catalogs.
    assertThat(db.explainAnalyze(bitmap)).usesBitmapScan(INDEX);
    assertBlocksARead(db, plain, 1);
    assertBlocksARead(db, bitmap, 2.8);
    assertBlocksARead(db, uncombined, 1);
  }

  /** To one decimal, since the statistics count the catalogs' reads too. */
  private static void assertBlocksARead(PgSession db, Sql sql, double expected) {
    Work work = db.work(() -> db.rows(sql));
    double measured = (double) work.blocksRead(Keys.RANDOMIZED) / (double) work.readOperations();
    assertThatFigure(sql.name() + ": blocks a read", Math.round(measured * 10) / 10.0, "blocks")
        .isEqualTo(expected);
  }

  @Test
  @DisplayName("EXPLAIN (IO) counts a bitmap scan's reads exactly")
  @Published(fact = "bitmap: reads", value = "28123")
  void explained(PgSession db, PostgresServer server) {
    server.require(Capability.EXPLAIN_IO);
    countsDependOnSize();

    assertThatFigure(
            "bitmap: reads", Scans.counter(db.explainAnalyze(bitmap), "I/O Count"), "reads")
        .isEqualTo(SIZE.reads());
    assertThatFigure(
            "bitmap, uncombined: reads",
            Scans.counter(db.explainAnalyze(uncombined), "I/O Count"),
            "reads")
        .isEqualTo(SIZE.blocks());
  }
}
