package io.github.planfacts.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Production;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Audits the everyday slow statements in {@code src/test/resources/everyday}, on their real rows
 * and on a test's few rows at assumed sizes.
 */
class EverydayCheck {
  private static final Path FOLDER = Path.of("src/test/resources/everyday");
  private static final List<String> ONLY_RISKS =
      List.of("latest-of-every-group", "purge-soft-deleted", "update-to-same-values");

  static List<Case> cases() throws IOException {
    return Case.in(FOLDER);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void aSlowStatementIsFoundEachFixHelpsAndItsCheapFormIsNone(Case slow) {
    try (Database real = loaded(slow.folder().resolve("setup.sql"));
        Database tiny = loaded(slow.folder().resolve("tiny.sql"));
        PgSession production = PgSession.open(real.dataSource());
        PgSession test = PgSession.open(tiny.dataSource())) {
      Sql bad = slow.sql("bad.sql");
      List<Finding> measured = Audit.of(production).findings(bad);
      List<Finding> findings = Audit.of(test).findings(bad.at(Sizes.assumed()));
      List<Finding> risks = Audit.of(test).risks(bad.at(Sizes.assumed()));

      boolean isARisk = ONLY_RISKS.contains(slow.toString());
      assertThat(isARisk ? findings : risks).isEmpty();
      for (List<Finding> told : List.of(measured, isARisk ? risks : findings)) {
        assertThat(told).hasSize(1);
        assertThat(slow.causes()).contains(told.get(0).cause());
        assertThat(slow.properties().getProperty("table").split(",", -1))
            .contains(told.get(0).table().replace("public.", ""));
        told.get(0).fix().ifPresent(fix -> assertHelps(fix, bad, production));
      }
      slow.text("fix.sql")
          .ifPresent(fix -> Stream.of(production, test).forEach(db -> db.execute(fix)));
      assertThat(Audit.of(production).findings(slow.sql("good.sql"))).isEmpty();
      assertThat(Audit.of(test).findings(slow.sql("good.sql").at(Sizes.assumed()))).isEmpty();
    }
  }

  private static void assertHelps(String fix, Sql slow, PgSession db) {
    long before = db.explainAnalyze(slow).buffers().orElseThrow();
    db.execute("BEGIN; " + fix);
    assertThat(db.explainAnalyze(slow).buffers().orElseThrow()).as(fix).isLessThan(before / 5);
    db.execute("ROLLBACK");
  }

  @Test
  void noHealthyStatementGetsAFindingOnRowsAtAssumedSizesOrWithAnExport(@TempDir Path folder)
      throws IOException {
    try (Database real = loaded(FOLDER.resolve("healthy/setup.sql"));
        Database tiny = loaded(FOLDER.resolve("healthy/tiny.sql"));
        PgSession production = PgSession.open(real.dataSource());
        PgSession test = PgSession.open(tiny.dataSource())) {
      List<Sql> healthy =
          Files.readAllLines(FOLDER.resolve("healthy/queries.sql")).stream().map(Sql::of).toList();

      assertThat(healthy).hasSize(3).flatMap(Audit.of(production)::findings).isEmpty();
      for (Sizes sizes :
          List.of(
              Sizes.assumed(),
              Production.sizes(production, "", folder.resolve("bare")),
              Production.sizes(production, "*", folder.resolve("all")))) {
        assertThat(healthy)
            .as("At %s", sizes)
            .flatMap(sql -> Audit.of(test).findings(sql.at(sizes)))
            .isEmpty();
      }
    }
  }

  private static Database loaded(Path script) {
    Database database = TestServer.get().createDatabase(Dataset.empty());
    CasesCheck.load(script, database);
    return database;
  }
}
