package io.github.planfacts.assertions;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.OnItems;
import org.junit.jupiter.api.Test;

/** The cause that a failure offers, and the nodes that it marks. */
class FailureMessagesTest extends OnItems {
  private static final Sql UNINDEXED = Sql.of("SELECT * FROM t WHERE k = 5");

  @Test
  void anInvalidIndexIsNamedIfItWouldHaveServed() {
    assertThatThrownBy(() -> db.execute("CREATE UNIQUE INDEX CONCURRENTLY t_status ON t (status)"))
        .isInstanceOf(SetupException.class);

    Fails.saying(
        () -> assertThat(db.explain("SELECT * FROM t WHERE status = 'lost'")).looksUpByIndex("t"),
        "Likely    t_status is invalid");
    Fails.saying(
        () -> assertThat(db.explain(UNINDEXED)).looksUpByIndex("t"),
        "Likely    no index of t starts");
  }

  @Test
  void anotherTablesIndexIsNoCause() {
    db.execute("CREATE TABLE u AS SELECT k FROM t; CREATE INDEX ON u (k); ANALYZE u");

    Fails.saying(
        () ->
            assertThat(db.explain("SELECT * FROM t, u WHERE t.k = 5 AND u.k <> 6"))
                .looksUpByIndex("t"),
        "Likely    no index of t starts");
  }

  @Test
  void aClaimThatIsNotAboutIndexesGetsNoAdviceOnThem() {
    assertThatThrownBy(() -> assertThat(db.explainAnalyze(UNINDEXED)).hasRows(2))
        .hasMessageNotContaining("Likely");
  }

  @Test
  void aTransactionThatHeldVacuumBackIsNamed() {
    try (PgSession older = PgSession.open(database.dataSource())) {
      older.execute("BEGIN; SELECT pg_current_xact_id()");
      db.execute("UPDATE t SET k = 0 WHERE id = 1");
      db.execute("VACUUM t");
      Plan plan = db.explainAnalyze("SELECT id FROM t WHERE id = 2");

      Fails.saying(
          () -> assertThat(plan).hasNoHeapFetches(), "Likely    an older transaction (pid ");
    }
  }

  @Test
  void soIsTheSwitchThatRulesOutAnIndexOnlyScan() {
    Plan plan =
        db.explainAnalyze(
            Sql.of("SELECT id FROM t WHERE id = 2").with("enable_indexonlyscan", "off"));

    Fails.saying(() -> assertThat(plan).hasNoHeapFetches(), "Likely    enable_indexonlyscan=off");
  }

  @Test
  void onlyTheNodesAtFaultAreMarked() {
    Plan plan = db.explainAnalyze("SELECT * FROM t WHERE k <= 10 ORDER BY status");

    Fails.saying(() -> assertThat(plan).hasRowsRemovedAtMost(5), "\n  Sort", "\n>   Seq Scan on t");
    Fails.saying(
        () -> assertThat(plan).hasSortMethod("external merge"), "\n> Sort", "\n    Seq Scan on t");
  }

  @Test
  void aLargePlanShowsTheNodeAtFaultWhereverItIs() {
    Plan plan =
        db.explain(
            "SELECT * FROM t WHERE id = 1 UNION ALL ".repeat(20) + "SELECT * FROM t WHERE k = 5");

    Fails.saying(
        () -> assertThat(plan).hasNoSeqScanOn("t"), ">   Seq Scan on t", "... and 21 more nodes");
  }
}
