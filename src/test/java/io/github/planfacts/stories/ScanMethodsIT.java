package io.github.planfacts.stories;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.Events.AMOUNT;
import static io.github.planfacts.stories.Events.BUCKET;
import static io.github.planfacts.stories.Events.EVENTS;
import static io.github.planfacts.stories.Events.ID;
import static io.github.planfacts.stories.Events.MIDDLE_USER;
import static io.github.planfacts.stories.Events.USER_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.DSL.selectCount;
import static org.jooq.impl.DSL.selectFrom;
import static org.jooq.impl.DSL.table;
import static org.jooq.impl.DSL.unquotedName;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.Settings;
import io.github.planfacts.jooq.JooqSql;
import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.Crossing;
import io.github.planfacts.measure.Sweep;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sourcefiles.ScanMethodFiles;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.stories.cold.SeededServer;
import java.util.List;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The three ways to reach a row, and when each wins. Run one story alone with {@code ./mvnw verify
 * -DskipUnitTests -Dit.test='ScanMethodsIT$Crossover'}.
 */
@PlanTest(
    dataset = Events.class,
    sharedDatabase = true, // In this order, since the first two stories need it never vacuumed.
    version = "16.14",
    source = "\"Postgres scan-methods benchmark harness\" (no author given), on PostgreSQL 16.14",
    settings = {
      "max_parallel_workers_per_gather=0",
      "max_parallel_maintenance_workers=0",
      "maintenance_work_mem=256MB",
      "jit=off",
      "work_mem=64MB",
      "track_io_timing=on"
    })
@ExtendWith(ScanMethodFiles.class)
@DisplayName("Scan methods")
@Tag("scan-methods")
@Needs(gigabytes = 3)
@Order(1)
class ScanMethodsIT {

  @BeforeEach
  void sayIfTheTableDiffers() {
    if (!Events.AS_PUBLISHED) {
      Story.anotherExperiment(Events.ROWS + " rows, so exact counts are not asserted");
    }
  }

  @Nested
  @Order(1)
  @Claim(
      "To find one user's five rows, a Seq Scan reads every page of the table. A B-tree reads three"
          + " pages of its own and one heap page a row.")
  class PointLookup {
    final Sql indexed =
        JooqSql.of(selectFrom(EVENTS).where(USER_ID.eq(MIDDLE_USER + 1))).named("b-tree");
    final Sql unindexed = indexed.withoutIndex("events_user").named("no index");

    @Test
    @DisplayName("An index finds the same rows as a Seq Scan, without reading the whole table")
    @Answer(
        "The lookup takes {no index: buffers} without the index, against {b-tree: buffers} with it.")
    @Published(fact = "heap", value = "41667")
    @Published(fact = "no index: buffers", value = "41667")
    @Published(fact = "no index: rows removed by filter", value = "4999995")
    @Published(fact = "b-tree: buffers", value = "8")
    @Published(fact = "b-tree: rows", value = "5")
    void counters(PgSession db) {
      List<List<Object>> scanned = db.rows(unindexed); // Also the warm-up.
      List<List<Object>> lookedUp = db.rows(indexed);
      Plan without = db.explainAnalyze(unindexed);
      Plan with = db.explainAnalyze(indexed);

      long pages = db.pages("events");
      assertThat(without)
          .usesSeqScanOn("events")
          .hasBuffers(pages)
          .hasRowsRemovedByFilter(Events.ROWS - scanned.size());
      assertThat(lookedUp).isNotEmpty().containsExactlyInAnyOrderElementsOf(scanned);
      if (Events.AS_PUBLISHED) {
        assertThatFigure("heap", pages, "pages").isEqualTo(41_667);
        assertThat(with).usesIndexScan("events_user").hasRows(5).hasBuffers(8);
      } else {
        assertThat(with).usesIndex("events_user").hasBuffersAtMost(pages / 5);
      }
    }

