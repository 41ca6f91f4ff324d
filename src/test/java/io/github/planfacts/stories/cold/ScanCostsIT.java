package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.cold.Keys.INDEX;
import static io.github.planfacts.stories.cold.Keys.SIZE;
import static io.github.planfacts.stories.cold.Scans.JOIN;
import static io.github.planfacts.stories.cold.Scans.RANGE;
import static io.github.planfacts.stories.cold.Talk.timesDependOnTheDisk;
import static io.github.planfacts.stories.cold.Talk.unpatched;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Where a range scan's pages and time go, and what the planner charges for them. Run one story with
 * {@code ./mvnw verify -DskipUnitTests -Dit.test='ScanCostsIT$CostAgainstTime'}.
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
@DisplayName("Cold caches: what a scan costs")
@Tag(Talk.TAG)
@Needs(gigabytes = 2)
class ScanCostsIT {
  static final String IN_RANGE = "a BETWEEN %s AND %s".formatted(SIZE.low(), SIZE.high());

  @BeforeAll
  static void needsEviction(PostgresServer server) {
    server.require(Capability.EVICTION);
  }

  static Sql warm(Sql sql) {
    return sql.evicting(Keys.RANDOMIZED, Eviction.OFF);
  }

  @Nested
  @Order(1)
  @Claim(
      "A range scan needs far more pages of the table than of the index, so those are the"
          + " ones to prefetch. That is because a row is wider than its key, so for narrow rows"
          + " the two counts are close.")
  class HeapAndIndexPages {
    /** A bitmap scan counts the two apart, and each page once. */
    private static double heapPagesAnIndexPage(PgSession db, String table) {
      Sql range =
          Scans.bitmap(
              Sql.of("SELECT * FROM " + table + " WHERE " + IN_RANGE + " OFFSET " + SIZE.rows()));
      db.rows(range); // Warms the catalogs.
      Plan plan = db.explainAnalyze(range.named(table));
      assertThat(plan).usesBitmapScan(Keys.indexOf(table));
      double heap = Scans.counter(plan, "Exact Heap Blocks");
      long index = Scans.scan(plan).children().get(0).buffers().orElseThrow();

      Story.report(table + ": heap pages", heap, "pages");
      Story.report(table + ": index pages", (double) index, "pages");
      return heap / (double) index;
    }

    @Test
    @DisplayName(
        "A range scan takes 10 to 200 heap pages for each index page, unless its rows are narrow")
    @Answer(
        "With wide rows the range takes {t_randomized: heap pages} of the table and"
            + " {t_randomized: index pages} of the index. With narrow rows it takes"
            + " {narrow: heap pages} and {narrow: index pages}.")
    @Published(fact = "heap pages an index page", value = "27.1")
    void counters(PgSession db) {
      db.execute("CREATE TABLE narrow AS SELECT a FROM t_randomized WHERE " + IN_RANGE);
      db.execute("CREATE INDEX narrow_a ON narrow (a) WITH (deduplicate_items = off)");

      assertThatFigure("heap pages an index page", heapPagesAnIndexPage(db, "t_randomized"), "x")
          .isBetween(10, 200);
      assertThatFigure("narrow: heap pages an index page", heapPagesAnIndexPage(db, "narrow"), "x")
          .isAtMost(2);
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "Prefetching can save only the waits, which is what a cold run takes beyond a cached one. A"
          + " join that works hard on each row waits for the same pages as the scan alone, so they"
          + " are a smaller part of its time.")
  class Joins {
    @Test
    @DisplayName("A join that makes eight rows of each reads no more blocks than its scan alone")
    @Answer(
        "The join makes {join: rows}, and reads the same {join: blocks read} as the scan alone.")
    void counters(PgSession db) {
      Plan scan = db.explainAnalyze(unpatched(db, Scans.cold(Scans.plain(RANGE))).named("scan"));
      Plan join = db.explainAnalyze(unpatched(db, Scans.cold(JOIN)));

      assertThat(scan).usesIndexScan(INDEX);
      assertThat(join).usesIndexScan(INDEX).hasJoinMethod("Nested Loop");
      assertThatFigure("join: blocks read", Scans.blocksRead(join), "blocks")
          .isEqualTo(Scans.blocksRead(scan));
      assertThatFigure("join: rows", join.nodes().get(1).actualRows().orElseThrow(), "rows")
          .isEqualTo(8 * SIZE.rows());
    }

