package io.github.planfacts.assertions;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.TestServer;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class PlanAssertTest extends OnItems {
  private static final Sql BY_KEY = Sql.of("SELECT * FROM t WHERE id = ?", 1);
  private static final Sql UNINDEXED = Sql.of("SELECT * FROM t WHERE k = ?", 1);

  private static AbstractStringAssert<?> failureOf(ThrowingCallable assertion) {
    AssertionError failure = catchThrowableOfType(AssertionError.class, assertion);
    assertThat(failure).as("a failure").isNotNull();
    return assertThat(failure.getMessage());
  }

  @Test
  void aFailureExplainsItself() {
    db.execute("CREATE TABLE fresh AS SELECT generate_series(1, 2260) AS id");
    db.execute("CREATE INDEX fresh_id ON fresh (id); ANALYZE fresh");
    Plan plan =
        db.explainAnalyze(
            Sql.of("SELECT id FROM fresh WHERE id = ?", 7)
                .with("enable_bitmapscan", "off")
                .named("after load"));

    failureOf(() -> assertThat(plan).hasNoHeapFetches())
        .isEqualTo(
            """
            [after load] Expected no heap fetches, but the scan of fresh_id made 1.
              SELECT id FROM fresh WHERE id = ?      binds: 7      with: enable_bitmapscan=off
            > Index Only Scan using fresh_id on fresh  (rows: 1 estimated, 1 actual)
            >   Index Cond: (fresh.id = 7)
            >   Heap Fetches: 1
            Table     fresh: %s pages, 0 all-visible
            Likely    no VACUUM has marked the pages since they were written
            Server    %s; enable_bitmapscan=off"""
                .formatted(db.pages("fresh"), TestServer.get()));
  }

  @Test
  void scanTypesAreToldApart() {
    Plan index = db.explain(BY_KEY);
    Plan bitmap = db.explain(BY_KEY.with("enable_indexscan", "off"));
    Plan seq = db.explain(UNINDEXED);

    assertThat(index).usesIndex("t_pkey").usesIndexScan("public.t_pkey").hasNoSeqScanOn("t");
    assertThat(bitmap)
        .usesIndex("t_pkey")
        .usesBitmapScan("public.t_pkey")
        .hasNoSeqScanOn("public.t");
    assertThat(seq).usesSeqScanOn("t");
    failureOf(() -> assertThat(index).usesIndexOnlyScan("t_pkey"))
        .startsWith(
            "Expected an Index Only Scan using t_pkey, but the plan has an Index Scan using t_pkey on t.");
    failureOf(() -> assertThat(index).usesBitmapScan("t_pkey"))
        .startsWith("Expected a Bitmap Index Scan");
    failureOf(() -> assertThat(index).usesIndex("t_amount"))
        .startsWith("Expected a scan using t_amount, but");
    failureOf(() -> assertThat(index).usesSeqScanOn("t"))
        .startsWith("Expected a Seq Scan on t, but");
    failureOf(() -> assertThat(bitmap).usesIndexScan("t_pkey"))
        .contains("Likely    enable_indexscan=off keeps the planner from choosing it");
    failureOf(() -> assertThat(seq).hasNoSeqScanOn("t"))
        .startsWith("Expected no Seq Scan on t, but the plan has a Seq Scan on t.");
  }

  @Test
  void countersAreExact() {
    db.rows(BY_KEY);
    Plan plan = db.explainAnalyze(BY_KEY);

    assertThat(plan).hasRows(1).hasBuffers(3).hasBuffersAtMost(3).hasBuffersAtLeast(3);
    failureOf(() -> assertThat(plan).hasRows(2))
        .startsWith("Expected 2 rows, but the statement had 1.");
    failureOf(() -> assertThat(plan).hasBuffers(4))
        .startsWith("Expected 4 buffers, but the statement had 3.");
    failureOf(() -> assertThat(plan).hasBuffersAtMost(2)).startsWith("Expected at most 2 buffers");
    failureOf(() -> assertThat(plan).hasBuffersAtLeast(4))
        .startsWith("Expected at least 4 buffers");
    failureOf(() -> assertThat(db.explainAnalyze(UNINDEXED)).hasRowsRemovedByFilter(20_000))
        .startsWith("Expected 20,000 rows removed by filter, but the plan had 19,999.");
  }

  @Test
  void whatWasNotCountedNeverPasses() {
    failureOf(() -> assertThat(db.explain(BY_KEY)).hasBuffersAtMost(100))
        .contains("use explainAnalyze");
    failureOf(() -> assertThat(db.explain(BY_KEY)).hasRows(0)).contains("use explainAnalyze");
    failureOf(() -> assertThat(db.explainAnalyze(BY_KEY)).hasNoHeapFetches())
        .contains("no Index Only Scan ran");
    failureOf(() -> assertThat(db.explainAnalyze(BY_KEY)).hasRowsRemovedByFilter(0))
        .contains("no node has a filter");
  }

  @Test
  void whatWasCountedOnlyInPartNeverPasses() {
    Plan unreadCte = db.explainAnalyze("WITH d AS (UPDATE t SET k = 0 WHERE k < 5) SELECT 1");
    Plan looped =
        db.explainAnalyze(
            "SELECT (SELECT k FROM t WHERE id = g AND k > 4) FROM generate_series(1, 10) g");

    failureOf(() -> assertThat(unreadCte).hasBuffersAtMost(0)).contains("data-modifying CTE");
    failureOf(() -> assertThat(unreadCte).doesNotSpill()).contains("data-modifying CTE");
    failureOf(() -> assertThat(looped).hasRowsRemovedByFilter(0)).contains("rounds their average");
  }

  @Test
  void whatWasNotScannedNeverPasses() {
    Plan neverRan = db.explainAnalyze("SELECT id FROM t WHERE id = 1 LIMIT 0");

    failureOf(() -> assertThat(db.explain(BY_KEY)).hasNoSeqScanOn("tt"))
        .startsWith(
            "Expected no Seq Scan on tt, but the plan never scans tt; the nearest name is t.");
    failureOf(() -> assertThat(db.explain("INSERT INTO t VALUES (0)")).hasNoSeqScanOn("t"))
        .contains("scans no table at all");
    failureOf(() -> assertThat(neverRan).usesIndex("t_pkey")).contains("that never ran");
    failureOf(() -> assertThat(neverRan).hasNoSeqScanOn("t")).contains("that never ran");
    failureOf(() -> assertThat(neverRan).hasNoHeapFetches()).contains("no Index Only Scan ran");
  }

  @Test
  void everyScanOfATableIsJudgedAndNamesakesAreNot() {
    db.execute("CREATE SCHEMA other; CREATE TABLE other.t (id int PRIMARY KEY)");
    Plan twice = db.explain("SELECT * FROM t a, t b WHERE a.id = 1 AND b.k = 2");
    Plan namesakes = db.explain("SELECT * FROM t a, other.t b WHERE a.id = 1");

    failureOf(() -> assertThat(twice).hasNoSeqScanOn("t"))
        .contains(">   Seq Scan on t", "\n    Index Scan");
    assertThat(namesakes).hasNoSeqScanOn("public.t").usesSeqScanOn("other.t");
    Plan bitmap = db.explain(BY_KEY.with("enable_indexscan", "off"));
    assertThat(bitmap).usesBitmapScan("public.t_pkey");
    failureOf(() -> assertThat(bitmap).usesBitmapScan("other.t_pkey"))
        .startsWith("Expected a Bitmap");
  }

  @Test
  void aParentStandsForItsPartitionsAndMessagesStayShort() {
    db.execute(
        """
        CREATE TABLE p (id int, k int) PARTITION BY HASH (id);
        DO $$ BEGIN FOR i IN 0..39 LOOP
          EXECUTE format('CREATE TABLE p%s PARTITION OF p FOR VALUES WITH (MODULUS 40, REMAINDER %1$s)', i);
        END LOOP; END $$;
        CREATE INDEX p_id ON p (id)
        """);

    assertThat(db.explain("SELECT * FROM p WHERE id = 1")).usesIndex("p_id").hasNoSeqScanOn("p");
    failureOf(() -> assertThat(db.explain("SELECT * FROM p WHERE k = 1")).hasNoSeqScanOn("p"))
        .contains("and 37 more.", "Likely    the planner has no statistics")
        .hasSizeLessThan(2_000);
  }

  @Test
  void aTinyTableIsNamedAsTheCause() {
    db.execute("CREATE TABLE tiny (id int PRIMARY KEY); INSERT INTO tiny VALUES (1); ANALYZE tiny");

    failureOf(
            () -> assertThat(db.explain("SELECT * FROM tiny WHERE id = 1")).usesIndex("tiny_pkey"))
        .contains("tiny: 1 page", "so small that reading it whole is cheapest");
  }

  @Test
  void sortsAndSpills() {
    Sql sort = Sql.of("SELECT * FROM t ORDER BY k DESC");
    Plan inMemory = db.explainAnalyze(sort);
    Plan onDisk = db.explainAnalyze(sort.with("work_mem", "64kB"));

    assertThat(inMemory).hasSortMethod("quicksort").doesNotSpill();
    assertThat(onDisk).hasSortMethod("external merge").spillsToDisk();
    failureOf(() -> assertThat(onDisk).hasSortMethod("quicksort"))
        .startsWith("Expected a sort by quicksort, but it was by external merge.");
    failureOf(() -> assertThat(onDisk).doesNotSpill())
        .startsWith("Expected no temp blocks written, but");
    failureOf(() -> assertThat(inMemory).spillsToDisk())
        .startsWith("Expected at least 1 temp block written,");
    failureOf(() -> assertThat(db.explain(sort)).doesNotSpill()).contains("use explainAnalyze");
    failureOf(() -> assertThat(db.explainAnalyze(BY_KEY)).hasSortMethod("quicksort"))
        .contains("no Sort ran");
  }

  @Test
  void noSortIsOverlooked() {
    Plan incremental =
        db.explainAnalyze(Sql.of("SELECT * FROM t ORDER BY amount, k").with("enable_sort", "off"));
    Plan looped =
        db.explainAnalyze(
            "SELECT * FROM (VALUES (20000), (5)) v (n), LATERAL (SELECT k FROM t WHERE id <= n ORDER BY k OFFSET 0) s");

    assertThat(incremental.root().type()).isEqualTo("Incremental Sort");
    assertThat(incremental).hasSortMethod("quicksort");
    failureOf(() -> assertThat(looped).hasSortMethod("quicksort"))
        .contains("unknown methods in earlier loops");
  }

  @Test
  void workersAndTheirSorts() {
    db.execute("ALTER TABLE t SET (parallel_workers = 2)");
    Plan plan =
        db.explainAnalyze(
            Sql.of("SELECT * FROM t ORDER BY k DESC")
                .with("parallel_setup_cost", "0")
                .with("parallel_tuple_cost", "0")
                .with("parallel_leader_participation", "off"));

    assertThat(plan).hasWorkersPlanned(2).hasSortMethod("quicksort").usesSeqScanOn("t");
    assertThat(db.explain(BY_KEY)).hasWorkersPlanned(0);
    failureOf(() -> assertThat(plan).hasWorkersPlanned(0))
        .startsWith("Expected no workers planned, but the plan has 2.");
  }

  @Test
  void percentSignsStayInMessages() {
    Plan plan = db.explain(Sql.of("SELECT * FROM t WHERE status LIKE '%s%n'").named("100%"));

    failureOf(() -> assertThat(plan).as("mine").hasNoSeqScanOn("t"))
        .startsWith("[mine] [100%] Expected")
        .contains("LIKE '%s%n'");
  }

  @Test
  void aPlanFromTextCanBeJudgedToo() {
    Plan plan =
        Plan.fromJson("{\"Plan\": {\"Node Type\": \"Seq Scan\", \"Relation Name\": \"x\"}}");

    failureOf(() -> assertThat(plan).hasNoSeqScanOn("x"))
        .isEqualTo("Expected no Seq Scan on x, but the plan has a Seq Scan on x.\n> Seq Scan on x");
    assertThat(
            Plan.fromJson(
                "{\"Plan\": {\"Node Type\": \"Seq Scan\", \"Relation Name\": \"x\", \"Schema\": \"s\"}}"))
        .usesSeqScanOn("s.x");
  }

  @Test
  void figuresIncludeTheirBounds() {
    FigureAssert heap = assertThatFigure("heap", 41_667, "pages");

    heap.isEqualTo(41_667).isBetween(41_667, 41_667).isAtLeast(41_667).isAtMost(41_667);
    failureOf(() -> heap.isEqualTo(41_728))
        .isEqualTo("[heap] Expected 41,728 pages, but measured 41,667.");
    assertThatFigure("size", 45.0, "MB").isEqualTo(45L);
    failureOf(() -> assertThatFigure("size", 44.9, "MB").isEqualTo(45)).endsWith("measured 44.9.");
    failureOf(() -> assertThatFigure("tiny", 4e-7, "").isAtMost(1e-7))
        .endsWith("measured 0.0000004.");
    failureOf(() -> heap.isBetween(1, 41_666)).contains("1 to 41,666");
    failureOf(() -> heap.isBetween(41_668, 50_000)).contains("41,668 to");
    failureOf(() -> heap.isAtLeast(41_668)).contains("at least");
    failureOf(() -> heap.isAtMost(41_666)).contains("at most");
  }

  @Test
  void aShapeTellsSubplansAndWhatIsScanned() {
    Plan plan =
        db.explain(
            "WITH c AS MATERIALIZED (SELECT 1) SELECT * FROM c UNION ALL SELECT * FROM generate_series(1, 2)");

    assertThat(plan.toString().lines())
        .containsExactly(
            "Append",
            "  InitPlan: Result",
            "  CTE Scan on c",
            "  Function Scan on generate_series");
  }

  /** That is how auto_explain logs a cursor that was closed without a fetch. */
  @Test
  void aPlanThatNeverRanKeepsToNoBudget() {
    Plan plan =
        Plan.fromJson(
            """
            {"Plan": {"Node Type": "Result", "Actual Rows": 0, "Actual Loops": 0, "Shared Hit Blocks": 0, "Temp Written Blocks": 0}}
            """);

    failureOf(() -> assertThat(plan).hasRows(0)).contains("none were counted: it never ran");
    failureOf(() -> assertThat(plan).hasBuffersAtMost(5))
        .contains("none were counted: it never ran");
    failureOf(() -> assertThat(plan).doesNotSpill()).contains("none were counted: it never ran");
  }
}
