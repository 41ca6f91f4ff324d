package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.TestServer;
import io.github.planfacts.support.Tpch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Audits queries on public sample databases, and checks each finding by applying its fix and
 * running the statement. It prints the tally.
 */
class SampleDatabasesCheck {
  private static final Path DATA = Path.of("../shared/data");

  @Test
  void tpch() {
    try (Database database = TestServer.get().createDatabase(new Tpch(0.05));
        PgSession db = PgSession.open(database.dataSource())) {
      List<Sql> queries = new ArrayList<>();
      for (int number = 1; number <= 22; number++) {
        List<Sql> statements = Tpch.query(number);
        statements.subList(0, statements.size() - 1).forEach(view -> db.execute(view.text()));
        queries.add(statements.get(statements.size() - 1).named("Q" + number));
      }

      assertAtMostOneInTwentyIsWrong("TPC-H", db, queries);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "sakila, postgres-sakila-schema.sql postgres-sakila-insert-data-using-copy.sql",
    "chinook, Chinook_PostgreSql.sql"
  })
  void sample(String name, String scripts) throws IOException {
    assumeTrue(
        Files.isDirectory(DATA.resolve(name)), "Needs the database in " + DATA.resolve(name));
    try (Database database =
            TestServer.get()
                .createDatabase(
                    Dataset.scripts(
                        Stream.of(scripts.split(" ")).map(DATA.resolve(name)::resolve).toList()));
        PgSession db = PgSession.open(database.dataSource())) {
      db.execute("VACUUM ANALYZE");

      assertAtMostOneInTwentyIsWrong(
          name,
          db,
          Files.readAllLines(Path.of("src/test/resources/audit", name + ".sql")).stream()
              .map(text -> Sql.of(text).named(text))
              .toList());
    }
  }

  private static void assertAtMostOneInTwentyIsWrong(String name, PgSession db, List<Sql> queries) {
    db.execute("SET max_parallel_workers_per_gather = 0; SET jit = off");
    int found = 0;
    List<String> wrong = new ArrayList<>();
    for (Sql query : queries) {
      List<Finding> findings = Audit.of(db).findings(query);
      if (!findings.isEmpty()) {
        found += findings.size();
        double speedUp = speedUp(db, query, findings);
        findings.forEach(
            finding ->
                Progress.say(
                    "%s: %s%n%s times as fast"
                        .formatted(query.name(), finding, Text.significant(speedUp, 3))));
        if (speedUp < 2) {
          findings.forEach(finding -> wrong.add(query.name()));
        }
      }
    }
    Progress.say(
        "TALLY %s: %s statements, %s findings, %s wrong %s"
            .formatted(name, queries.size(), found, wrong.size(), wrong));
    assertThat(found).isPositive();
    assertThat(wrong).hasSizeLessThanOrEqualTo(found / 20);
  }

  /**
   * By the server's clock, which the audit does not use. A finding without a fix gains nothing
   * here.
   */
  private static double speedUp(PgSession db, Sql query, List<Finding> findings) {
    double before = Double.POSITIVE_INFINITY;
    double after = Double.POSITIVE_INFINITY;
    // The machine's speed drifts, so where the gain is small the two take turns.
    for (int turn = 0; turn < 3 && (turn == 0 || before < 4 * after); turn++) {
      before = Math.min(before, fastestMillis(db, query));
      db.execute("BEGIN");
      findings.stream().flatMap(finding -> finding.fix().stream()).distinct().forEach(db::execute);
      after = Math.min(after, fastestMillis(db, query));
      db.execute("ROLLBACK");
    }
    return before / after;
  }

  /** A run of over a second is not repeated, and one of over ten is stopped and counts as ten. */
  private static double fastestMillis(PgSession db, Sql query) {
    double fastest = 10_000;
    for (int run = 0; run < 7 && (run == 0 || fastest < 1_000); run++) {
      try {
        fastest =
            Math.min(
                fastest,
                db.explainAnalyze(query.with("statement_timeout", "10s"))
                    .executionMillis()
                    .orElseThrow());
      } catch (SetupException e) {
        assertThat(e).hasMessageContaining("statement timeout");
      }
    }
    return fastest;
  }
}