    @Test
    @DisplayName("A lookup of five rows is faster with an index than without")
    @Answer(
        "The lookup is {b-tree against no index: speed-up} as fast with the B-tree as without"
            + " an index.")
    @Published(fact = "b-tree against no index: speed-up", value = "530")
    @Published(fact = "no index: median", value = "134.03")
    @Published(fact = "b-tree: median", value = "0.22")
    @Timed
    void time(PgSession db) {
      Timing timing = Timing.of(db, indexed, unindexed);

      Story.note(
          "The source says 530x, though its own medians give 609x. Only a wide bound is asserted.");
      assertThat(timing.plan("no index")).usesSeqScanOn("events");
      assertThat(timing.plan("b-tree")).usesIndex("events_user");
      assertThat(timing.faster("b-tree", "no index", Events.AS_PUBLISHED ? 20 : 1)).holds();
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "An index that holds every column of a query gives an Index Only Scan, but that scan still"
          + " visits the heap for each row on a page that VACUUM has not marked all-visible.")
  class CoveringIndex {
    final long width = Settings.number("planfacts.rangeWidth", 1_000);
    final boolean asPublished = Events.AS_PUBLISHED && width == 1_000;
    // A bitmap scan has no heap fetches to show, and in another experiment a Seq Scan may win.
    final Sql range =
        JooqSql.of(select(ID).from(EVENTS).where(USER_ID.between(MIDDLE_USER, MIDDLE_USER + width)))
            .with("enable_bitmapscan", "off")
            .with("enable_seqscan", asPublished ? "on" : "off");
    final Sql plain = range.withoutIndex("events_cover").named("plain index");
    // With both indexes and nothing all-visible, the planner would keep the smaller one.
    final Sql covered = range.withoutIndex("events_user");

    @BeforeAll
    static void createIndex(PgSession db) {
      db.execute("CREATE INDEX events_cover ON events (user_id) INCLUDE (id)");
    }

    @BeforeEach
    void sayIfTheRangeDiffers() {
      if (width != 1_000) {
        Story.anotherExperiment("a range of " + width + " users");
      }
    }

    @Test
    @Order(1) // The other test vacuums too.
    @DisplayName("An index-only scan skips the heap only after VACUUM")
    @Answer(
        "The scan makes {before VACUUM: heap fetches} heap fetches before VACUUM, against"
            + " {after VACUUM: heap fetches} heap fetches after it. That is"
            + " {before VACUUM: buffers} against {after VACUUM: buffers}.")
    @Published(fact = "plain index: buffers", value = "5015")
    @Published(fact = "before VACUUM: heap fetches", value = "5005")
    @Published(fact = "before VACUUM: buffers", value = "5027")
    @Published(fact = "after VACUUM: heap fetches", value = "0")
    @Published(fact = "after VACUUM: buffers", value = "2024")
    @Published(fact = "table with key, covering and bucket indexes", value = "616")
    void counters(PgSession db, PostgresServer server) {
      List<List<Object>> ids = db.rows(plain); // Also the warm-up.
      Plan throughHeap = db.explainAnalyze(plain);
      db.rows(covered);
      VisibilityMap.requireEmpty(db, server, "events");
      Plan before = db.explainAnalyze(covered.named("before VACUUM"));
      db.vacuum("events");
      Plan after = db.explainAnalyze(covered.named("after VACUUM"));

      assertThat(throughHeap).usesIndexScan("events_user");
      assertThat(before).usesIndexOnlyScan("events_cover").hasHeapFetches(ids.size());
      assertThat(after).usesIndexOnlyScan("events_cover").hasNoHeapFetches();
      assertThat(db.rows(covered)).isNotEmpty().isEqualTo(ids);
      if (asPublished) {
        assertThat(throughHeap).hasRows(5_005).hasBuffers(5_015);
        assertThat(before).hasBuffers(5_027);
        assertThat(after).hasBuffers(2_024);
        Story.note(
            "After VACUUM, 2,002 of the 2,024 buffers come from the visibility map: it has two"
                + " pages, and the scan counts a buffer each time that it goes from one to the other.");
        long bytes =
            db.number("SELECT pg_total_relation_size('events') - pg_table_size('events_user')");
        assertThatFigure(
                "table with key, covering and bucket indexes",
                Math.round(bytes / 1_048_576.0),
                "MB")
            .isEqualTo(616);
      }
    }

