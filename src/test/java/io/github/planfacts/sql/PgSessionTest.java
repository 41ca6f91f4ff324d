package io.github.planfacts.sql;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.TestServer;
import io.github.planfacts.support.TimedOnce;
import java.math.BigDecimal;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PgSessionTest extends OnItems {
  private static final Sql OPEN = Sql.of("SELECT id FROM t WHERE status = ?", "open");

  @Test
  void oneExecutionGivesTheServersOwnTextAndJson() {
    db.execute("CREATE SEQUENCE runs");

    Plan plan = db.explainAnalyze("SELECT nextval('runs') FROM t WHERE id = ?", 7);

    PlanOrigin origin = plan.origin().orElseThrow();
    assertThat(db.number("SELECT last_value FROM runs")).isOne();
    assertThat(origin.text(plan))
        .startsWith("Index Only Scan using t_pkey on t  (cost=")
        .contains(
            "Execution Time: %.3f ms"
                .formatted(plan.executionMillis().orElseThrow())
                .replace(',', '.'));
    assertThat(Plan.fromJson(origin.json()).root().properties())
        .isEqualTo(plan.root().properties());
  }

  @Test
  void aRoleWithoutAutoExplainGetsTheSameCountersAndLabelledText() {
    db.execute("CREATE ROLE reader LOGIN PASSWORD 'pw'; GRANT SELECT ON t TO reader");
    try (PgSession reader = PgSession.open(TestServer.as("reader", "pw", database))) {
      Plan plan = reader.explainAnalyze("SELECT * FROM t WHERE k = 1");

      assertThat(plan).usesSeqScanOn("t").hasRows(1).hasRowsRemovedByFilter(19_999);
      assertThat(plan.origin().orElseThrow().text(plan)).startsWith("Rendered from the JSON");
    }
  }

  @Test
  void conditionsAndWritesEndWithTheStatement() {
    Sql update =
        Sql.of("UPDATE t SET k = 0 WHERE amount = 5 RETURNING id").withoutIndex("t_amount");

    Plan plan = db.explainAnalyze(update.with("work_mem", "7MB"));
    TimedOnce.of(db, update, plan);

    assertThat(db.rows(update)).containsExactly(List.of(5));
    assertThat(plan).usesSeqScanOn("t");
    assertThat(db.number("SELECT count(*) FROM t WHERE k = 0")).isZero();
    assertThat(db.rows(Sql.of("SHOW work_mem"))).containsExactly(List.of("4MB"));
    assertThat(db.explain("SELECT * FROM t WHERE amount = 5")).usesIndex("t_amount");
  }

  @Test
  void theCallersTransactionSurvivesEvenAnError() {
    db.execute("BEGIN");
    db.execute("DELETE FROM t WHERE id > 10");

    db.explainAnalyze("DELETE FROM t");
    assertThatThrownBy(() -> db.explainAnalyze("SELECT 1 / (k - 1) FROM t"))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("division by zero");

    assertThat(db.number("SELECT count(*) FROM t")).isEqualTo(10);
    db.execute("ROLLBACK");
    assertThat(db.number("SELECT count(*) FROM t")).isEqualTo(20_000);
  }

  @Test
  void refusesWhatWouldRunUnexplained() {
    db.execute(
        "CREATE TABLE log (id int); CREATE RULE also AS ON DELETE TO t DO ALSO DELETE FROM log");

    assertThatThrownBy(() -> db.explain("SELECT 1; COMMIT; DROP TABLE t"))
        .hasMessageContaining("Expected one query");
    assertThatThrownBy(() -> db.rows(Sql.of("/* x */ commit").withoutIndex("t_open")))
        .hasMessageContaining("Expected one query");
    assertThatThrownBy(() -> db.explainAnalyze("DELETE FROM t"))
        .hasMessageContaining("more than one plan");
    assertThatThrownBy(() -> db.explain("SELECT ?, ?", 1))
        .hasMessageContaining("2 placeholders and 1 bind:");
    assertThat(db.explain("SELECT ';' FROM t; -- done")).usesSeqScanOn("t");
  }

  @Test
  void bindsKeepTheirTypes() {
    String sql = "SELECT * FROM t WHERE amount = ?";
    Bind untyped = (statement, index) -> statement.setObject(index, "5", Types.OTHER);

    assertThat(db.explain(sql, BigDecimal.valueOf(5))).usesIndex("t_amount");
    assertThat(db.explain(sql, untyped)).usesIndex("t_amount");
    assertThat(db.explain(sql, 5.0)).usesSeqScanOn("t");
  }

  @Test
  void timingNeverSlipsIntoAGenericPlan() {
    Plan shown = db.explain(OPEN);
    for (int run = 0; run < 15; run++) {
      TimedOnce.of(db, OPEN, shown);
    }

    assertThat(
            db.number(
                "SELECT count(*) FROM pg_prepared_statements WHERE statement ~ '^SELECT id FROM t'"))
        .isZero();
  }

  @Test
  void aForcedGenericPlanIsTheOneShown() {
    Sql generic = OPEN.with("plan_cache_mode", "force_generic_plan");

    assertThat(db.explain(OPEN)).usesIndex("t_open");
    assertThat(db.explain(generic)).usesSeqScanOn("t");
    assertThat(db.explainAnalyze(generic)).usesSeqScanOn("t").hasRows(20);
    assertThat(
            db.explainAnalyze(
                Sql.of("SELECT 1 WHERE ? = 'it''s \\' AND ?::int IS NULL", "it's \\", null)
                    .with("plan_cache_mode", "force_generic_plan")))
        .hasRows(1);
  }

  @Test
  void refusesToTimeAnotherPlanThanTheOneShown() {
    Plan shown = db.explain(OPEN);
    db.execute("DROP INDEX t_open");

    assertThatThrownBy(() -> TimedOnce.of(db, OPEN, shown))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("changed while it was being timed", "Now:\nSeq Scan on t");
  }

  @Test
  void aVacuumThatIsHeldBackNamesTheSession() {
    try (PgSession old = PgSession.open(database.dataSource())) {
      long pid = old.number("SELECT pg_backend_pid()");
      old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ");
      old.execute("SELECT 1");
      db.execute("INSERT INTO t SELECT generate_series(20001, 21000)");

      assertThatThrownBy(() -> db.vacuum("t"))
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("An older transaction is open (pid " + pid);
      old.execute("COMMIT");
    }
    db.vacuum("t");
    assertThat(db.explainAnalyze("SELECT id FROM t WHERE id = 20500")).hasNoHeapFetches();
  }

  @Test
  void sparePagesAfterABulkLoadDoNotFailAVacuum() {
    db.execute(
        "CREATE TABLE bulk AS SELECT g, g % 100 k, repeat('x', 50) FROM generate_series(1, 50000) g");

    db.vacuum("bulk");

    assertThat(db.number("SELECT relallvisible FROM pg_class WHERE relname = 'bulk'")).isPositive();
  }

  @Test
  void whatIsNoExactNumberIsNotMadeOne() {
    db.execute("CREATE VIEW v AS TABLE t");

    for (String value :
        List.of("0.9", "'NaN'::float8", "18446744073709551616", "NULL::int", "1, 2")) {
      assertThatThrownBy(() -> db.number("SELECT " + value))
          .hasMessageStartingWith("Expected one whole number");
    }
    assertThat(db.number("SELECT 2.0")).isEqualTo(2);
    assertThatThrownBy(() -> db.pages("v")).hasMessageStartingWith("v stores nothing");
  }

  @Test
  void aPlanIsNeverJudgedByAnEarlierCatalog() {
    db.execute(
        "CREATE INDEX pair ON t (k, amount); CREATE SCHEMA other; CREATE TABLE other.t (); SET enable_seqscan = off");
    String lookup = "SELECT * FROM public.t WHERE k = 5";
    assertThat(db.explain(lookup)).looksUpByIndex("t");

    db.execute("SET search_path = other");
    Fails.saying(() -> assertThat(db.explain(lookup)).looksUpByIndex("t"), "never scans t");
    try (PgSession other = PgSession.open(database.dataSource())) {
      other.execute("DROP INDEX pair; CREATE INDEX pair ON t (amount, k)");
    }
    Fails.saying(() -> assertThat(db.explain(lookup)).looksUpByIndex("public.t"), "first column");
  }

  @Test
  void namesStayNames() {
    db.execute("CREATE INDEX \"Odd; DROP TABLE t\" ON t (k)");

    assertThat(db.explain(Sql.of("SELECT * FROM t WHERE k = 1").withoutIndex("Odd; DROP TABLE t")))
        .usesSeqScanOn("t");
    assertThat(db.pages("public.t"))
        .isEqualTo(db.number("SELECT relpages FROM pg_class WHERE relname = 't'"));
    assertThatThrownBy(() -> db.pages("t_amont")).hasMessageEndingWith("Did you mean t_amount?");
  }

  @Test
  void anErrorDoesNotRepeatAPassword() {
    assertThatThrownBy(() -> db.execute("ALTER ROLE nobody_here PASSWORD 'se''cret'"))
        .hasMessageContaining("PASSWORD '***'")
        .hasMessageNotContaining("cret");
    assertThat(TestServer.get().log()).contains("nobody_here PASSWORD '***'");
  }

  @Test
  void sessionSettingsArriveWhole() {
    Map<String, String> settings = Map.of("planfacts.note", "a b\\c -c jit=on", "jit", "off");
    try (PgSession session = PgSession.open(database.dataSource(settings))) {
      session.execute("RESET ALL");

      assertThat(
              session.rows(
                  Sql.of("SELECT current_setting('planfacts.note'), current_setting('jit')")))
          .containsExactly(List.of("a b\\c -c jit=on", "off"));
    }
  }
}
