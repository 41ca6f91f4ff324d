package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.small.Figures.assertSize;
import static io.github.planfacts.stories.small.Figures.warmPlan;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.stories.VisibilityMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Short lessons on kinds of index, under PostgreSQL's default planner settings. Run one with {@code
 * ./mvnw verify -DskipUnitTests -Dit.test='IndexesIT$Brin'}.
 */
@PlanTest(
    dataset = Orders.class,
    version = Figures.VERSION,
    source = Figures.SOURCE,
    settings = "maintenance_work_mem=256MB")
@DisplayName("Small measurements: indexes")
@Tag(Figures.TAG)
@Needs(gigabytes = 3)
class IndexesIT {
  @Nested
  @Order(1)
  @Claim(
      "A partial index holds only the rows that its predicate admits, so it is small. The planner uses"
          + " it only where it can prove that predicate from the query, at the time it plans.")
  class PartialIndex {
    @BeforeAll
    static void createIndexes(PgSession db) {
      db.execute("CREATE INDEX all_orders ON orders (customer_id)");
      db.execute("CREATE INDEX open_orders ON orders (customer_id) WHERE status = 'open'");
    }

    private static Sql openOrdersOf(int customer) {
      return Sql.of("SELECT * FROM orders WHERE customer_id = ? AND status = ?", customer, "open");
    }

    @Test
    @DisplayName("A partial index on a twentieth of the rows takes a twentieth of the space")
    @Answer(
        "The partial index has {open_orders: pages}, against {all_orders: pages} for the full one.")
    @Published(fact = "orders: size", value = "202.3")
    @Published(fact = "all_orders: size", value = "14.2")
    @Published(fact = "open_orders: size", value = "0.7")
    void size(PgSession db) {
      assertSize(db, "orders", Orders.PAGES, 202.3);
      assertSize(db, "all_orders", 1_734, 14.2);
      assertSize(db, "open_orders", 89, 0.7);
    }

    @Test
    @DisplayName("A partial index saves the heap visits to rows that do not match, and no others")
    @Answer(
        "For a customer with no open order, the full index takes"
            + " {none open, full index: buffers}, against {none open, partial index: buffers} for"
            + " the partial one. For one whose orders are all open, it is"
            + " {all open, full index: buffers} against {all open, partial index: buffers}.")
    @Published(fact = "none open, full index: buffers", value = "43")
    @Published(fact = "none open, partial index: buffers", value = "2")
    void buffers(PgSession db) {
      Sql noneOpen = openOrdersOf(4242);
      Sql allOpen = openOrdersOf(4240);
      Plan noneFull =
          warmPlan(db, noneOpen.withoutIndex("open_orders").named("none open, full index"));
      Plan nonePartial = warmPlan(db, noneOpen.named("none open, partial index"));
      Plan allFull =
          warmPlan(db, allOpen.withoutIndex("open_orders").named("all open, full index"));
      Plan allPartial = warmPlan(db, allOpen.named("all open, partial index"));

      Story.note(
          "The published 2 buffers are the cost of finding no row at all. For a customer whose"
              + " 40 orders are open, the partial index saves one buffer of 43.");
      assertThat(noneFull).usesIndex("all_orders").hasRows(0).hasBuffers(43);
      assertThat(nonePartial).usesIndex("open_orders").hasRows(0).hasBuffers(2);
      assertThat(allFull).usesIndex("all_orders").hasRows(40).hasBuffers(43);
      assertThat(allPartial).usesIndex("open_orders").hasRows(40).hasBuffers(42);
    }

