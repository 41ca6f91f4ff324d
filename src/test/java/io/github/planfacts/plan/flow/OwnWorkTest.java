package io.github.planfacts.plan.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.OnItems;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OwnWorkTest extends OnItems {
  private static final String PARALLEL =
      "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;";

  /** EXPLAIN counts the subquery's pages in whichever node asked for its rows. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM t WHERE k = (SELECT max(k) FROM t)",
        "SELECT count(*) FROM t WHERE k = (SELECT max(k) FROM t)",
        "SELECT count(*), (SELECT max(k) FROM t) FROM t",
        "SELECT count(*) FROM t a JOIN t b USING (k) WHERE b.status < (SELECT max(status) FROM t)",
        "SELECT count(*) FROM t a JOIN t b USING (k) WHERE a.status <= (SELECT max(status) FROM t) AND b.k + 0 > 9",
        "WITH c AS MATERIALIZED (SELECT k FROM t) SELECT count(*) FROM c a JOIN c b USING (k)",
        "WITH c AS MATERIALIZED (SELECT k FROM t), d AS MATERIALIZED (SELECT k FROM c) SELECT count(*) FROM d",
        "SELECT g, (SELECT count(*) FROM t WHERE k = g) FROM generate_series(1, 3) g"
      })
  void eachSeqScanHasItsTablesPagesAndNoOtherNodeHasAny(String query) {
    double pages = (double) db.number("SELECT relpages FROM pg_class WHERE relname = 't'");
    db.rows(Sql.of(query)); // The first execution also reads the catalog.
    Plan plan = db.explainAnalyze(query);
    RowFlow flow = RowFlow.of(plan);
    OwnWork work = new OwnWork(flow);

    assertThat(plan.nodes())
        .allSatisfy(
            node ->
                assertThat(work.of(node))
                    .as("%s in%n%s", node, plan)
                    .isEqualTo(node.is(NodeKind.SEQ_SCAN) ? pages * flow.loops(node) : 0));
    assertThat(work.total()).isEqualTo((double) plan.buffers().orElseThrow());
  }

  @Test
  void workersShareOneReadingAndTheirGatherRunsTheInitPlan() {
    db.execute(PARALLEL + "CREATE TABLE few AS SELECT generate_series(1, 900) AS n");
    double pages = (double) db.number("SELECT relpages FROM pg_class WHERE relname = 't'");
    Plan plan = db.explainAnalyze("SELECT count(*) FROM t WHERE k > (SELECT max(n) FROM few)");
    OwnWork work = new OwnWork(RowFlow.of(plan));

    assertThat(plan.scans()).allMatch(PlanNode::isParallel);
    assertThat(plan.scans().stream().map(work::of)).containsExactly(4.0, pages);
  }

  @Test
  void aChangeThatNothingReadsAddsToTheWork() {
    Plan plan = db.explainAnalyze("WITH gone AS (DELETE FROM t WHERE k = 1) SELECT 1");
    OwnWork work = new OwnWork(RowFlow.of(plan));

    assertThat(work.of(plan.root())).isZero();
    assertThat(work.of(plan.scans().get(0))).isGreaterThan(100);
  }

  @Test
  void theCostOfARepeatedLookupIsItsOwnAndNotItsJoins() {
    db.execute("SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_memoize = off");
    Plan plan = db.explain("SELECT * FROM t a JOIN t b ON b.id = a.k");
    OwnWork work = new OwnWork(RowFlow.of(plan));
    List<PlanNode> scans = plan.scans();

    assertThat(work.total()).isCloseTo(plan.root().estimate().totalCost(), within(0.01));
    assertThat(work.of(scans.get(0))).isCloseTo(scans.get(0).estimate().totalCost(), within(0.01));
    assertThat(work.of(scans.get(1)) / work.total()).isGreaterThan(0.9);
  }

  @Test
  void aScanUnderALimitCostsOnlyWhatIsRead() {
    Plan plan = db.explain("SELECT * FROM t LIMIT 200");

    assertThat(new OwnWork(RowFlow.of(plan)).of(plan.scans().get(0)))
        .isCloseTo(plan.root().estimate().totalCost(), within(0.01));
  }
}
