package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Work;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@PlanTest(version = Figures.VERSION, source = Figures.SOURCE)
@Claim(
    "A commit writes its own WAL before it returns. With synchronous_commit=off it leaves"
        + " that to a background process. A crash can then lose the last commits, but never an"
        + " earlier one while keeping a later.")
abstract class SynchronousCommitStory {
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
  @DisplayName("The client writes the WAL for each of 10,000 commits, or for none")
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
  @DisplayName("Commits that do not wait are faster")
  @Published(fact = "off against on: speed-up", value = "2.3")
  void time(PgSession db) {
    Timing timing =
        Timing.of(
            Variant.of("off", () -> commit(db, "off", 1, 1_000)),
            Variant.of("on", () -> commit(db, "on", 1, 1_000)));

    Story.note(
        "Timed on 1,000 commits, a tenth of the published run. The ratio is the disk's, and the"
            + " source's had a cheap flush, so only the direction is gated.");
    assertThat(timing.faster("off", "on")).holds();
  }

  @Test
  @DisplayName("A crash loses no commit that waited")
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
  @DisplayName("A crash loses commits that did not wait, but only the last ones")
  void crashAfterAsynchronous(DataSource database, PostgresServer server) {
    server.require(Capability.CRASH);
    long lost = 0;
    // The WAL writer may wake between the last commit and the crash, and then nothing is lost.
    for (int crash = 1; crash <= 8 && lost == 0; crash++) {
      try (PgSession db = PgSession.open(database)) {
        db.execute("TRUNCATE commits");
        commit(db, "off", 1, 1_000);
        awaitWalWriter(db);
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
    Story.report("commits lost", (double) lost, "commits");
    assumeTrue(
        lost > 0, "Needs a crash that comes before the WAL writer wakes; none of eight did.");
  }

  /** Until the WAL writer, by itself, has flushed all commits so far. */
  private static void awaitWalWriter(PgSession db) {
    long written = db.number("SELECT pg_current_wal_insert_lsn() - '0/0'");
    for (int tries = 0; db.number("SELECT pg_current_wal_flush_lsn() - '0/0'") < written; tries++) {
      Story.require(tries < 600, "The WAL writer has not flushed for 30 s.");
      db.execute("SELECT pg_sleep(0.05)");
    }
  }
}
