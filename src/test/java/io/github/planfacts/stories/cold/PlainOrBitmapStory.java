package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.cold.Keys.SIZE;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.CacheMatrix;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "A plain Index Scan gives its rows in order and needs no sort, so it wins while the table is"
        + " cached. Cold, it waits for each page in turn, where a bitmap scan knows all its pages"
        + " beforehand. It reads them in file order, neighbours together and ahead of time, and each of"
        + " the three helps.")
abstract class PlainOrBitmapStory extends TalkStory {
  final Sql bitmap = Scans.bitmap(Scans.randomizedRange()).named("bitmap + sort");

  private static Sql plain(PgSession db) {
    return unpatched(db, Scans.plain(Scans.randomizedRange())).named("plain");
  }

  private static Sql warm(Sql sql) {
    return sql.evicting(Keys.RANDOMIZED, Eviction.OFF);
  }

  @Test
  @DisplayName("Both read the same blocks, and only the bitmap scan sorts")
  @Published(fact = "plain: blocks read", value = "77813")
  @Published(fact = "bitmap + sort: blocks read", value = "77813")
  @Published(fact = "plain, cached: buffers", value = "83898")
  @Published(fact = "sort", value = "114689")
  void counters(PgSession db) {
    countsDependOnSize();
    Plan byPlain = db.explainAnalyze(Scans.cold(plain(db)));
    Plan byBitmap = db.explainAnalyze(Scans.cold(bitmap));
    Plan cached = db.explainAnalyze(warm(plain(db)).named("plain, cached"));

    Story.note("The published buffers include three of the catalogs, from a session's first scan.");
    assertThat(byPlain).usesIndexScan(INDEX);
    assertThat(byBitmap).usesBitmapScan(INDEX).hasSortMethod("quicksort");
    assertThatFigure("plain: blocks read", Scans.blocksRead(byPlain), "blocks")
        .isEqualTo(SIZE.blocks());
    assertThatFigure("bitmap + sort: blocks read", Scans.blocksRead(byBitmap), "blocks")
        .isEqualTo(SIZE.blocks());
    assertThat(cached).hasBuffers(SIZE.plainBuffers());
    assertThatFigure("plain: sorts", sortKilobytes(byPlain).count(), "nodes").isEqualTo(0);
    assertThatFigure("sort", sortKilobytes(byBitmap).sum(), "kB").isEqualTo(SIZE.sortKb());
  }

  private static DoubleStream sortKilobytes(Plan plan) {
    return plan.nodes().stream().flatMapToDouble(node -> node.number("Sort Space Used").stream());
  }

  @Test
  @DisplayName("Cached, the plain scan is faster")
  @Published(fact = "plain against bitmap + sort: speed-up", value = "2.05")
  void cached(PgSession db) {
    Timing timing = Timing.of(db, warm(plain(db)), warm(bitmap));

    assertThat(timing.plan("plain")).usesIndexScan(INDEX);
    assertThat(timing.plan("bitmap + sort")).usesBitmapScan(INDEX);
    assertThat(timing.faster("plain", "bitmap + sort")).holds();
  }

  @Test
  @DisplayName("Cold, the bitmap scan is faster, since it slows down far less")
  @Published(fact = "plain, evict os: slowdown", value = "69")
  @Published(fact = "bitmap + sort, evict os: slowdown", value = "1.5")
  @Published(fact = "bitmap + sort, evict os against plain, evict os: speed-up", value = "22.7")
  void cold(PgSession db) {
    Timing timing = CacheMatrix.of(Keys.RANDOMIZED).measure("", db, plain(db), bitmap);

    timesDependOnTheDisk();
    assertThat(timing.plan("plain, evict os")).usesIndexScan(INDEX);
    assertThat(timing.plan("bitmap + sort, evict os")).usesBitmapScan(INDEX);
    assertThat(timing.faster("plain, evict off", "plain, evict os")).holds();
    assertThat(timing.faster("bitmap + sort, evict os", "plain, evict os")).holds();
  }
}
