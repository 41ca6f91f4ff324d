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
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Toggle;
import io.github.planfacts.plan.Plan;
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
import org.opentest4j.TestAbortedException;

/**
 * Who reads ahead of a scan, and what that saves. Every sample's cache state is proved, and the
 * proofs are attached. Run one story with {@code ./mvnw verify -DskipUnitTests
 * -Dit.test='ReadAheadIT$ScanDirection'}.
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
@DisplayName("Cold caches: reading ahead")
@Tag(Talk.TAG)
@Needs(gigabytes = 2)
class ReadAheadIT {
  static final String IN_ORDER =
      "SELECT * FROM t WHERE a BETWEEN %s AND %s ORDER BY a %s OFFSET %s";
  static final Sql FORWARD =
      Scans.coldAndPlain("t", IN_ORDER.formatted(SIZE.low(), SIZE.high(), "ASC", SIZE.rows()))
          .named("forward");
  static final Sql BACKWARD =
      Scans.coldAndPlain("t", IN_ORDER.formatted(SIZE.low(), SIZE.high(), "DESC", SIZE.rows()))
          .named("backward");
  static final Sql RANDOMIZED = Scans.cold(Scans.plain(RANGE)).named("randomized");

  @BeforeAll
  static void needsEviction(PostgresServer server) {
    server.require(Capability.EVICTION);
  }

  @Nested
  @Order(1)
  @Claim(
      "A plain Index Scan never reads ahead, but the kernel does when it sees a file read forwards."
          + " So a cold scan in storage order is quick, and the same pages backwards, or in random"
          + " order, cost a wait each.")
  class ScanDirection {
    @BeforeAll
    static void createOrderedTable(PgSession db) {
      Keys.createOrdered(db);
    }

    @Test
    @DisplayName("An Index Scan reads as many blocks backwards as forwards")
    @Answer(
        "The scan reads {forward: blocks read} forwards, and {backward: blocks read} backwards.")
    void counters(PgSession db) {
      Plan forward = db.explainAnalyze(unpatched(db, FORWARD));
      Plan backward = db.explainAnalyze(unpatched(db, BACKWARD));
      Plan randomized = db.explainAnalyze(unpatched(db, RANDOMIZED));
      double blocks = Scans.blocksRead(forward);
      long fullPages = SIZE.rows() / 21;

      assertThat(forward).usesIndexScan(Keys.indexOf(Keys.ORDERED));
      assertThat(backward).usesIndexScan(Keys.indexOf(Keys.ORDERED));
      assertThat(Scans.scan(backward).text("Scan Direction")).contains("Backward");
      assertThatFigure("forward: blocks read", blocks, "blocks")
          .isBetween(fullPages, fullPages + 2);
      assertThatFigure("backward: blocks read", Scans.blocksRead(backward), "blocks")
          .isEqualTo(blocks);
      assertThatFigure("randomized: blocks read", Scans.blocksRead(randomized), "blocks")
          .isEqualTo(SIZE.blocks());
    }

    @Test
    @DisplayName("A cold Index Scan is faster forwards than backwards or in random order")
    @Answer(
        "The forward scan is {forward against backward: speed-up} as fast as the backward"
            + " one, and {forward against randomized: speed-up} as fast as the one in random order.")
    @Published(fact = "forward against backward: speed-up", value = "21.6")
    @Published(fact = "forward against randomized: speed-up", value = "27.4")
    @Timed
    void time(PgSession db) {
      Timing timing =
          Timing.of(db, unpatched(db, FORWARD), unpatched(db, BACKWARD), unpatched(db, RANDOMIZED));
      Timing control = Timing.of(db, fromPageCache(db, FORWARD), fromPageCache(db, BACKWARD));

      timesDependOnTheDisk();
      control.report("forward, page cache", "backward, page cache");
      assertThat(timing.faster("forward", "backward")).holds();
      assertThat(timing.faster("forward", "randomized")).holds();
    }

    private static Sql fromPageCache(PgSession db, Sql sql) {
      return unpatched(db, sql)
          .evicting(Keys.ORDERED, Eviction.PG)
          .named(sql.name() + ", page cache");
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "A plain Index Scan issues one read for each block. A bitmap scan takes its blocks in file"
          + " order, so it can fetch neighbours with one read, up to io_combine_limit.")
  class CombinedReads {
    final Sql bitmap = Scans.cold(Scans.bitmap(RANGE)).named("bitmap");
    final Sql uncombined = bitmap.with("io_combine_limit", "1").named("bitmap, uncombined");

    @Test
    @DisplayName(
        "By pg_stat_io, a plain Index Scan gets one block with each read, and a bitmap scan nearly three")
    @Answer(
        "Each read gets {plain: blocks a read} for the plain scan, against"
            + " {bitmap: blocks a read} for the bitmap scan.")
    @Published(fact = "bitmap: blocks a read", value = "2.77")
    void statistics(PgSession db, PostgresServer server) {
      server.require(Capability.ASYNCHRONOUS_IO);
      Sql plain = unpatched(db, Scans.cold(Scans.plain(RANGE))).named("plain");

      assertThat(db.explainAnalyze(plain)).usesIndexScan(INDEX); // Also warms the catalogs.
      assertThat(db.explainAnalyze(bitmap)).usesBitmapScan(INDEX);
      assertThatFigure("plain: blocks a read", Scans.blocksARead(db, plain), "blocks").isEqualTo(1);
      assertThatFigure("bitmap: blocks a read", Scans.blocksARead(db, bitmap), "blocks")
          .isEqualTo(2.8);
      assertThatFigure(
              "bitmap, uncombined: blocks a read", Scans.blocksARead(db, uncombined), "blocks")
          .isEqualTo(1);
    }

    @Test
    @DisplayName("EXPLAIN (IO) counts a bitmap scan's reads exactly")
    @Answer(
        "EXPLAIN (IO) counts {bitmap: reads} when neighbouring blocks are combined, against"
            + " {bitmap, uncombined: reads} when they are not.")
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

  @Nested
  @Order(3)
  @Claim(
      "A bitmap scan that meets cold pages looks further and further ahead, up to what"
          + " effective_io_concurrency allows, and so seldom has to wait. On cached pages it does not"
          + " look ahead at all. This is a bitmap scan under a released setting, not index prefetching.")
  class BitmapPrefetch {
    static final Toggle CONCURRENCY = Toggle.of("effective_io_concurrency", "0", "16");
    final Sql bitmap = Scans.bitmap(RANGE).named("bitmap");

    @Test
    @DisplayName("A bitmap scan looks further ahead when it is cold than when it is cached")
    @Answer(
        "The bitmap scan's prefetch distance reaches {cold: greatest distance} when it is"
            + " cold, against {cached: greatest distance} when it is cached. A plain Index Scan has"
            + " no such distance.")
    @Published(fact = "cached: greatest distance", value = "1")
    @Published(fact = "cold: average distance", value = "269.39")
    @Published(fact = "cold: greatest distance", value = "317")
    @Published(fact = "cold: waits", value = "11")
    void distance(PgSession db, PostgresServer server) {
      server.require(Capability.EXPLAIN_IO);
      countsDependOnSize();
      Plan cached =
          db.explainAnalyze(bitmap.evicting(Keys.RANDOMIZED, Eviction.OFF).named("cached"));
      Plan cold = db.explainAnalyze(Scans.cold(bitmap).named("cold"));
      Plan plain = db.explainAnalyze(unpatched(db, Scans.cold(Scans.plain(RANGE))).named("plain"));

      Story.report(
          "cold: average distance", Scans.counter(cold, "Average Prefetch Distance"), "blocks");
      assertThatFigure(
              "cached: greatest distance", Scans.counter(cached, "Max Prefetch Distance"), "blocks")
          .isEqualTo(1);
      assertThatFigure(
              "cold: greatest distance", Scans.counter(cold, "Max Prefetch Distance"), "blocks")
          .isAtLeast(2);
      // Combining reads alone makes the distance grow; only prefetching spares the waits.
      assertThatFigure("cold: waits", Scans.counter(cold, "I/O Waits"), "waits")
          .isAtMost(Scans.counter(cold, "I/O Count") - 1);
      assertThat(plain).usesIndexScan(INDEX);
      assertThat(Scans.scan(plain).number("Max Prefetch Distance"))
          .as("A plain scan's distance")
          .isEmpty();
    }

    @Test
    @DisplayName("With effective_io_concurrency at 16, not 0, a cold bitmap scan waits less often")
    @Answer(
        "The scan has {bitmap, on: waits} with prefetching, against {bitmap, off: waits}"
            + " without it.")
    void waits(PgSession db, PostgresServer server) {
      server.require(Capability.EXPLAIN_IO);

      new PrefetchSwitch(db, CONCURRENCY).assertLooksAheadAndWaitsLess(Scans.cold(bitmap));
    }

    @Test
    @DisplayName("With effective_io_concurrency at 16, not 0, a cold bitmap scan is faster")
    @Answer(
        "The cold scan is {bitmap, evict os, on against bitmap, evict os, off: speed-up} as"
            + " fast with prefetching as without it.")
    @Timed
    void time(PgSession db) {
      timesDependOnTheDisk();

      new PrefetchSwitch(db, CONCURRENCY).assertFasterWhenCold(Keys.RANDOMIZED, bitmap);
    }
  }

  @Nested
  @Order(4)
  @Claim(
      "One key's rows lie on two or three pages, and the scan must wait for the first in"
          + " any case. So prefetching has next to no wait to save.")
  class PointLookup {
    final Sql lookup =
        Scans.cold(
            Scans.withWarmIndex(
                "t_randomized", "SELECT * FROM t_randomized WHERE a = " + SIZE.low()));
    final Sql off = BitmapPrefetch.CONCURRENCY.off(lookup).named("no prefetching");
    final Sql on = BitmapPrefetch.CONCURRENCY.on(lookup).named("prefetching");

    @Test
    @DisplayName("With prefetching or without, a cold lookup of one key makes the same few reads")
    @Answer(
        "The lookup makes {prefetching: reads} for its {blocks read}, with prefetching and"
            + " without it.")
    void counters(PgSession db, PostgresServer server) {
      server.require(Capability.EXPLAIN_IO);
      db.rows(off); // Warms the catalogs.
      Plan without = db.explainAnalyze(off);
      Plan with = db.explainAnalyze(on);

      assertThat(with).usesBitmapScan(INDEX).hasRows(32);
      assertThatFigure("blocks read", Scans.blocksRead(with), "blocks").isBetween(2, 3);
      assertThatFigure("no prefetching: waits", Scans.counter(without, "I/O Waits"), "waits")
          .isBetween(1, 2);
      assertThatFigure("prefetching: reads", Scans.counter(with, "I/O Count"), "reads")
          .isEqualTo(Scans.counter(without, "I/O Count"));
    }

    @Test
    @DisplayName("Without prefetching, a cold lookup of one key takes at most half as long again")
    @Answer(
        "Without prefetching the lookup is {no prefetching against prefetching: speed-up} as"
            + " fast as with it.")
    @Timed
    void time(PgSession db) {
      Timing timing = Timing.of(db, off, on);

      assertThat(timing.plan("prefetching")).usesBitmapScan(INDEX);
      assertThat(timing.noSlower("no prefetching", "prefetching", 1.5)).holds();
    }
  }

  @Nested
  @Order(5)
  @Claim(
      "With the index prefetching patch, a plain Index Scan reads ahead in its index and prefetches"
          + " the table's pages, in whatever order they come.")
  class IndexPrefetchPatch {
    static final String ARCHIVE = "target/postgresql-18.6.tar.bz2";
    static final String FETCH_SOURCE =
        "curl -f --create-dirs -o "
            + ARCHIVE
            + " https://ftp.postgresql.org/pub/source/v18.6/postgresql-18.6.tar.bz2";
    static final String WITH_OUR_PATCH =
        "planfacts.server=source:"
            + ARCHIVE
            + "+src/test/resources/patches/planfacts-demo-index-prefetch.patch";

    private static PrefetchSwitch patch(PgSession db) {
      return PrefetchSwitch.onServerOf(db)
          .map(toggle -> new PrefetchSwitch(db, toggle))
          .orElseThrow(
              () ->
                  new TestAbortedException(
                      "This server lacks the index prefetching patch, which adds the setting"
                          + " enable_indexscan_prefetch or debug_disable_indexscan_prefetch."));
    }

    @Test
    @DisplayName(
        "With the index prefetching patch, a plain Index Scan looks ahead and does not wait for every block")
    @Answer(
        "With prefetching on, the scan looks up to {randomized, on: greatest distance} ahead,"
            + " and has {randomized, on: waits} for the {randomized, on: blocks read} that it"
            + " reads.")
    @Published(fact = "randomized, on: average distance", value = "247.70")
    @Published(fact = "randomized, on: greatest distance", value = "268")
    @Published(fact = "randomized, on: waits", value = "554")
    @Needs(
        gigabytes = 2,
        settings = "planfacts.server=source:postgres+prefetch.patch",
        remark =
            "Our own patch is for 18, which lacks EXPLAIN (IO). So put the source of 19 in the folder postgres, and its authors' patch in prefetch.patch.")
    void waits(PgSession db, PostgresServer server) {
      PrefetchSwitch patch = patch(db);
      server.require(Capability.EXPLAIN_IO);
      countsDependOnSize();

      patch.assertLooksAheadAndWaitsLess(RANDOMIZED);
    }

    @Test
    @DisplayName("With the index prefetching patch, a cold Index Scan in random order is faster")
    @Answer(
        "The cold scan is"
            + " {randomized, evict os, on against randomized, evict os, off: speed-up} as fast with"
            + " prefetching on as with it off.")
    @Published(
        fact = "randomized, evict os, on against randomized, evict os, off: speed-up",
        value = "32.9")
    @Timed
    @Needs(
        gigabytes = 2,
        first = FETCH_SOURCE,
        settings = WITH_OUR_PATCH,
        remark = "The command compiles 18.6 with our demonstration patch.")
    void randomized(PgSession db) {
      PrefetchSwitch patch = patch(db);
      timesDependOnTheDisk();

      patch.assertFasterWhenCold(Keys.RANDOMIZED, RANDOMIZED);
    }

    @Test
    @DisplayName(
        "With the index prefetching patch, a cold Index Scan in storage order is faster, backwards and forwards")
    @Answer(
        "With prefetching on, the cold scan is"
            + " {backward, evict os, on against backward, evict os, off: speed-up} as fast"
            + " backwards as with it off, and"
            + " {forward, evict os, on against forward, evict os, off: speed-up} as fast forwards.")
    @Published(
        fact = "backward, evict os, on against backward, evict os, off: speed-up",
        value = "28.5")
    @Published(
        fact = "forward, evict os, on against forward, evict os, off: speed-up",
        value = "2.6")
    @Timed
    @Needs(
        gigabytes = 2,
        first = FETCH_SOURCE,
        settings = WITH_OUR_PATCH,
        remark =
            "The command compiles 18.6 with our demonstration patch, which gains nothing"
                + " forwards. So that half of the claim does not hold with it.")
    void ordered(PgSession db) {
      PrefetchSwitch patch = patch(db);
      Keys.createOrdered(db);
      timesDependOnTheDisk();

      patch.assertFasterWhenCold(Keys.ORDERED, BACKWARD, FORWARD);
    }
  }
}
