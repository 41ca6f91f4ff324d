package io.github.planfacts.stories;

import static io.github.planfacts.assertions.PlanAssertions.assertSoftly;
import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.Integers.indexOnly;
import static io.github.planfacts.stories.MailsQueries.COUNTED;
import static io.github.planfacts.stories.MailsQueries.PUBLISHED;
import static io.github.planfacts.stories.MailsQueries.assertSaves;
import static io.github.planfacts.stories.MailsQueries.keepTableAndClose;
import static io.github.planfacts.stories.MailsQueries.percentSaved;
import static io.github.planfacts.stories.MailsQueries.withoutAndWithThePatch;
import static io.github.planfacts.stories.OurPatches.PREFETCH;
import static io.github.planfacts.stories.OurPatches.TABLES;
import static io.github.planfacts.stories.cold.Keys.SIZE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.measure.CacheMatrix;
import io.github.planfacts.measure.Comparison;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.stories.cold.Keys;
import io.github.planfacts.stories.cold.Scans;
import io.github.planfacts.stories.cold.SeededServer;
import io.github.planfacts.stories.cold.Talk;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * Two patches of our own against PostgreSQL 18.6 without them, each compiled from source. {@code
 * ./mvnw verify -Ppatches} runs this, and ends with the tables for a mail.
 */
@PlanTest
@DisplayName("Our demonstration patches")
@Needs(gigabytes = 5)
class PatchesIT {
  @BeforeEach
  void sayWhosePatchItIs() {
    Story.note(OurPatches.NOT_THEIRS);
  }

  @AfterAll
  static void printTables() {
    OurPatches.printTables();
  }

  @Nested
  @Order(1)
  @PlanTest(source = Talk.SOURCE)
  @Claim(
      "With prefetching, a plain Index Scan that meets cold pages reads ahead in its index, and hands the table's pages to a read stream. Cold scans in random order and backwards gain; forward and cached ones lose little or nothing.")
  class IndexPrefetchPatch {
    static final String RANGE = "SELECT * FROM %s WHERE a BETWEEN %s AND %s ORDER BY a %s";
    static final Sql RANDOMIZED =
        range("t_randomized", "OFFSET " + SIZE.rows()).named("randomized");
    static final Sql BACKWARD = range("t", "DESC OFFSET " + SIZE.rows()).named("backward");
    static final Sql FORWARD = range("t", "OFFSET " + SIZE.rows()).named("forward");
    @AutoClose static SeededServer patched;
    @AutoClose static SeededServer master;

    static Sql range(String table, String ending) {
      return Scans.coldAndPlain(table, RANGE.formatted(table, SIZE.low(), SIZE.high(), ending))
          .with("effective_io_concurrency", "100")
          .with("max_parallel_workers_per_gather", "0");
    }

    @BeforeAll
    static void startBuilds() {
      patched =
          SeededServer.start(
              Keys.withBuffers(OurPatches.master().patched(OurPatches.INDEX_PREFETCH).server()),
              new Keys());
      master = SeededServer.start(Keys.withBuffers(OurPatches.master().server()), new Keys());
      Keys.createOrdered(patched.db());
      Keys.createOrdered(master.db());
    }

    @Test
    @Order(1)
    @DisplayName("With our prefetching patch, cold scans give the same rows in the same order")
    @Answer(
        "Each of the three scans gives the same {rows of each scan} in the same order with"
            + " the patch as without it.")
    void rows() {
      for (Sql scan : List.of(range("t_randomized", ""), range("t", "DESC"), range("t", ""))) {
        List<List<Object>> rows = patched.db().rows(scan);

        assertThatFigure("rows of each scan", rows.size(), "rows").isEqualTo(SIZE.rows());
        assertThat(rows.equals(master.db().rows(scan))).as("The same rows for %s", scan).isTrue();
      }
    }