    @Test
    @DisplayName(
        "In proportion, a cold cache costs a busy join at most half of what it costs its scan alone")
    @Answer(
        "The scan alone takes {scan, cold: median} cold, against {scan, cached: median}"
            + " cached. The join takes {join, cold: median} cold, against {join, cached: median}"
            + " cached.")
    @Timed
    void time(PgSession db) {
      Sql scan = unpatched(db, Scans.plain(RANGE));
      Sql join = unpatched(db, JOIN);
      Timing alone =
          Timing.of(db, warm(scan).named("scan, cached"), Scans.cold(scan).named("scan, cold"));
      Timing joined =
          Timing.of(db, warm(join).named("join, cached"), Scans.cold(join).named("join, cold"));

      timesDependOnTheDisk();
      double penalty = alone.report("scan, cached", "scan, cold").speedUp() - 1;
      Story.require(penalty > 0, "A cold scan is no slower here, so there are no waits to save.");
      assertThat(joined.noSlower("join, cold", "join, cached", 1 + penalty / 2)).holds();
    }
  }

  @Nested
  @Order(3)
  @Claim(
      "The more of a table a bitmap scan reads, the nearer to seq_page_cost the planner"
          + " prices each page. A plain scan in random order pays random_page_cost however much"
          + " it reads. Neither cost knows what is cached, so on a cached table the plan with the"
          + " higher cost is the faster one.")
  class CostAgainstTime {
    private static double cost(PgSession db, Sql sql) {
      return db.explain(sql).root().number("Total Cost").orElseThrow();
    }

    private static double costAt(PgSession db, Sql sql, String sequential, String random) {
      return cost(db, sql.with("seq_page_cost", sequential).with("random_page_cost", random));
    }

    /** With free pages, what is left is the processor's part. With pages at 1, they are counted. */
    private static double priceOfAPage(PgSession db, Sql sql) {
      double processor = costAt(db, sql, "0", "0");
      return (costAt(db, sql, "1", "4") - processor) / (costAt(db, sql, "1", "1") - processor);
    }

    @Test
    @DisplayName(
        "The more of a table a scan reads, the less the planner charges for a page, but only in a bitmap scan")
    @Answer(
        "In a bitmap scan, a page costs {bitmap, one key: a page} for one key, against"
            + " {bitmap, a tenth: a page} for a tenth of the keys. In a plain scan it is"
            + " {plain, one key: a page} against {plain, a tenth: a page}.")
    void prices(PgSession db) {
      Sql oneKey = Sql.of("SELECT * FROM t_randomized WHERE a = " + SIZE.low());
      Sql tenth = Sql.of("SELECT * FROM t_randomized WHERE " + IN_RANGE);

      assertThat(db.explain(Scans.bitmap(tenth))).usesBitmapScan(INDEX);
      assertThat(db.explain(Scans.plain(tenth))).usesIndexScan(INDEX);
      assertThatFigure("bitmap, one key: a page", priceOfAPage(db, Scans.bitmap(oneKey)), "")
          .isBetween(3.5, 4.01);
      assertThatFigure("bitmap, a tenth: a page", priceOfAPage(db, Scans.bitmap(tenth)), "")
          .isBetween(1, 1.1);
      assertThatFigure("plain, one key: a page", priceOfAPage(db, Scans.plain(oneKey)), "")
          .isBetween(3.9, 4.01);
      assertThatFigure("plain, a tenth: a page", priceOfAPage(db, Scans.plain(tenth)), "")
          .isBetween(3.9, 4.01);
    }

    @Test
    @DisplayName(
        "The planner prices a plain Index Scan above a bitmap scan, although on a cached table it is faster")
    @Answer(
        "The plain scan has {plain over bitmap + sort: cost} the cost of the bitmap scan with"
            + " its sort, and cached it is {plain against bitmap + sort: speed-up} as fast.")
    @Timed
    void time(PgSession db) {
      Sql plain = unpatched(db, Scans.plain(RANGE));
      Plan cold = db.explainAnalyze(Scans.cold(plain).named("plain, cold"));
      Timing cached =
          Timing.of(
              db, warm(plain).named("plain"), warm(Scans.bitmap(RANGE)).named("bitmap + sort"));

      assertThatFigure("plain: cost when cached", scanCost(cached.plan("plain")), "")
          .isEqualTo(scanCost(cold));
      assertThatFigure(
              "plain over bitmap + sort: cost",
              scanCost(cold) / scanCost(cached.plan("bitmap + sort")),
              "x")
          .isAtLeast(2);
      assertThat(cached.faster("plain", "bitmap + sort")).holds();
    }