    @Test
    @DisplayName(
        "A partial index is unused if the query lacks its predicate, or binds it under a generic plan")
    @Answer(
        "The custom plan uses the partial index ({custom plan: scan using open_orders}). The"
            + " query without the predicate takes {no predicate: scan}, and the generic plan"
            + " {generic plan: scan}.")
    void unused(PgSession db) {
      Sql bound = openOrdersOf(4240).withoutIndex("all_orders");
      Sql anyStatus =
          Sql.of("SELECT * FROM orders WHERE customer_id = ?", 4240).withoutIndex("all_orders");
      Sql literal =
          Sql.of("SELECT * FROM orders WHERE customer_id = ? AND status = 'open'", 4240)
              .withoutIndex("all_orders");

      Story.note(
          "A generic plan is made without the binds, so it cannot know that the status is 'open'."
              + " Writing the status into the SQL cures that.");
      assertThat(db.explain(bound.named("custom plan"))).usesIndex("open_orders");
      assertThat(db.explain(anyStatus.named("no predicate"))).usesSeqScanOn("orders");
      assertThat(db.explain(generic(bound).named("generic plan"))).usesSeqScanOn("orders");
      assertThat(db.explain(generic(literal).named("generic plan, literal")))
          .usesIndex("open_orders");
    }

    private static Sql generic(Sql sql) {
      return sql.with("plan_cache_mode", "force_generic_plan");
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "BRIN keeps only the lowest and highest value of every 128 pages. On rows stored in"
          + " order, that tiny index narrows a day down to a range or two, close to what a B-tree"
          + " reads. On shuffled rows every range spans every day, and it rules nothing out.")
  class Brin {
    final Sql btree = oneDayOf("orders").withoutIndex("orders_brin").named("b-tree");
    final Sql brin = oneDayOf("orders").withoutIndex("orders_btree").named("BRIN");

    @BeforeAll
    static void createIndexes(PgSession db) {
      db.execute("CREATE INDEX orders_btree ON orders (created_at)");
      db.execute("CREATE INDEX orders_brin ON orders USING brin (created_at)");
    }

    /** Counting a column makes the B-tree visit the heap too, vacuumed or not. */
    private static Sql oneDayOf(String table) {
      return Sql.of(
              "SELECT count(amount) FROM "
                  + table
                  + " WHERE created_at >= '2025-03-01 UTC' AND created_at < '2025-03-02 UTC'")
          .with("max_parallel_workers_per_gather", "0");
    }

    @Test
    @DisplayName("On ordered rows, a BRIN index of three pages does the work of a B-tree of 5,487")
    @Answer(
        "One day takes {BRIN: buffers} with a BRIN index of {orders_brin: size}, against"
            + " {b-tree: buffers} with a B-tree of {orders_btree: pages}.")
    @Published(fact = "orders_btree: size", value = "44.9")
    @Published(fact = "orders_brin: size", value = "24")
    @Published(fact = "b-tree: buffers", value = "134")
    @Published(fact = "BRIN: buffers", value = "137")
    @Published(fact = "rows in the day", value = "8640")
    void ordered(PgSession db) {
      Plan byBtree = warmPlan(db, btree);
      Plan byBrin = warmPlan(db, brin);

      Story.note(
          "The published 137 buffers do not reproduce. This day lies within one range of 128 pages;"
              + " most days straddle two, and cost BRIN twice as much.");
      assertSize(db, "orders_btree", 5_487, 44.9);
      assertThatFigure("orders_brin: size", db.bytes("orders_brin") / 1024, "kB").isEqualTo(24);
      assertThat(byBtree).usesIndex("orders_btree").hasBuffers(134);
      assertThat(byBrin).usesBitmapScan("orders_brin").hasBuffers(130);
      assertThatFigure("rows in the day", (Long) db.rows(brin).get(0).get(0), "rows")
          .isEqualTo(8_640);
    }

    @Test
    @DisplayName("On shuffled rows, a BRIN index reads every page of the table")
    @Answer("One day takes {shuffled: buffers}, for a table of {shuffled: pages}.")
    void shuffled(PgSession db) {
      Orders.create(db, "shuffled", 1_236_067);
      db.execute("CREATE INDEX shuffled_brin ON shuffled USING brin (created_at)");
      db.execute("ANALYZE shuffled");

      // Forced, since the planner's own choice turns on the chance correlation in ANALYZE's sample.
      Plan forced =
          db.explainAnalyze(oneDayOf("shuffled").with("enable_seqscan", "off").named("shuffled"));

      Story.report("shuffled: pages", (double) db.pages("shuffled"), "pages");
      assertThat(forced).usesBitmapScan("shuffled_brin").hasBuffersAtLeast(Orders.PAGES);
    }

