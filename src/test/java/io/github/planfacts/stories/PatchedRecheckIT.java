package io.github.planfacts.stories;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Story;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.SourceBuild;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Eventually;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

/** The path that the mail's author checked by hand. {@code ./mvnw verify -Ppatches} runs this. */
@PlanTest(source = Integers.SOURCE)
@DisplayName("Our demonstration patches: EvalPlanQual")
@Claim(
    "An UPDATE that has waited for another's commit runs its plan again on the new row, under EvalPlanQual. An index-only scan in a correlated subquery then runs a second time, and must give the same result with the patch as without.")
@Needs(gigabytes = 2)
class PatchedRecheckIT {
  static final String UPDATE =
      "UPDATE tally SET total = (SELECT count(*) FROM t WHERE id <= last_key AND id % 3 = 0)";
  static final String SCANS = "SELECT pg_stat_get_xact_numscans('t_pkey'::regclass)";

  @Test
  @DisplayName(
      "An UPDATE that has waited for a commit runs its index-only scan again for the new row")
  @Answer(
      "When the other session commits, the UPDATE makes {committed: scans} of the index and"
          + " counts {committed: total}. When it rolls back, the UPDATE makes"
          + " {rolled back: scans} and counts {rolled back: total}.")
  void master() {
    assertRechecksOnlyAfterACommit(OurPatches.master());
  }

  @Test
  @DisplayName(
      "With our patch of index-only scans, an UPDATE that has waited for a commit gives the same results")
  @Answer(
      "When the other session commits, the UPDATE makes {committed: scans} of the index and"
          + " counts {committed: total}. When it rolls back, the UPDATE makes"
          + " {rolled back: scans} and counts {rolled back: total}.")
  void patched() {
    Story.note(OurPatches.NOT_THEIRS);

    assertRechecksOnlyAfterACommit(OurPatches.master().patched(OurPatches.INDEX_ONLY_SCAN));
  }

  private static void assertRechecksOnlyAfterACommit(SourceBuild build) {
    try (PostgresServer server = build.server().start();
        Database database = server.createDatabase(Dataset.empty());
        PgSession waiter = PgSession.open(database.dataSource());
        PgSession other = PgSession.open(database.dataSource())) {
      waiter.execute("CREATE TABLE t AS SELECT generate_series(1, 100000) AS id");
      waiter.execute("ALTER TABLE t ADD PRIMARY KEY (id)");
      waiter.vacuum("t");
      waiter.execute("CREATE TABLE tally AS SELECT 300 AS last_key, 0::bigint AS total");
      waiter.execute("SET enable_seqscan = off; SET enable_bitmapscan = off");
      assertThat(waiter.explain(Sql.of(UPDATE))).usesIndexOnlyScan("t_pkey");

      // The control waits too, but then finds the row as it was.
      assertThatFigure("rolled back: scans", scansBehind(other, "ROLLBACK", waiter), "scans")
          .isEqualTo(1);
      assertThatFigure("rolled back: total", waiter.number("SELECT total FROM tally"), "rows")
          .isEqualTo(100);
      // The statement's snapshot has the key 300, so only EvalPlanQual can count up to 900.
      assertThatFigure("committed: scans", scansBehind(other, "COMMIT", waiter), "scans")
          .isEqualTo(2);
      assertThatFigure("committed: total", waiter.number("SELECT total FROM tally"), "rows")
          .isEqualTo(300);
    }
  }

  /** The UPDATE's scans of the index, when it has to wait for a transaction that ends this way. */
  private static long scansBehind(PgSession other, String ending, PgSession waiter) {
    long pid = waiter.number("SELECT pg_backend_pid()");
    other.execute("BEGIN");
    other.execute("UPDATE tally SET last_key = 900");
    waiter.execute("BEGIN");
    long before = waiter.number(SCANS);

    CompletableFuture<Void> update = CompletableFuture.runAsync(() -> waiter.execute(UPDATE));
    try {
      Eventually.holds(() -> other.number("SELECT cardinality(pg_blocking_pids(?::int))", pid) > 0);
    } finally {
      other.execute(ending);
    }
    update.join();

    long scans = waiter.number(SCANS) - before;
    waiter.execute("COMMIT");
    return scans;
  }
}