    @Test
    @Order(2)
    @DisplayName("With our prefetching patch, a cold scan gets the same blocks in fewer reads")
    @Answer(
        "In random order, each read gets {randomized, on: blocks a read} with the patch,"
            + " against {randomized, master: blocks a read} without it. Backwards it gets"
            + " {backward, on: blocks a read} with the patch, and forwards"
            + " {forward, on: blocks a read}.")
    @Published(fact = "randomized, on: blocks a read", value = "2.38")
    void counters() {
      for (Sql scan : List.of(RANDOMIZED, BACKWARD, FORWARD)) {
        String name = scan.name();
        Plan before = master.db().explainAnalyze(scan.named(name + ", master"));
        Plan after = patched.db().explainAnalyze(scan.named(name + ", on"));

        assertThat(after).usesIndexScan(Scans.scan(before).index().orElseThrow());
        assertThatFigure(name + ", on: blocks read", Scans.blocksRead(after), "blocks")
            .isEqualTo(Scans.blocksRead(before));
        assertThatFigure(
                name + ", master: blocks a read", Scans.blocksARead(master.db(), scan), "blocks")
            .isEqualTo(1);
        // A key's rows lie on two or three pages, and in order a read takes up to sixteen.
        assertThatFigure(
                name + ", on: blocks a read", Scans.blocksARead(patched.db(), scan), "blocks")
            .isAtLeast(scan.equals(RANDOMIZED) ? 2 : 8);
        assertThatFigure(
                name + ", off: blocks a read",
                Scans.blocksARead(patched.db(), PREFETCH.off(scan)),
                "blocks")
            .isEqualTo(1);
      }
      Story.note(
          "The talk also counts distances and waits, with EXPLAIN (IO). PostgreSQL 18 lacks"
              + " that option, so this test counts the reads in pg_stat_io.");
    }

    @Test
    @Order(3)
    @DisplayName(
        "With our prefetching patch, a cached scan and a cold one that ends early touch no more buffers")
    @Answer(
        "The cached scan takes {cached: buffers} with the patch, against"
            + " {cached, master: buffers} without it. The cold scan that ends early takes"
            + " {ten rows: buffers}, against {ten rows, master: buffers}.")
    void noPrice() {
      for (Sql scan :
          List.of(
              RANDOMIZED.evicting("t_randomized", Eviction.OFF).named("cached"),
              range("t_randomized", "LIMIT 10").named("ten rows"))) {
        master.db().rows(scan); // Warms the catalogs.
        patched.db().rows(scan);
        Plan before = master.db().explainAnalyze(scan.named(scan.name() + ", master"));

        assertThat(patched.db().explainAnalyze(scan)).hasBuffers(before.buffers().orElseThrow());
      }
    }

    @Test
    @Order(4)
    @DisplayName(
        "Our prefetching patch speeds up cold scans in random order and backwards, and slows forward and cached ones by a quarter at most")
    @Answer(
        "With the patch, a cold scan is"
            + " {randomized, evict os, on against randomized, evict os, master: speed-up} as fast"
            + " as without it in random order,"
            + " {backward, evict os, on against backward, evict os, master: speed-up} backwards and"
            + " {forward, evict os, on against forward, evict os, master: speed-up} forwards. A"
            + " cached one is"
            + " {randomized, evict off, on against randomized, evict off, master: speed-up} as"
            + " fast.")
    @Published(
        fact = "randomized, evict os, on against randomized, evict os, master: speed-up",
        value = "32.9")
    @Published(
        fact = "backward, evict os, on against backward, evict os, master: speed-up",
        value = "28.5")
    @Published(
        fact = "forward, evict os, on against forward, evict os, master: speed-up",
        value = "2.6")
    @Timed
    void time() {
      Talk.timesDependOnTheDisk();
      Timing shuffled =
          CacheMatrix.of("t_randomized", PREFETCH)
              .measure("", master.db(), patched.db(), RANDOMIZED);
      Timing ordered =
          CacheMatrix.of("t", PREFETCH).measure("", master.db(), patched.db(), BACKWARD, FORWARD);
      Comparison randomized =
          shuffled.faster("randomized, evict os, on", "randomized, evict os, master");
      Comparison backward = ordered.faster("backward, evict os, on", "backward, evict os, master");
      Comparison forward =
          ordered.noSlower("forward, evict os, on", "forward, evict os, master", 1.25);
      Comparison cached =
          shuffled.noSlower("randomized, evict off, on", "randomized, evict off, master", 1.25);

      TABLES.add(
          String.format(
              Locale.ROOT,
              """
          cold speed-up  our patch  published
          randomized     %8.1fx      32.9x
          backward       %8.1fx      28.5x
          forward        %8.1fx       2.6x
          """,
              randomized.speedUp(),
              backward.speedUp(),
              forward.speedUp()));
      assertSoftly(
          () ->
              Stream.of(randomized, backward, forward, cached)
                  .forEach(claim -> assertThat(claim).holds()));
    }

