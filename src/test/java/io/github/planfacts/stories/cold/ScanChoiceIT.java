package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.cold.Keys.INDEX;
import static io.github.planfacts.stories.cold.Keys.SIZE;
import static io.github.planfacts.stories.cold.Scans.RANGE;
import static io.github.planfacts.stories.cold.Talk.countsDependOnSize;
import static io.github.planfacts.stories.cold.Talk.timesDependOnTheDisk;
import static io.github.planfacts.stories.cold.Talk.unpatched;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.CacheMatrix;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * When a plain Index Scan beats a bitmap scan, if its pages may not be in memory. Every sample's
 * cache state is proved, and the proofs are attached. Run one story with {@code ./mvnw verify
 * -DskipUnitTests -Dit.test='ScanChoiceIT$PlainOrBitmap'}.
 */
@PlanTest(
    dataset = Keys.class,
    sharedDatabase = true,
    version = Talk.VERSION,
    source = Talk.SOURCE,
    settings = {
      "work_mem=256MB",
      "effective_io_concurrency=100",
      "max_parallel_workers_per_gather=0",
      "jit=off"
    })
@DisplayName("Cold caches: plain or bitmap scan")
@Tag(Talk.TAG)
@Needs(gigabytes = 2)
class ScanChoiceIT {
  @BeforeAll
  static void needsEviction(PostgresServer server) {
    server.require(Capability.EVICTION);
  }

  @Nested
  @Order(1)
  @Claim(
      "A plain Index Scan gives its rows in order and needs no sort, so it wins while the"
          + " table is cached. Cold, it waits for each page in turn, where a bitmap scan knows"
          + " all its pages beforehand. So the bitmap scan can read them in file order, combine"
          + " neighbours into one read, and read ahead.")
  class PlainOrBitmap {
    final Sql bitmap = Scans.bitmap(RANGE).named("bitmap + sort");

    private static Sql plain(PgSession db) {
      return unpatched(db, Scans.plain(RANGE)).named("plain");
    }

    private static Sql warm(Sql sql) {
      return sql.evicting(Keys.RANDOMIZED, Eviction.OFF);
    }

