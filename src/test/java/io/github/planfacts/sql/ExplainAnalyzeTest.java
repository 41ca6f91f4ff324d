package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.support.OnItems;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;

/** What one execution under EXPLAIN tells about the whole statement. */
class ExplainAnalyzeTest extends OnItems {
  private static final String LOOKUP = "SELECT * FROM parted WHERE v = 1";

  @Test
  void aNewSessionsFirstPlanCostsWhatItDoesInPsql() throws SQLException {
    db.execute("CREATE TABLE parted (k int, v int) PARTITION BY LIST (k)");
    db.execute(
        "DO $$ BEGIN FOR k IN 1..200 LOOP EXECUTE format('CREATE TABLE p%s PARTITION OF parted FOR VALUES IN (%1$s)', k); END LOOP; END $$");
    try (Connection plain = database.dataSource().getConnection();
        PgSession fresh = PgSession.open(database.dataSource())) {
      long expected =
          Plan.fromJson(Jdbc.text(plain, "EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) " + LOOKUP))
              .planningBuffers()
              .orElseThrow();

      Plan first = fresh.explainAnalyze(LOOKUP);

      assertThat(expected).isGreaterThan(500);
      assertThat(first.planningBuffers().orElseThrow())
          .isCloseTo(expected, Percentage.withPercentage(5));
      assertThat(fresh.explainAnalyze(LOOKUP).planningBuffers()).hasValue(0);
    }
  }

  @Test
  void eachOptionGivesItsFigureAndNoneIsGivenUnasked() {
    Sql update = Sql.of("UPDATE t SET k = 0 WHERE id <= 100 RETURNING repeat('x', 10240)");
    boolean hasAll = db.number("SELECT current_setting('server_version_num')::int") >= 170_000;

    Plan asked = db.explainAnalyze(update.explaining(ExplainOption.values()));
    Plan unasked = db.explainAnalyze(update);

    assertThat(asked.walBytes().orElseThrow()).isGreaterThan(100 * 50);
    assertThat(asked.planningKilobytes().isPresent()).isEqualTo(hasAll);
    assertThat(asked.outputKilobytes())
        .isEqualTo(hasAll ? OptionalLong.of(1_001) : OptionalLong.empty());
    assertThat(List.of(unasked.walBytes(), unasked.planningKilobytes(), unasked.outputKilobytes()))
        .containsOnly(OptionalLong.empty());
  }

  @Test
  void aStatementWithoutAPlanIsToldSo() {
    for (String utility : List.of("CREATE INDEX ON t (k)", "VACUUM t")) {
      assertThatThrownBy(() -> db.explain(utility))
          .hasMessageContaining("Only a query or a change of rows has a plan")
          .hasMessageNotContaining("syntax");
      assertThatThrownBy(() -> db.explainAnalyze(utility)).hasMessageContaining("can be timed");
    }
  }
}