    @Test
    @Order(5)
    @DisplayName(
        "A cold join that works hard on each row gains less from our prefetching patch than the scan alone")
    @Answer(
        "The scan alone is {scan, on against scan, off: speed-up} as fast with prefetching as"
            + " without it. The join takes {join, on: median} with it, against {join, off: median}"
            + " without it.")
    @Timed
    void join() {
      Sql join =
          Scans.cold(Scans.JOIN)
              .with("effective_io_concurrency", "100")
              .with("max_parallel_workers_per_gather", "0")
              .with("jit", "off");
      Timing alone =
          Timing.of(
              patched.db(),
              PREFETCH.on(RANDOMIZED).named("scan, on"),
              PREFETCH.off(RANDOMIZED).named("scan, off"));
      Timing joined =
          Timing.of(
              patched.db(),
              PREFETCH.on(join).named("join, on"),
              PREFETCH.off(join).named("join, off"));
      Comparison scan = alone.faster("scan, on", "scan, off");

      assertThat(scan).holds();
      assertThat(joined.noSlower("join, off", "join, on", scan.speedUp())).holds();
    }
  }

  @Nested
  @Order(2)
  @PlanTest(source = Integers.SOURCE)
  @Claim(
      "A scan knows from its start whether it filters and whether it projects. A function for each case spares every row those tests and an indirect call.")
  class SpecializedIndexOnlyScan {
    static BuildComparison builds;

    @BeforeAll
    static void startBuilds() {
      builds = withoutAndWithThePatch(OurPatches.master());
    }

    @AfterAll
    static void stopBuilds() {
      keepTableAndClose(builds);
    }

    @Test
    @Order(1)
    @DisplayName(
        "Our patch of index-only scans gives the same results and plans in at least 3% fewer instructions")
    @Answer(
        "The patch saves {count: instructions saved} of the instructions of the count,"
            + " {filter: instructions saved} of the filter's and {projection: instructions saved}"
            + " of the projection's.")
    @Published(fact = "count: instructions saved", value = "5.2")
    @Published(fact = "filter: instructions saved", value = "4.8")
    @Published(fact = "projection: instructions saved", value = "6.3")
    void instructions() {
      for (Sql sql : MailsQueries.upTo(COUNTED, "")) {
        assertSaves(3, builds.compare(sql));
      }
    }

    @Test
    @Order(2)
    @DisplayName(
        "With our patch of index-only scans, a projection gives the same rows, with a filter and without")
    @Answer(
        "The rows are the same on both builds: {projection, shown, candidate: rows} without a"
            + " filter, and {both, shown, candidate: rows} with one.")
    void rows() {
      String projected = "SELECT id + 1 FROM t WHERE id BETWEEN 1 AND %s";

      assertThat(builds.compare(indexOnly(projected, 10_000).named("projection, shown")))
          .hasSameResult();
      assertThat(
              builds.compare(
                  indexOnly(projected + " AND id %% 3 = 0", 10_000).named("both, shown")))
          .hasSameResult();
    }

    @Test
    @Order(2)
    @DisplayName("Our patch of index-only scans saves a plain Index Scan nothing")
    @Answer(
        "The patch saves {control: instructions saved} of the instructions of a plain Index Scan.")
    void control() {
      QueryComparison plain = builds.compare(MailsQueries.control(COUNTED));

      assertThat(plain.candidatePlan()).usesIndexScan("t_pkey");
      assertThatFigure("control: instructions saved", percentSaved(plain), "%")
          .isBetween(-0.1, 0.1);
    }

    @Test
    @Order(3)
    @DisplayName("Our patch of index-only scans makes them at most a quarter slower")
    @Timed
    void latency() {
      for (Sql sql : MailsQueries.upTo(PUBLISHED, ", timed")) {
        assertThat(builds.compare(sql)).isNoSlowerThanBy(25);
      }
    }
  }
}
