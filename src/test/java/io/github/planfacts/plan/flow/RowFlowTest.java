package io.github.planfacts.plan.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.support.OnItems;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The estimated and the measured flow of one statement must tell the same story. */
class RowFlowTest extends OnItems {
  private static PlanNode lastScan(Plan plan) {
    return plan.scans().get(plan.scans().size() - 1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT * FROM t LIMIT 10                                                             |    10 | true
          SELECT * FROM t ORDER BY id LIMIT 10 OFFSET 5000                                     |  5010 | true
          SELECT * FROM t ORDER BY k LIMIT 10                                                  | 20000 | false
          SELECT k, count(*) FROM t GROUP BY k LIMIT 10                                        | 20000 | false
          WITH changed AS (UPDATE t SET k = 0 RETURNING id) SELECT * FROM changed LIMIT 10     | 20000 | false
          SELECT (SELECT k FROM t b WHERE b.id = a.k) FROM (SELECT k FROM t LIMIT 50) a        |    50 | false
          """)
  void aLimitStopsWhatStreamsAndNothingElse(String statement, double read, boolean mayBeStopped) {
    Plan estimated = db.explain(statement);
    Plan executed = db.explainAnalyze(statement);

    assertThat(RowFlow.of(executed).read(lastScan(executed))).isEqualTo(read);
    assertThat(RowFlow.of(estimated).read(lastScan(estimated)))
        .isCloseTo(read, withinPercentage(1));
    assertThat(RowFlow.of(executed).mayBeStopped(lastScan(executed))).isEqualTo(mayBeStopped);
  }

  @Test
  void twoCtesOfOneNameEachHaveTheirOwnReaders() {
    Plan plan =
        db.explainAnalyze(
            """
            (WITH c AS MATERIALIZED (TABLE t) SELECT id FROM c WHERE k = 5)
            UNION ALL (WITH c AS MATERIALIZED (TABLE t) SELECT id FROM c)
            """);
    RowFlow flow = RowFlow.of(plan);

    assertThat(plan.scans()).map(flow.needed()::of).containsExactly(1.0, 20_000.0);
    assertThat(plan.scans())
        .map(scan -> flow.kept(scan).share())
        .containsExactly(1 / 20_000.0, 1.0);
  }
}