    @Test
    @DisplayName("The time of an index-only scan after VACUUM, against a plain Index Scan")
    @Answer(
        "The index-only scan is {after VACUUM against plain index: speed-up} as fast as the"
            + " plain Index Scan. That ratio is reported, and only the two plans are asserted.")
    @Published(fact = "plain index: median", value = "1.76")
    @Published(fact = "after VACUUM: median", value = "1.26")
    @Timed
    void time(PgSession db) {
      db.vacuum("events");
      Timing timing = Timing.of(db, covered.named("after VACUUM"), plain);

      assertThat(timing.plan("plain index")).usesIndexScan("events_user");
      assertThat(timing.plan("after VACUUM")).usesIndexOnlyScan("events_cover");
      timing.report("after VACUUM", "plain index");
    }
  }

  @Nested
  @Order(3)
  @Claim(
      "An Index Scan pays for every matching row, a Seq Scan for the whole table once. As"
          + " more rows match, the index falls behind. The planner itself takes a bitmap scan for"
          + " most shares of the table, and the Seq Scan for the largest.")
  class Crossover {
    static final String PLANNER = "planner";
    static final String INDEX = "forced index";
    static final String SEQ = "forced seq";
    static final List<Long> PUBLISHED = List.of(1L, 2L, 5L, 10L, 50L, 100L, 200L, 500L, 900L);
    static final List<Long> POINTS = Settings.numbers("planfacts.sweep", PUBLISHED);
    static final long FIRST = POINTS.get(0);
    static final long LAST = POINTS.get(POINTS.size() - 1);
    static Sweep sweep;

    @BeforeAll
    static void defineSweep(PgSession db) {
      db.vacuum("events");
      sweep = Sweep.over(db, "n", POINTS, Crossover::variants).withUnit("matching rows per 1,000");
    }

    /** Each n selects n rows in a thousand. */
    static List<Sql> variants(long n) {
      // The amount is in no index, so every plan has to visit the heap for it.
      Sql sum = JooqSql.of(select(DSL.sum(AMOUNT)).from(EVENTS).where(BUCKET.lt((int) n)));
      Sql noBitmap = sum.with("enable_bitmapscan", "off");
      return List.of(
          sum.named(PLANNER),
          noBitmap.with("enable_seqscan", "off").named(INDEX),
          noBitmap.with("enable_indexscan", "off").named(SEQ));
    }

    @BeforeEach
    void sayIfTheSweepDiffers() {
      if (!POINTS.equals(PUBLISHED)) {
        Story.anotherExperiment("the sweep " + POINTS);
      }
    }

    @Test
    @Order(1)
    @DisplayName(
        "The crossover by buffers: as more rows match, an Index Scan comes to need more than a Seq Scan")
    void buffers() {
      Crossing crossing = sweep.crossingByBuffers(INDEX, SEQ);

      assertForcedPlans();
      for (long n : POINTS) {
        for (String variant : List.of(PLANNER, INDEX)) {
          assertThatFigure("n=" + n + ", " + variant + ": sum", sum(variant, n), "")
              .isEqualTo(sum(SEQ, n));
        }
      }
      assumeTrue(
          FIRST <= 5 && LAST >= 10,
          "This needs a planfacts.sweep from 5 or less to 10 or more, such as the default one.");
      assertThat(crossing).exists();
      if (Events.AS_PUBLISHED) {
        // 5,000 rows a bucket, each on a page of its own, against 41,667 pages.
        assertThatFigure("first n with more buffers", crossing.firstLoss().orElseThrow(), "n")
            .isEqualTo(9);
      }
    }

    @Test
    @Order(2)
    @DisplayName("As more rows match, the planner goes from the index to a Seq Scan")
    @Answer(
        "For one row in a thousand the planner takes {n=1, planner: scan}, and for nine rows"
            + " in ten {n=900, planner: scan}.")
    @Published(fact = "n=1, planner: scan using events_bucket", value = "Bitmap Index Scan")
    @Published(fact = "n=500, planner: scan using events_bucket", value = "Bitmap Index Scan")
    @Published(fact = "n=900, planner: scan of events", value = "Seq Scan")
    void planner() {
      sweep.reportPlanSwitches(PLANNER);

      assumeTrue(
          FIRST <= 100 && LAST >= 900,
          "This needs a planfacts.sweep from 100 or less to 900 or more, such as the default one.");
      assertThat(sweep.plan(PLANNER, LAST)).usesSeqScanOn("events");
      if (Events.AS_PUBLISHED && POINTS.equals(PUBLISHED)) {
        POINTS.stream()
            .filter(n -> n <= 500)
            .forEach(n -> assertThat(sweep.plan(PLANNER, n)).usesBitmapScan("events_bucket"));
      } else {
        assertThat(sweep.plan(PLANNER, FIRST)).usesIndex("events_bucket");
      }
    }

