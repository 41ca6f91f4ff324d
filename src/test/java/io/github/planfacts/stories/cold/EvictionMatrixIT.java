package io.github.planfacts.stories.cold;

import static io.github.planfacts.assertions.PlanAssertions.assertSoftly;
import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.CacheMatrix;
import io.github.planfacts.measure.Comparison;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Toggle;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The mail's matrix: a plain Index Scan of a whole table in three orders, in each cache state,
 * under each {@code io_method}, with twelve I/O workers and no checksums. Run one story with {@code
 * ./mvnw verify -DskipUnitTests -Dit.test='EvictionMatrixIT$SmallMatrix'}.
 */
@PlanTest(version = Talk.VERSION, source = Patterns.SOURCE)
@DisplayName("Cold caches: the eviction matrix")
@Tag(Patterns.TAG)
@Needs(gigabytes = 2)
class EvictionMatrixIT {
  @BeforeAll
  static void needsEviction(PostgresServer server) {
    server.require(Capability.EVICTION);
  }

  /** Every row in a column's order; the offset then discards them. */
  static Sql scan(String column) {
    return Patterns.plainScan("SELECT * FROM patterns ORDER BY " + column + " OFFSET 1000000")
        .named(column);
  }

  static Sql randomScan(String ioMethod, Eviction eviction) {
    return scan("random").evicting("patterns", eviction).named(ioMethod + ", evict " + eviction);
  }

  @Nested
  @Order(1)
  @Claim(
      "A 24 MB table is a poor test of I/O. It fits in shared buffers, and a page holds 32"
          + " rows, so even a cold scan in random order has to read a page only for the first of"
          + " its rows. That is about one access in thirty.")
  class SmallMatrix {
    static final String BYTES_BY_WORKER =
        """
        SELECT pid, substring(pg_read_file('/proc/' || pid || '/io') FROM 'read_bytes: ([0-9]+)')::bigint AS bytes
        FROM pg_stat_activity WHERE backend_type = 'io worker'
        """;
    @AutoClose static IoMethods servers;

    @BeforeAll
    static void startServers(PgSession db) {
      servers =
          IoMethods.start(
              IoMethods.asInTheMail(ServerSpec.fromSettings(Talk.VERSION), db)
                  .with("shared_buffers", "128MB"),
              new Patterns(100_000, 100));
    }

    @Test
    @DisplayName("In a cold scan of a small table, only about one access in thirty needs a read")
    @Answer(
        "In random order, a cold scan makes {accesses a read} for each block that it reads,"
            + " under every io_method of this server.")
    @Published(fact = "accesses a read", value = "30")
    void counters() {
      Set<Long> accessesARead = new TreeSet<>();

      for (String method : servers.names()) {
        PgSession db = servers.session(method);
        db.rows(scan("random")); // Warms the index and the catalogs.
        Plan warm = db.explainAnalyze(randomScan(method, Eviction.OFF));
        Plan cold = db.explainAnalyze(randomScan(method, Eviction.OS));

        assertThat(warm).usesIndexScan("patterns_random");
        assertThat(cold).usesIndexScan("patterns_random");
        assertThatFigure(method + ", evict os: blocks read", Scans.blocksRead(cold), "blocks")
            .isEqualTo(3_125);
        assertThatFigure(method + ", evict off: blocks read", Scans.blocksRead(warm), "blocks")
            .isEqualTo(0);
        accessesARead.add(
            Math.round((double) cold.buffers().orElseThrow() / Scans.blocksRead(cold)));
      }

      assertThat(accessesARead).as("Accesses a read, by io_method").hasSize(1);
      assertThatFigure("accesses a read", Collections.max(accessesARead), "accesses").isEqualTo(32);
    }

    private static long workersThatRead(PgSession db, Sql sql) {
      db.execute("CREATE TEMPORARY TABLE earlier AS " + BYTES_BY_WORKER);
      db.rows(sql.evicting("patterns", Eviction.OS));
      long readers =
          db.number(
              "SELECT count(*) FROM ("
                  + BYTES_BY_WORKER
                  + ") later JOIN earlier USING (pid) WHERE later.bytes > earlier.bytes");
      db.execute("DROP TABLE earlier");
      return readers;
    }

    @Test
    @DisplayName(
        "Only under io_method=worker do other processes read, and not for a plain Index Scan")
    @Answer(
        "Under io_method=worker, {worker, bitmap: workers that read} other processes read for"
            + " a bitmap scan, against {worker, plain: workers that read} for a plain Index Scan."
            + " Under sync, {sync, bitmap: workers that read} other processes read for the bitmap"
            + " scan.")
    void readers(PostgresServer server) {
      server.require(Capability.ASYNCHRONOUS_IO);
      Sql bitmap =
          Scans.bitmap(Sql.of("SELECT sum(id) FROM patterns WHERE sequential >= 0"))
              .with("max_parallel_workers_per_gather", "0")
              .with("io_combine_limit", "1");

      for (String method : servers.names()) {
        PgSession db = servers.session(method);
        boolean spreads = method.equals("worker");

        assertThat(db.explain(bitmap.named(method))).usesBitmapScan("patterns_sequential");
        assertThatFigure(
                method + ": I/O workers", db.rows(Sql.of(BYTES_BY_WORKER)).size(), "processes")
            .isEqualTo(spreads ? 12 : 0);
        assertThatFigure(
                method + ", bitmap: workers that read", workersThatRead(db, bitmap), "processes")
            .isBetween(spreads ? 2 : 0, spreads ? 12 : 0);
        assertThatFigure(
                method + ", plain: workers that read",
                workersThatRead(db, Talk.unpatched(db, scan("random"))),
                "processes")
            .isEqualTo(0);
      }
    }

