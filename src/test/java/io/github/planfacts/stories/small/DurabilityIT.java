package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.small.Figures.megabytes;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Work;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Short lessons on what the WAL costs, and what a crash takes without it, under PostgreSQL's
 * default planner settings. Run one with {@code ./mvnw verify -DskipUnitTests
 * -Dit.test='DurabilityIT$Unlogged'}.
 */
@PlanTest(version = Figures.VERSION, source = Figures.SOURCE)
@DisplayName("Small measurements: durability")
@Tag(Figures.TAG)
@Needs(gigabytes = 2)
class DurabilityIT {
  @Nested
  @Order(1)
  @Claim(
      "An UNLOGGED table writes no WAL, which makes it faster to fill. With no WAL there is nothing to"
          + " recover it from, so after a crash it comes back empty.")
  class Unlogged {
    // Not in the load's transaction, where wal_level=minimal would spare both tables the WAL.
    @BeforeEach
    void createTables(PgSession db) {
      db.execute("DROP TABLE IF EXISTS logged, not_logged");
      db.execute("CREATE TABLE logged (id bigint, note text) WITH (autovacuum_enabled = off)");
      db.execute(
          "CREATE UNLOGGED TABLE not_logged (id bigint, note text) WITH (autovacuum_enabled = off)");
    }

    private static void fill(PgSession db, String table, int rows) {
      db.execute(
          "INSERT INTO "
              + table
              + " SELECT g, md5(g::text) FROM (SELECT generate_series(1, ?) g) numbers",
          rows);
    }

    @Test
    @Order(2)
    @DisplayName("Loading an unlogged table writes next to no WAL")
    @Answer(
        "The load writes {logged: WAL} of WAL into a logged table, against"
            + " {unlogged: WAL, exactly} into an unlogged one.")
    @Published(fact = "logged: WAL", value = "192.6")
    @Published(fact = "unlogged: WAL", value = "0")
    void counters(PgSession db) {
      Work logged = db.work(() -> fill(db, "logged", 2_000_000));
      Work unlogged = db.work(() -> fill(db, "not_logged", 2_000_000));

      Story.note(
          "The WAL is the whole server's, and even an unlogged load writes a commit record.");
      Story.report("unlogged: WAL, exactly", (double) unlogged.walBytes(), "bytes");
      assertThatFigure("logged: WAL", megabytes(logged.walBytes()), Figures.MILLION_BYTES)
          .isEqualTo(192.6);
      assertThatFigure("unlogged: WAL", megabytes(unlogged.walBytes()), Figures.MILLION_BYTES)
          .isEqualTo(0);
    }

    @Test
    @Order(3)
    @DisplayName("An unlogged table loads faster than a logged one")
    @Answer(
        "The load is {unlogged against logged: speed-up} as fast into the unlogged table as"
            + " into the logged one.")
    @Published(fact = "unlogged against logged: speed-up", value = "1.78")
    @Timed
    void time(PgSession db) {
      Action empty = () -> db.execute("TRUNCATE logged, not_logged");
      Timing timing =
          Timing.of(
              Variant.of("unlogged", () -> fill(db, "not_logged", 200_000)).after(empty),
              Variant.of("logged", () -> fill(db, "logged", 200_000)).after(empty));

      Story.note("Timed on 200,000 rows, a tenth of the published load.");
      assertThat(timing.faster("unlogged", "logged")).holds();
    }

    @Test
    @Order(1) // Before the large loads, whose WAL the recovery would replay.
    @DisplayName("After a crash an unlogged table is empty, and a logged one is whole")
    @Answer(
        "After the crash the unlogged table has {unlogged: rows}, against {logged: rows} in"
            + " the logged one.")
    void crash(PgSession db, DataSource database, PostgresServer server) {
      server.require(Capability.CRASH);

      fill(db, "not_logged", 1_000);
      db.execute("CHECKPOINT"); // Not even this saves it.
      fill(db, "logged", 1_000); // These rows have only the WAL.
      Story.require(
          db.number("SELECT count(*) FROM not_logged") == 1_000, "The load did not arrive.");

      server.crash();

      try (PgSession after = PgSession.open(database)) {
        assertThatFigure("logged: rows", after.number("SELECT count(*) FROM logged"), "rows")
            .isEqualTo(1_000);
        assertThatFigure("unlogged: rows", after.number("SELECT count(*) FROM not_logged"), "rows")
            .isEqualTo(0);
      }
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "A commit writes its own WAL before it returns. With synchronous_commit=off it leaves"
          + " that to a background process. A crash can then lose the last commits, but never an"
          + " earlier one while keeping a later.")
  class SynchronousCommit {
    @BeforeEach
    void createTable(PgSession db) {
      db.execute(
          "DROP TABLE IF EXISTS commits; CREATE TABLE commits (n int) WITH (autovacuum_enabled = off)");
    }

