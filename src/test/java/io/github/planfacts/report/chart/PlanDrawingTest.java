package io.github.planfacts.report.chart;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Drawn;
import io.github.planfacts.support.OnItems;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlanDrawingTest extends OnItems {
  private static String svg(Plan... plans) {
    return new PlanDrawing(
            "Title", Stream.of(plans).map(plan -> new MarkedPlan("label", plan)).toList())
        .svg();
  }

  private static String svg(Plan plan, PlanNode marked) {
    MarkedPlan one = new MarkedPlan("label", plan, Map.of(marked, Mark.BROKEN), Optional.empty());
    return new PlanDrawing("Title", List.of(one)).svg();
  }

  private Plan warm(String query) {
    db.rows(Sql.of(query));
    return db.explainAnalyze(query);
  }

  @Test
  void aLookupStandsBesideItsSeqScanInAFewKilobytes() {
    Plan scan = warm("SELECT count(*) FROM t WHERE k = 42");
    long pages = scan.buffers().orElseThrow();
    String svg = svg(warm("SELECT count(k) FROM t WHERE id = 42"), scan);

    assertThat(Drawn.boxes(svg))
        .containsExactly(
            "label | 3 buffers in all",
            "Aggregate | 1 row, 0 buffers",
            "≠ Index Scan using t_pkey on t | 1 row | 3 buffers (100%)",
            "label | " + pages + " buffers in all",
            "Aggregate | 1 row, 0 buffers",
            "≠ Seq Scan on t | 1 row, 19,999 filtered out | " + pages + " buffers (100%)");
    assertThat(svg).hasSizeLessThan(5_000).doesNotContain("<script", "href", "k = 42");
  }

  @Test
  void aNodeThatBothHaveIsMarkedOnlyInWhatDiffers() {
    Plan one = warm("SELECT * FROM t WHERE id < 9 ORDER BY k");

    assertThat(Drawn.boxes(svg(one, warm("SELECT * FROM t WHERE id < 5000 AND k > 0"))))
        .filteredOn(box -> box.contains("Scan"))
        .hasSize(2)
        .allMatch(box -> box.matches("Index Scan [^|]+\\| ≠ Filter \\| .* rows \\| ≠ \\d+ buf.*"));
    assertThat(svg(one, warm("SELECT * FROM t WHERE id < 5 ORDER BY k")))
        .doesNotContain("≠")
        .contains("The two plans have the same nodes.");
  }

  @Test
  void estimatesAreCalledSoAndWhatIsAbsentIsNotZero() {
    assertThat(Drawn.boxes(svg(db.explain("SELECT * FROM t WHERE k = 42"))))
        .satisfiesExactly(
            heading -> assertThat(heading).startsWith("label | Estimated cost "),
            scan ->
                assertThat(scan)
                    .isEqualTo("Seq Scan on t | estimated 1 row | 100% of the estimated cost"));
    assertThat(Drawn.boxes(svg(explained("ANALYZE, BUFFERS OFF"))))
        .containsExactly("label | Buffers were not counted", "Seq Scan on t | 20,000 rows");
    assertThat(Drawn.boxes(svg(explained("COSTS OFF"))))
        .containsExactly("label | Not run, and without costs", "Seq Scan on t");
    assertThat(Drawn.boxes(svg(warm("SELECT * FROM t WHERE id = 1 OR amount = 2"))))
        .contains("BitmapOr | 0 buffers");
  }

  private Plan explained(String options) {
    Sql explain = Sql.of("EXPLAIN (FORMAT JSON, " + options + ") SELECT * FROM t");
    return Plan.fromJson(String.valueOf(db.rows(explain).get(0).get(0)));
  }

  @Test
  void rowsAreThoseOfAllLoopsAndANodeThatNeverRanHasNone() {
    assertThat(
            Drawn.boxes(
                svg(
                    warm(
                        "WITH c AS MATERIALIZED (SELECT generate_series(1, 4) AS g) SELECT CASE WHEN g > 0 THEN (SELECT sum(k) FROM t WHERE id BETWEEN g AND g + 9) ELSE (SELECT min(k) FROM t) END FROM c"))))
        .contains("CTE c: ProjectSet | 4 rows, 0 buffers", "Seq Scan on t | never ran")
        .anyMatch(box -> box.contains("t_pkey") && box.contains("about 40 rows in 4 loops"));
  }

  @Test
  void theRowsOfWorkersAreAddedUp() {
    db.execute("SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0");
    String query = "SELECT count(*) FROM t WHERE k > 2000";

    assertThat(Drawn.boxes(svg(db.explainAnalyze(query))))
        .anyMatch(box -> box.startsWith("Gather | 3 rows, 2 workers"))
        .anyMatch(box -> box.startsWith("Parallel Seq Scan on t | about 18,000 rows in 3 loops"));
    assertThat(Drawn.boxes(svg(db.explain(query))))
        .anyMatch(box -> box.matches("Parallel Seq Scan on t \\| estimated .* rows per loop .*"));
  }

  private void createPartitions() {
    db.execute("CREATE TABLE p (n int) PARTITION BY LIST (n)");
    db.execute(
        IntStream.range(0, 200)
            .mapToObj("CREATE TABLE p%s PARTITION OF p FOR VALUES IN (%<s);"::formatted)
            .collect(Collectors.joining()));
    db.execute("INSERT INTO p SELECT generate_series(0, 199); ANALYZE p");
  }

  @Test
  void hundredsOfPartitionsAreFoldedAroundTheMarkedOne() {
    createPartitions();
    Plan plan = warm("SELECT * FROM p");

    assertThat(Drawn.boxes(svg(plan, plan.scans().get(150))))
        .hasSize(9)
        .endsWith(
            "[broken] Seq Scan on p150 | 1 row | 1 buffer (under 1%)",
            "194 more nodes | 194 buffers (97%)");
  }

  @Test
  void thePartitionThatRanIsShownThoughAllTheOthersAreMarked() {
    createPartitions();
    Plan plan = warm("SELECT * FROM p WHERE n = (SELECT 150)");
    Map<PlanNode, Mark> idle =
        plan.scans().stream()
            .filter(scan -> !scan.ran())
            .collect(Collectors.toMap(scan -> scan, scan -> Mark.CLAIM));

    assertThat(
            Drawn.boxes(
                new PlanDrawing("", List.of(new MarkedPlan("", plan, idle, Optional.empty())))
                    .svg()))
        .contains(
            "Seq Scan on p150 | 1 row | 1 buffer (100%)",
            "[claim] 195 more nodes, of which 195 never ran");
  }

  @Test
  void theMarkedNodeOfAVeryDeepPlanIsShown() {
    Plan plan =
        Plan.fromJson(
            "{\"Plan\":"
                + "{\"Node Type\":\"Unique\",\"Plans\":[".repeat(3000)
                + "{\"Node Type\":\"Result\"}"
                + "]}".repeat(3000)
                + "}");

    assertThat(Drawn.boxes(svg(plan, plan.nodes().get(3000))))
        .hasSizeLessThan(30)
        .contains("[broken] Result", "Unique | 2,991 levels below the top");
    assertThat(svg(plan, Plan.fromJson("{\"Plan\":{\"Node Type\":\"Result\"}}")))
        .hasSizeLessThan(12_000);
  }

  @Test
  void aNameStaysTextAndALongOneIsWholeInItsTooltip() {
    String table = "<script>&'%s\1\uFFFF" + "😀".repeat(5) + "n".repeat(25);
    String index = "i".repeat(63);
    db.execute(
        "ALTER TABLE t RENAME TO \"%s\"; ALTER INDEX t_pkey RENAME TO %s".formatted(table, index));
    Plan plan = db.explain("SELECT * FROM \"" + table + "\" WHERE id = 1");
    String svg = svg(plan, plan);

    assertThat(svg)
        .doesNotContain("<script")
        .contains("<title>Index Scan using " + index + " on &lt;script&gt;&amp;'%s  😀");
    assertThat(Drawn.boxes(svg).get(1)).contains("… | estimated 1 row");
  }
}