    /** Below the Limit that discards the rows. */
    private static double scanCost(Plan plan) {
      return plan.nodes().get(1).number("Total Cost").orElseThrow();
    }
  }

  @Nested
  @Order(4)
  @Claim(
      "A GroupAggregate and a Merge Join need their rows in order. A plain Index Scan gives them so,"
          + " and the first results come from its first pages. Above a bitmap scan, each needs a Sort"
          + " of the whole range.")
  class OrderedInput {
    @Test
    @DisplayName(
        "Above a plain Index Scan, a GroupAggregate's first ten groups need no sort and only a few pages")
    @Answer(
        "The first groups take {plain: blocks read} above the plain scan, against"
            + " {bitmap: blocks read} and a sort above the bitmap scan.")
    void groupAggregate(PgSession db) {
      Sql groups =
          Scans.withWarmIndex(
                  "t_randomized",
                  "SELECT a, max(b) FROM t_randomized WHERE "
                      + IN_RANGE
                      + " GROUP BY a ORDER BY a LIMIT 10")
              .with("enable_hashagg", "off");
      Plan plain = db.explainAnalyze(unpatched(db, Scans.cold(Scans.plain(groups))).named("plain"));
      Plan bitmap = db.explainAnalyze(Scans.cold(Scans.bitmap(groups)).named("bitmap"));

      assertThat(db.rows(Scans.plain(groups))).hasSize(10).isEqualTo(db.rows(Scans.bitmap(groups)));
      assertThat(plain)
          .hasNode("a GroupAggregate", OrderedInput::groupsInOrder)
          .usesIndexScan(INDEX)
          .hasNoSort();
      assertThat(bitmap)
          .hasNode("a GroupAggregate", OrderedInput::groupsInOrder)
          .usesBitmapScan(INDEX)
          .hasSortMethod("quicksort");
      // Ten keys of two or three pages each, and the row that ends the last group.
      assertThatFigure("plain: blocks read", Scans.blocksRead(plain), "blocks").isAtMost(31);
      assertThatFigure("bitmap: blocks read", Scans.blocksRead(bitmap), "blocks")
          .isEqualTo(SIZE.blocks());
    }

    private static boolean groupsInOrder(PlanNode node) {
      return node.text("Strategy").filter("Sorted"::equals).isPresent();
    }

    @Test
    @DisplayName(
        "Above a plain Index Scan, a Merge Join's first ten rows need no sort and only a page or two")
    @Answer(
        "The first rows take {plain: blocks read} above the plain scan, against"
            + " {bitmap: blocks read} and a sort above the bitmap scan.")
    void mergeJoin(PgSession db) {
      Sql pairs =
          Scans.withWarmIndex(
                  "t_randomized",
                  """
                  SELECT l.a, l.b, r.b FROM t_randomized l JOIN t_randomized r ON r.a = l.a
                  WHERE l.%1$s AND r.%1$s ORDER BY l.a LIMIT 10"""
                      .formatted(IN_RANGE))
              .with("enable_hashjoin", "off")
              .with("enable_nestloop", "off");
      Plan plain = db.explainAnalyze(unpatched(db, Scans.cold(Scans.plain(pairs))).named("plain"));
      Plan bitmap = db.explainAnalyze(Scans.cold(Scans.bitmap(pairs)).named("bitmap"));

      assertThat(db.rows(Scans.plain(pairs))).hasSize(10).isEqualTo(db.rows(Scans.bitmap(pairs)));
      assertThat(plain).hasJoinMethod("Merge Join").usesIndexScan(INDEX).hasNoSort();
      assertThat(bitmap)
          .hasJoinMethod("Merge Join")
          .usesBitmapScan(INDEX)
          .hasSortMethod("quicksort");
      assertThatFigure("plain: blocks read", Scans.blocksRead(plain), "blocks").isAtMost(2);
      assertThatFigure("bitmap: blocks read", Scans.blocksRead(bitmap), "blocks")
          .isEqualTo(SIZE.blocks());
    }
  }
}