    /** Each row in a transaction of its own. */
    private static void commit(PgSession db, String synchronous, int from, int to) {
      db.execute("SET synchronous_commit = " + synchronous);
      for (int n = from; n <= to; n++) {
        db.execute("INSERT INTO commits VALUES (?)", n);
      }
      db.execute("RESET synchronous_commit");
    }

    @Test
    @DisplayName(
        "With synchronous_commit on a client writes the WAL for each commit, and with it off for next to none")
    @Answer(
        "The client makes {on: WAL writes by the client} to the WAL with synchronous_commit"
            + " on, against {off: WAL writes by the client} with it off.")
    void counters(PgSession db, PostgresServer server) {
      server.require(Capability.WAL_IO_STATISTICS);

      Work on = db.work(() -> commit(db, "on", 1, 10_000));
      Work off = db.work(() -> commit(db, "off", 1, 10_000));

      // Not exact: the WAL writer may get to a commit first, and a new WAL file is a write too.
      assertThatFigure("on: WAL writes by the client", on.walWrites(), "writes")
          .isBetween(9_900, 10_100);
      assertThatFigure("off: WAL writes by the client", off.walWrites(), "writes").isAtMost(10);
    }

    @Test
    @DisplayName("Commits that do not wait for the WAL are faster")
    @Answer(
        "Commits are {off against on: speed-up} as fast with synchronous_commit off as with it on.")
    @Published(fact = "off against on: speed-up", value = "2.3")
    @Timed
    void time(PgSession db) {
      Timing timing =
          Timing.of(
              Variant.of("off", () -> commit(db, "off", 1, 1_000)),
              Variant.of("on", () -> commit(db, "on", 1, 1_000)));

      Story.note(
          "Timed on 1,000 commits, a tenth of the published run. The ratio depends on how long"
              + " the disk takes to flush, so the test asserts only which is faster.");
      assertThat(timing.faster("off", "on")).holds();
    }

    @Test
    @DisplayName("A crash loses no commit that waited for the WAL")
    @Answer("All {commits kept} that waited are there after the crash.")
    void crashAfterSynchronous(PgSession db, DataSource database, PostgresServer server) {
      server.require(Capability.CRASH);
      commit(db, "on", 1, 200);

      server.crash();

      try (PgSession after = PgSession.open(database)) {
        assertThatFigure("commits kept", after.number("SELECT count(*) FROM commits"), "commits")
            .isEqualTo(200);
      }
    }

    @Test
    @DisplayName("A crash loses commits that did not wait for the WAL, but only the last ones")
    @Answer(
        "The crash lost the last {commits lost}, which had not waited for the WAL. It kept"
            + " every commit before them.")
    void crashAfterAsynchronous(PostgresServer shared) {
      shared.require(Capability.CRASH);
      // At its usual 200 ms, the WAL writer would often get to the last commits before the crash.
      try (PostgresServer server =
              ServerSpec.fromSettings(Figures.VERSION).with("wal_writer_delay", "10s").start();
          Database database = server.createDatabase(Dataset.empty())) {
        assertThatFigure("commits lost", lostInACrash(server, database.dataSource()), "commits")
            .isAtLeast(1);
      }
    }

    private static long lostInACrash(PostgresServer server, DataSource database) {
      long lost = 0;
      // The WAL writer may still wake between the last commit and the crash, and then nothing is
      // lost.
      for (int crash = 1; crash <= 8 && lost == 0; crash++) {
        try (PgSession db = PgSession.open(database)) {
          db.execute("DROP TABLE IF EXISTS commits; CREATE TABLE commits (n int)");
          commit(db, "off", 1, 999);
          commit(db, "on", 1_000, 1_000); // This one writes out all those before it.
          commit(db, "off", 1_001, 1_200);
        }
        server.crash();
        try (PgSession db = PgSession.open(database)) {
          long kept = db.number("SELECT count(*) FROM commits");
          long last = db.number("SELECT coalesce(max(n), 0) FROM commits");
          assertThatFigure("crash " + crash + ": kept", kept, "commits").isBetween(1_000, 1_200);
          assertThatFigure("crash " + crash + ": lost before a kept one", last - kept, "commits")
              .isEqualTo(0);
          lost = 1_200 - kept;
        }
      }
      return lost;
    }
  }
}