    @Test
    @DisplayName("The time of one day's rows by a B-tree, against a BRIN index")
    @Answer(
        "The B-tree is {b-tree against BRIN: speed-up} as fast as the BRIN index. That ratio"
            + " is reported, and only the two plans are asserted.")
    @Published(fact = "b-tree: median", value = "0.55")
    @Published(fact = "BRIN: median", value = "0.63")
    @Timed
    void time(PgSession db) {
      Timing timing = Timing.of(db, btree, brin);

      assertThat(timing.plan("b-tree")).usesIndex("orders_btree");
      assertThat(timing.plan("BRIN")).usesIndex("orders_brin");
      timing.report("b-tree", "BRIN");
    }
  }

  @Nested
  @Order(3)
  @Claim(
      "INCLUDE copies a column into an index, so that a query on it need not visit the heap: 4"
          + " buffers instead of one for each row. But such an index cannot deduplicate its keys,"
          + " which here makes it three times the size.")
  class Include {
    final Sql total = Sql.of("SELECT sum(amount) FROM orders WHERE customer_id = ?", 4242);
    final Sql plain = total.withoutIndex("with_amount").named("plain");
    final Sql including = total.withoutIndex("key_only").named("INCLUDE");

    @BeforeAll
    static void createIndexes(PgSession db) {
      db.execute("CREATE INDEX key_only ON orders (customer_id)");
      db.execute("CREATE INDEX with_amount ON orders (customer_id) INCLUDE (amount)");
      db.vacuum("orders");
    }

    @Test
    @DisplayName("A column that an index INCLUDEs spares a query its heap visits")
    @Answer(
        "The sum takes {plain: buffers} with the plain index, against {INCLUDE: buffers} with"
            + " the included column. For that the index grows from {key_only: pages} to"
            + " {with_amount: pages}.")
    @Published(fact = "key_only: size", value = "14.2")
    @Published(fact = "with_amount: size", value = "45.0")
    @Published(fact = "plain: buffers", value = "43")
    @Published(fact = "INCLUDE: buffers", value = "4")
    void counters(PgSession db) {
      Plan throughHeap = warmPlan(db, plain);
      Plan fromIndex = warmPlan(db, including);

      assertThat(throughHeap).usesIndex("key_only").hasBuffers(43);
      assertThat(fromIndex).usesIndexOnlyScan("with_amount").hasNoHeapFetches().hasBuffers(4);
      assertSize(db, "key_only", 1_734, 14.2);
      assertSize(db, "with_amount", 5_494, 45.0);
    }

    @Test
    @DisplayName("The time of a sum with an included column, against a plain index")
    @Answer(
        "The sum is {INCLUDE against plain: speed-up} as fast with the included column as"
            + " with the plain index. That ratio is reported, and only the two plans are asserted.")
    @Published(fact = "plain: median", value = "0.073")
    @Published(fact = "INCLUDE: median", value = "0.038")
    @Timed
    void time(PgSession db) {
      Timing timing = Timing.of(db, including, plain);

      Story.note(
          "The published times are the executor's alone; ours include planning and the round trip.");
      assertThat(timing.plan("plain")).usesIndex("key_only");
      assertThat(timing.plan("INCLUDE")).usesIndexOnlyScan("with_amount");
      timing.report("INCLUDE", "plain");
    }
  }