    @Test
    @DisplayName(
        "A plain Index Scan and a bitmap scan read the same blocks, and only the bitmap scan needs a sort")
    @Answer(
        "The plain scan reads {plain: blocks read}, and the bitmap scan"
            + " {bitmap + sort: blocks read}. Only the bitmap scan sorts, in {sort} of memory.")
    @Published(fact = "plain: blocks read", value = "77813")
    @Published(fact = "bitmap + sort: blocks read", value = "77813")
    @Published(fact = "plain, cached: buffers", value = "83898")
    @Published(fact = "sort", value = "114689")
    void counters(PgSession db) {
      countsDependOnSize();
      Plan byPlain = db.explainAnalyze(Scans.cold(plain(db)));
      Plan byBitmap = db.explainAnalyze(Scans.cold(bitmap));
      Plan cached = db.explainAnalyze(warm(plain(db)).named("plain, cached"));

      Story.note(
          "The published buffers include three of the catalogs, from a session's first scan.");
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
    @DisplayName("On a cached table, a plain Index Scan is faster than a bitmap scan and a sort")
    @Answer(
        "The plain scan is {plain against bitmap + sort: speed-up} as fast as the bitmap scan"
            + " with its sort.")
    @Published(fact = "plain against bitmap + sort: speed-up", value = "2.05")
    @Timed
    void cached(PgSession db) {
      Timing timing = Timing.of(db, warm(plain(db)), warm(bitmap));

      assertThat(timing.plan("plain")).usesIndexScan(INDEX);
      assertThat(timing.plan("bitmap + sort")).usesBitmapScan(INDEX);
      assertThat(timing.faster("plain", "bitmap + sort")).holds();
    }

    @Test
    @DisplayName("On a cold table, a bitmap scan and a sort are faster than a plain Index Scan")
    @Answer(
        "The bitmap scan with its sort is"
            + " {bitmap + sort, evict os against plain, evict os: speed-up} as fast as the plain"
            + " scan. Cold, the plain scan takes {plain, evict os: slowdown} its cached time, and"
            + " the bitmap scan {bitmap + sort, evict os: slowdown}.")
    @Published(fact = "plain, evict os: slowdown", value = "69")
    @Published(fact = "bitmap + sort, evict os: slowdown", value = "1.5")
    @Published(fact = "bitmap + sort, evict os against plain, evict os: speed-up", value = "22.7")
    @Timed
    void cold(PgSession db) {
      Timing timing = CacheMatrix.of(Keys.RANDOMIZED).measure("", db, plain(db), bitmap);

      timesDependOnTheDisk();
      assertThat(timing.plan("plain, evict os")).usesIndexScan(INDEX);
      assertThat(timing.plan("bitmap + sort, evict os")).usesBitmapScan(INDEX);
      assertThat(timing.faster("plain, evict off", "plain, evict os")).holds();
      assertThat(timing.faster("bitmap + sort, evict os", "plain, evict os")).holds();
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "A plain Index Scan returns its first rows at once, and can stop there. A bitmap scan must read"
          + " and sort the whole range before it knows which ten come first.")
  class OrderByLimit {
    final Sql firstTen =
        Scans.cold(
            Scans.withWarmIndex(
                "t_randomized",
                "SELECT * FROM t_randomized WHERE a BETWEEN %s AND %s ORDER BY a LIMIT 10"
                    .formatted(SIZE.low(), SIZE.high())));
    final Sql chosen = firstTen.named("planner's choice");
    final Sql bitmap = Scans.bitmap(firstTen).named("bitmap");

    @Test
    @DisplayName(
        "For the first ten rows in order, the planner takes a plain Index Scan, which reads a page or two")
    @Answer(
        "The plain scan reads {planner's choice: blocks read}, against {bitmap: blocks read}"
            + " for the bitmap scan.")
    void counters(PgSession db) {
      assertThat(db.rows(chosen)).hasSize(10).isEqualTo(db.rows(bitmap));
      Plan byChoice = db.explainAnalyze(unpatched(db, chosen));
      Plan byBitmap = db.explainAnalyze(bitmap);

      assertThat(byChoice).usesIndexScan(INDEX);
      assertThat(byBitmap).usesBitmapScan(INDEX).hasSortMethod("top-N heapsort");
      assertThatFigure("planner's choice: blocks read", Scans.blocksRead(byChoice), "blocks")
          .isBetween(1, 2);
      assertThatFigure("bitmap: blocks read", Scans.blocksRead(byBitmap), "blocks")
          .isEqualTo(SIZE.blocks());
    }

    @Test
    @DisplayName(
        "For the first ten rows in order, a plain Index Scan is faster than a bitmap scan even when cold")
    @Answer(
        "The plain scan is {planner's choice against bitmap: speed-up} as fast as the bitmap scan.")
    @Timed
    void time(PgSession db) {
      timesDependOnTheDisk();

      assertThat(Timing.of(db, chosen, bitmap).faster("planner's choice", "bitmap")).holds();
    }
  }

  @Nested
  @Order(3)
  @Claim(
      "Bitmaps from two indexes can be intersected or united before any page of the table is read. A"
          + " plain scan has one index: for AND it reads what that one finds and filters, and for OR"
          + " it is of no use.")
  class CombinedBitmaps {
    @BeforeAll
    static void createSecondIndex(PgSession db) {
      db.execute("CREATE INDEX t_randomized_b ON t_randomized (b)");
    }

    private static Sql where(String condition) {
      return Scans.cold(Sql.of("SELECT count(*) FROM t_randomized WHERE " + condition));
    }

    /** The plans with and without bitmap scans, whose results must agree. */
    private static List<Plan> bothWays(PgSession db, Sql sql, String combiner) {
      Sql combined = sql.named(combiner);
      Sql control = sql.with("enable_bitmapscan", "off").named("no bitmaps");
      assertThat(db.rows(combined)).isEqualTo(db.rows(control));
      Plan plan = db.explainAnalyze(combined);
      assertThat(plan).usesBitmapScan(INDEX).usesBitmapScan("t_randomized_b");
      assertThat(plan.nodes()).extracting(PlanNode::type).contains(combiner);
      return List.of(plan, db.explainAnalyze(control));
    }

    @Test
    @DisplayName("BitmapAnd reads only the pages that both indexes name")
    @Answer(
        "The BitmapAnd of both indexes reads {BitmapAnd: blocks read}, against"
            + " {no bitmaps: blocks read} for a plain scan of one.")
    void and(PgSession db) {
      // A tenth of the keys, and a sixteenth.
      List<Plan> plans =
          bothWays(
              db,
              where("a BETWEEN %s AND %s AND b < '1'".formatted(SIZE.low(), SIZE.high()))
                  .with("enable_seqscan", "off"),
              "BitmapAnd");
      double oneIndex = Scans.blocksRead(plans.get(1));

      assertThat(plans.get(1)).hasNoSeqScanOn(Keys.RANDOMIZED);
      assertThatFigure("no bitmaps: blocks read", oneIndex, "blocks")
          .isBetween(SIZE.blocks() / 2, SIZE.blocks());
      assertThatFigure("BitmapAnd: blocks read", Scans.blocksRead(plans.get(0)), "blocks")
          .isAtMost(oneIndex / 5);
    }

    @Test
    @DisplayName(
        "BitmapOr reads the pages of two keys, where a plan without bitmaps reads the whole table")
    @Answer(
        "The BitmapOr reads {BitmapOr: blocks read} of the table, against"
            + " {no bitmaps: buffers} for the Seq Scan.")
    void or(PgSession db) {
      List<Plan> plans = bothWays(db, where("a = 1 OR b = md5('2')"), "BitmapOr");

      assertThatFigure("BitmapOr: blocks read", Scans.blocksRead(plans.get(0)), "blocks")
          .isBetween(3, 6);
      assertThat(plans.get(1)).usesSeqScanOn(Keys.RANDOMIZED).hasBuffers(db.pages(Keys.RANDOMIZED));
    }
  }

  @Nested
  @Order(4)
  @Claim(
      "At random_page_cost=4 the planner takes the bitmap scan and a sort, and at 1 the"
          + " plain scan. It knows nothing of what is cached, so the lower cost picks the faster"
          + " plan for a warm table, and the slower one for a cold table.")
  class RandomPageCost {
    private static Sql atCost(PgSession db, String cost, Eviction eviction) {
      return unpatched(db, RANGE)
          .with("random_page_cost", cost)
          .evicting(Keys.RANDOMIZED, eviction)
          .named("cost " + cost + ", evict " + eviction);
    }

    @Test
    @DisplayName(
        "Lowering random_page_cost from 4 to 1 turns a bitmap scan into a plain one, unless effective_cache_size is small")
    @Answer(
        "At the higher cost the planner takes {cost 4: scan}, and at the lower"
            + " {cost 1: scan}. With a small effective_cache_size it is back to"
            + " {cost 1, small cache: scan}.")
    void flip(PgSession db) {
      Sql cheap = atCost(db, "1", Eviction.OFF).named("cost 1");

      assertThat(db.explain(atCost(db, "4", Eviction.OFF).named("cost 4"))).usesBitmapScan(INDEX);
      assertThat(db.explain(cheap)).usesIndexScan(INDEX);
      assertThat(db.explain(cheap.with("effective_cache_size", "1MB").named("cost 1, small cache")))
          .usesBitmapScan(INDEX);
    }

    @Test
    @DisplayName("On a cold table, the plan of random_page_cost=1 is slower than that of 4")
    @Answer(
        "Cold, the bitmap scan of the higher cost is"
            + " {cost 4, evict os against cost 1, evict os: speed-up} as fast as the plain scan of"
            + " the lower. Cached, the plain scan is"
            + " {cost 1, evict off against cost 4, evict off: speed-up} as fast as the bitmap scan.")
    @Published(fact = "cost 4, evict os against cost 1, evict os: speed-up", value = "22.7")
    @Published(fact = "cost 1, evict off against cost 4, evict off: speed-up", value = "2.05")
    @Timed
    void time(PgSession db) {
      Timing warm = Timing.of(db, atCost(db, "1", Eviction.OFF), atCost(db, "4", Eviction.OFF));
      Timing cold = Timing.of(db, atCost(db, "1", Eviction.OS), atCost(db, "4", Eviction.OS));

      timesDependOnTheDisk();
      warm.report("cost 1, evict off", "cost 4, evict off");
      assertThat(cold.plan("cost 4, evict os")).usesBitmapScan(INDEX);
      assertThat(cold.plan("cost 1, evict os")).usesIndexScan(INDEX);
      assertThat(cold.faster("cost 4, evict os", "cost 1, evict os")).holds();
    }
  }
}
