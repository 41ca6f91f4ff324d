package io.github.planfacts.benchmark;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.sizes.SizingSeries;
import io.github.planfacts.sql.trial.Conditions;
import io.github.planfacts.support.TestServer;
import java.sql.Connection;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a plan at a size costs, against a raw EXPLAIN. */
class SizesBenchmark {
  @Test
  void aHundredStatementsOnFiveHundredTables() throws Exception {
    try (Database database = TestServer.get().createDatabase(Dataset.empty())) {
      Connection raw = database.dataSource().getConnection();
      for (int table = 0; table < 500; table++) {
        Jdbc.execute(
            raw,
            "CREATE TABLE t%s (id int PRIMARY KEY, parent int, name text, at timestamp); CREATE INDEX ON t%<s (parent); INSERT INTO t%<s SELECT g, g, g, now() FROM generate_series(1, 10) g"
                .formatted(table));
      }
      Jdbc.execute(raw, "ANALYZE");
      List<String> statements =
          IntStream.range(0, 100)
              .mapToObj(
                  n ->
                      "SELECT * FROM t%s a JOIN t%s b ON b.parent = a.id WHERE a.id = 7"
                          .formatted(5 * n, 5 * n + 1))
              .toList();
      try (PgSession db = GuardBenchmark.sessionOn(raw)) {
        Sizes sizes = Sizes.assumed();
        Action rawExplains =
            () -> {
              for (String text : statements) {
                Jdbc.text(raw, "EXPLAIN (FORMAT JSON, VERBOSE, SETTINGS) " + text);
              }
            };
        GuardBenchmark.compare(
            "100 statements at assumed sizes, on 500 tables, against their raw EXPLAINs",
            1,
            () -> statements.forEach(text -> db.explain(Sql.of(text).at(sizes))),
            rawExplains,
            10);
        GuardBenchmark.compare(
            "The same in one series, as the audit plans them",
            1,
            () -> {
              try (SizingSeries series = new SizingSeries()) {
                Conditions shared = Conditions.NONE.withSizes(sizes.source().in(series));
                statements.forEach(text -> db.explain(Sql.of(text).under(shared)));
              }
            },
            rawExplains,
            10);
      }
    }
  }
}