    @Test
    @DisplayName(
        "The times of Index Scans of a small table, in each order, cache state and io_method")
    @Timed
    void matrix() {
      assertColdIsSlower(servers, servers.names());
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "A table of twenty times shared_buffers is never cached there. However often it has been"
          + " scanned, the next scan reads about as much as one after an eviction.")
  class LargeMatrix {
    @AutoClose static IoMethods servers;

    @BeforeAll
    static void startServers(PgSession db) {
      boolean full = Settings.isFullScale();
      servers =
          IoMethods.start(
              IoMethods.asInTheMail(ServerSpec.fromSettings(Talk.VERSION), db)
                  .with("shared_buffers", full ? "128MB" : "6554kB"),
              new Patterns(full ? 1_000_000 : 50_000, 10));
    }

    @Test
    @DisplayName(
        "A table twenty times the size of shared_buffers needs nearly as many reads warm as evicted")
    @Answer(
        "Left warm, the scan reads {worker, evict off: share of those} of the"
            + " {worker, evict pg: blocks read} that it reads after an eviction.")
    void counters() {
      if (!Settings.isFullScale()) {
        Story.anotherExperiment("a twentieth of the table and of shared_buffers");
      }

      for (String method : servers.names()) {
        PgSession db = servers.session(method);
        db.rows(scan("random")); // Warms the index and the catalogs.
        Plan warm = db.explainAnalyze(randomScan(method, Eviction.OFF));
        Plan evicted = db.explainAnalyze(randomScan(method, Eviction.PG));
        double share = Math.round(1000 * Scans.blocksRead(warm) / Scans.blocksRead(evicted)) / 10.0;

        assertThat(warm).usesIndexScan("patterns_random");
        assertThat(evicted).usesIndexScan("patterns_random");
        assertThatFigure(method + ", evict pg: blocks read", Scans.blocksRead(evicted), "blocks")
            .isAtLeast(db.pages("patterns"));
        assertThatFigure(method + ", evict off: share of those", share, "%").isAtLeast(95);
      }
    }

    @Test
    @DisplayName(
        "The times of Index Scans of a large table, in each order and cache state, under io_method=worker")
    @Timed
    @Needs(gigabytes = 14, settings = Needs.FULL_SCALE)
    void worker() {
      matrixUnder("worker");
    }

    @Test
    @DisplayName(
        "The times of Index Scans of a large table, in each order and cache state, under io_method=io_uring")
    @Timed
    @Needs(
        gigabytes = 21,
        settings = {Needs.FULL_SCALE, "planfacts.server=installation:/usr/lib/postgresql/18"},
        remark = "The command takes the Debian package postgresql-18, which has io_uring.")
    void ioUring() {
      matrixUnder("io_uring");
    }

    @Test
    @DisplayName(
        "The times of Index Scans of a large table, in each order and cache state, under io_method=sync")
    @Timed
    @Needs(gigabytes = 14, settings = Needs.FULL_SCALE)
    void sync() {
      matrixUnder("sync");
    }

    private static void matrixUnder(String method) {
      assumeTrue(
          Settings.isFullScale(),
          "The large matrix takes a table of 2.6 GB and most of an hour, so it is timed only"
              + " under -Dplanfacts.scale=full.");

      assertColdIsSlower(servers, Set.of(method));
    }
  }

  /**
   * Times every cell. There are columns for off and on if {@code planfacts.underTest} is set or the
   * server is patched.
   */
  private static void assertColdIsSlower(IoMethods servers, Set<String> methods) {
    PgSession any = servers.session(methods.iterator().next());
    Optional<Toggle> underTest = Toggle.fromSettings().or(() -> PrefetchSwitch.onServerOf(any));
    CacheMatrix matrix =
        underTest.isPresent()
            ? CacheMatrix.of("patterns", underTest.get())
            : CacheMatrix.of("patterns");
    String off = underTest.isPresent() ? ", off" : "";
    List<Comparison> penalties = new ArrayList<>();

    for (String method : methods) {
      Timing timing =
          matrix.measure(
              method,
              servers.session(method),
              scan("sequential"),
              scan("periodic"),
              scan("random"));
      for (String column : Patterns.COLUMNS) {
        assertThat(timing.plan(column + ", evict os" + off)).usesIndexScan("patterns_" + column);
      }
      penalties.add(timing.faster("random, evict off" + off, "random, evict os" + off));
    }

    Story.note(Patterns.LEGEND);
    Story.note("The test asserts only that a scan in random order is slower from disk.");
    assertSoftly(() -> penalties.forEach(penalty -> assertThat(penalty).holds()));
  }
}
