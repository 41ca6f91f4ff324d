package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.small.Figures.megabytes;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Work;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@PlanTest(version = Figures.VERSION, source = Figures.SOURCE)
@Claim(
    "An UNLOGGED table writes no WAL, which makes it faster to fill. With no WAL there is nothing to"
        + " recover it from, so after a crash it comes back empty.")
abstract class UnloggedStory {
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
  @DisplayName("Two million rows write 192.6 MB of WAL, or none")
  @Published(fact = "logged: WAL", value = "192.6")
  @Published(fact = "unlogged: WAL", value = "0")
  void counters(PgSession db) {
    Work logged = db.work(() -> fill(db, "logged", 2_000_000));
    Work unlogged = db.work(() -> fill(db, "not_logged", 2_000_000));

    Story.note("The WAL is the whole server's, and even an unlogged load writes a commit record.");
    Story.report("unlogged: WAL, exactly", (double) unlogged.walBytes(), "bytes");
    assertThatFigure("logged: WAL", megabytes(logged.walBytes()), "MB").isEqualTo(192.6);
    assertThatFigure("unlogged: WAL", megabytes(unlogged.walBytes()), "MB").isEqualTo(0);
  }

  @Test
  @Order(3)
  @DisplayName("The unlogged load is faster")
  @Published(fact = "unlogged against logged: speed-up", value = "1.78")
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
  @DisplayName("After a crash the unlogged table is empty, and the logged one is whole")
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