    @Test
    @Order(3)
    @DisplayName(
        "The crossover by time: an Index Scan is faster for few rows, and a Seq Scan for many")
    @Published(fact = "forced index against forced seq, by time: last win", value = "100")
    @Published(fact = "forced index against forced seq, by time: first loss", value = "200")
    @Published(fact = "n=1, forced index: median", value = "1.09")
    @Published(fact = "n=1, forced seq: median", value = "149.2")
    @Published(fact = "n=900, forced index: median", value = "1528.6")
    @Published(fact = "n=900, forced seq: median", value = "265.1")
    @Timed
    void time() {
      Crossing crossing = sweep.crossingByTime(INDEX, SEQ);
      sweep.reportCrossingByTime(PLANNER, SEQ);
      sweep.reportLoss(PLANNER);

      Story.note(
          "The published crossover is that of a forced Index Scan, which the planner never"
              + " picks here. So the planner's own plan is also timed against the Seq Scan.");
      assertForcedPlans();
      assumeTrue(
          FIRST <= 10 && LAST >= 900,
          "This needs a planfacts.sweep from 10 or less to 900 or more, such as the default one.");
      assertThat(crossing).exists();
    }

    private long sum(String variant, long n) {
      return (Long) sweep.rows(variant, n).get(0).get(0);
    }

    private void assertForcedPlans() {
      for (long n : POINTS) {
        assertThat(sweep.plan(INDEX, n)).usesIndexScan("events_bucket");
        assertThat(sweep.plan(SEQ, n)).usesSeqScanOn("events");
      }
    }
  }

  @Nested
  @Order(4)
  @PlanTest(version = "19")
  @Claim(
      "Up to 18, only VACUUM marks a page all-visible, however often it is read. From 19 a plain"
          + " read does it too, so an index-only scan stops visiting the heap by itself.")
  class ReadsAndTheVisibilityMap {
    @Test
    @DisplayName(
        "From PostgreSQL 19 on, a plain read of a table ends an index-only scan's heap fetches")
    @Answer(
        "After a plain read, a lookup makes {before 19, after a read: heap fetches} heap"
            + " fetches before 19, against {from 19, after a read: heap fetches} heap fetches from"
            + " 19 on. In a table that was never read it still makes"
            + " {from 19, never read: heap fetches} heap fetches.")
    void counters(PgSession db, PostgresServer server) {
      // The run's own server stands for its side of 19, and an embedded one for the other.
      boolean from19 = server.has(Capability.READS_SET_VISIBILITY_MAP);
      try (SeededServer other =
          SeededServer.start(ServerSpec.embedded(from19 ? "18" : "19"), Dataset.empty())) {
        assertHeapFetchesAfterARead(from19 ? other.db() : db, "before 19", 1);
        assertHeapFetchesAfterARead(from19 ? db : other.db(), "from 19", 0);
      }
    }

    private void assertHeapFetchesAfterARead(PgSession db, String version, long expected) {
      for (String table : List.of("was_read", "never_read")) {
        db.execute(
            "CREATE TABLE " + table + " (id int PRIMARY KEY) WITH (autovacuum_enabled = off)");
        db.execute("INSERT INTO " + table + " SELECT generate_series(1, 100000)");
      }

      db.rows(
          JooqSql.of(selectCount().from(unquotedName("was_read")))
              .with("enable_indexonlyscan", "off"));
      Plan control = db.explainAnalyze(oneId("never_read").named(version + ", never read"));
      Plan afterRead = db.explainAnalyze(oneId("was_read").named(version + ", after a read"));

      assertThat(control).usesIndexOnlyScan("never_read_pkey").hasHeapFetches(1);
      assertThat(afterRead).usesIndexOnlyScan("was_read_pkey").hasHeapFetches(expected);
    }

    private Sql oneId(String table) {
      return JooqSql.of(select(ID).from(unquotedName(table)).where(ID.eq(inline(500L))));
    }
  }
}
