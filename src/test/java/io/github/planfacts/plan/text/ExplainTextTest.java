package io.github.planfacts.plan.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.plan.Plan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplainTextTest {
  private static final ExplainText PLAN =
      new ExplainText(
          """
      HashAggregate  (cost=1.50..2.00 rows=10 width=4) (actual rows=10.00 loops=1)
        Batches: 1  Memory Usage: 24kB
        Buffers: shared hit=900
        ->  Seq Scan on t2 t_1 (actual rows=2.50 loops=2)
      Planning:
        Memory: used=8kB  allocated=16kB
        Buffers: shared hit=12 read=3 dirtied=1, local hit=2, temp read=50
      """);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Aggregate             | true
      Hash                  | true
      HashAggregate (cost=  | true
      actual rows=10 loops  | true
      actual rows=10        | true
      actual rows=1         | false
      actual rows=2         | false
      50 loops              | false
      Usage: 24             | true
      Seq Scan on t         | false
      Seq Scan on t2        | true
      t2 t_                 | true
      ggregate              | false
      seq scan              | false
      """)
  void aNameOrANumberCountsOnlyAsAWhole(String text, boolean isThere) {
    assertThat(PLAN.lineWith(text).isPresent()).isEqualTo(isThere);
  }

  @Test
  void planningCountsItsOwnSharedAndLocalBuffers() {
    assertThat(withTotals(PLAN.text(), true).planningBuffers()).hasValue(17);
    assertThat(withTotals(PLAN.text(), true).planningKilobytes()).hasValue(8);
    assertThat(withTotals(PLAN.text(), false).planningBuffers()).isEmpty();
    assertThat(
            withTotals("Result\n  Buffers: shared hit=1\nPlanning Time: 1 ms", true)
                .planningBuffers())
        .hasValue(0);
  }

  private static Plan withTotals(String text, boolean hasBuffers) {
    return Plan.fromJson(
        Totals.addedTo("{\"Plan\": {\"Node Type\": \"Result\"}}", text, hasBuffers));
  }
}
