package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.audit.Audit;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.OnItems;
import java.sql.Connection;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.core.BaseConnection;

/** What the audit of a healthy statement costs, against the statement's own EXPLAIN ANALYZE. */
class AuditBenchmark extends OnItems {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a lookup by key                 | 300 | SELECT * FROM t WHERE id = 7
          a lookup by key with a bind     | 300 | SELECT * FROM t WHERE id = ?
          a range of 500 rows with a bind | 200 | SELECT * FROM t WHERE id < ? + 500
          an update by key                | 200 | UPDATE t SET k = 0 WHERE id = 7
          a join of two whole tables      |  10 | SELECT count(*) FROM t a JOIN t b ON a.k = b.id
          """)
  void aHealthyStatement(String what, int calls, String text) throws Exception {
    Object[] binds = text.contains("?") ? new Object[] {7} : new Object[0];
    Connection raw = database.dataSource().getConnection();
    try (PgSession session = GuardBenchmark.sessionOn(raw)) {
      Audit audit = Audit.of(session);
      String explain = "EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) " + text;
      // A change has to be rolled back on both sides.
      Action reference =
          text.startsWith("SELECT")
              ? () -> Jdbc.text(raw, explain, binds)
              : () ->
                  Subtransaction.run(
                      raw.unwrap(BaseConnection.class), () -> Jdbc.text(raw, explain, binds));

      GuardBenchmark.compare(
          "an audit of " + what + " against its EXPLAIN ANALYZE",
          calls,
          () -> assertThat(audit.findings(Sql.of(text, binds))).isEmpty(),
          reference,
          3);
    }
  }

  @Test
  void tenTimesTheNodes() throws Exception {
    Audit audit = Audit.of(db);
    db.execute(
        "CREATE TABLE small (id int, k int) PARTITION BY LIST (id); CREATE TABLE large (LIKE small) PARTITION BY LIST (id)");
    for (int id = 0; id < 2_200; id++) {
      db.execute(
          "CREATE TABLE part_%1$s PARTITION OF %2$s FOR VALUES IN (%1$s); INSERT INTO %2$s VALUES (%1$s, 1)"
              .formatted(id, id < 200 ? "small" : "large"));
    }

    GuardBenchmark.compare(
        "an audit of 2,000 scans against ten of 200",
        1,
        () -> assertThat(audit.findings(Sql.of("TABLE large"))).isEmpty(),
        () ->
            IntStream.range(0, 10)
                .forEach(run -> assertThat(audit.findings(Sql.of("TABLE small"))).isEmpty()),
        1.25);
  }
}