  @Nested
  @Order(4)
  @Claim(
      "A B-tree stores a repeated key once, with a list of its rows. That makes an index on a column of"
          + " repeats a third of the size, whether it has two values or 50,000. Unique keys gain nothing.")
  class Deduplication {
    @Test
    @DisplayName(
        "Without deduplication, repeated keys take as much room in a B-tree as unique ones")
    @Answer(
        "The index on the status has {status_on: pages} with deduplication, against"
            + " {status_off: pages} without it. An index on unique keys has {orders_pkey: pages}.")
    @Published(fact = "status_on: size", value = "13.9")
    @Published(fact = "status_off: size", value = "45.0")
    @Published(fact = "customer_on: size", value = "14.2")
    @Published(fact = "customer_off: size", value = "45.0")
    @Published(fact = "orders_pkey: size", value = "44.9")
    void size(PgSession db) {
      db.execute("CREATE INDEX status_on ON orders (status)");
      db.execute("CREATE INDEX status_off ON orders (status) WITH (deduplicate_items = off)");
      db.execute("CREATE INDEX customer_on ON orders (customer_id)");
      db.execute(
          "CREATE INDEX customer_off ON orders (customer_id) WITH (deduplicate_items = off)");
      db.execute("CREATE UNIQUE INDEX id_off ON orders (id) WITH (deduplicate_items = off)");

      assertSize(db, "status_on", 1_695, 13.9);
      assertSize(db, "status_off", 5_494, 45.0);
      assertSize(db, "customer_on", 1_734, 14.2);
      assertSize(db, "customer_off", 5_494, 45.0);
      assertSize(db, "orders_pkey", 5_487, 44.9);
      assertSize(db, "id_off", 5_487, 44.9);
    }
  }

  @Nested
  @Order(5)
  @Claim(
      "An index does not know which rows are visible. So a plan that says Index Only Scan still asks the"
          + " heap about every row, until VACUUM has marked the row's page all-visible.")
  class IndexOnlyScan {
    // With workers, the buffers vary from run to run.
    final Sql range =
        Sql.of("SELECT count(*) FROM orders WHERE id BETWEEN ? AND ?", 1_000_000, 1_200_000)
            .with("max_parallel_workers_per_gather", "0");

    @Test
    @Order(1) // The other test vacuums too.
    @DisplayName(
        "The same Index Only Scan makes a heap fetch for every row before VACUUM, and none after")
    @Answer(
        "The scan makes {before VACUUM: heap fetches} heap fetches before VACUUM, against"
            + " {after VACUUM: heap fetches} heap fetches after it. That is"
            + " {before VACUUM: buffers} against {after VACUUM: buffers}.")
    @Published(fact = "before VACUUM: heap fetches", value = "200001")
    @Published(fact = "before VACUUM: buffers", value = "1917")
    @Published(fact = "after VACUUM: heap fetches", value = "0")
    @Published(fact = "after VACUUM: buffers", value = "553")
    void counters(PgSession db, PostgresServer server) {
      db.rows(range);
      VisibilityMap.requireEmpty(db, server, "orders");
      Plan before = db.explainAnalyze(range.named("before VACUUM"));
      db.vacuum("orders");
      Plan after = db.explainAnalyze(range.named("after VACUUM"));

      Story.note(
          "The published 1,917 buffers do not reproduce: at 81 rows a page, these rows alone"
              + " lie on 2,470 pages. The source does not give its query, which may be why its 553"
              + " buffers after VACUUM differ from ours too.");
      // 549 index pages, and then either every heap page or one page of the visibility map.
      assertThat(before)
          .usesIndexOnlyScan("orders_pkey")
          .hasHeapFetches(200_001)
          .hasBuffers(549 + 2_470);
      assertThat(after).usesIndexOnlyScan("orders_pkey").hasNoHeapFetches().hasBuffers(549 + 1);
    }

    @Test
    @DisplayName("The time of an Index Only Scan after VACUUM, against before")
    @Answer(
        "The scan is {after VACUUM against before VACUUM: speed-up} as fast after VACUUM as"
            + " before it. That ratio is reported, and only the heap fetches before VACUUM are"
            + " asserted.")
    @Published(fact = "before VACUUM: median", value = "7.1")
    @Published(fact = "after VACUUM: median", value = "4.4")
    @Timed
    void time(PgSession db, PostgresServer server) throws Exception {
      Action unmark = () -> VisibilityMap.clear(db, server, "orders");
      Timing timing =
          Timing.of(
              Variant.of(db, range.named("after VACUUM")).after(() -> db.vacuum("orders")),
              Variant.of(db, range.named("before VACUUM")).after(unmark));

      unmark.run();
      assertThat(db.explainAnalyze(range.named("after the reset"))).hasHeapFetches(200_001);
      timing.report("after VACUUM", "before VACUUM");
    }
  }
}
