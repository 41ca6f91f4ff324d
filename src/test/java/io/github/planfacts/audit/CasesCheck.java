package io.github.planfacts.audit;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.support.Production;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Audits the slow and the healthy statements in the folder that {@code -Dcases} names. By default
 * that is {@code src/test/resources/cases}.
 */
class CasesCheck {
  private static final Path FOLDER =
      Path.of(System.getProperty("cases", "src/test/resources/cases"));

  static List<Case> cases() throws IOException {
    return Case.in(FOLDER);
  }

  @Test
  @DisabledIfSystemProperty(named = "cases", matches = ".+")
  void theCasesAreThoseOfThePublishedFigures() throws IOException {
    assertThat(cases()).hasSize(18).filteredOn(Case::isMissedAtAssumedSizes).hasSize(4);
    assertThat(healthyStatements()).hasSize(15);
  }

  private static List<String> healthyStatements() throws IOException {
    return Files.readAllLines(FOLDER.resolve("healthy/queries.sql")).stream()
        .filter(line -> line.endsWith(";"))
        .toList();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void aSlowStatementGetsItsCauseAndItsCheapFormNone(Case slow) {
    try (Database database = TestServer.get().createDatabase(Dataset.empty());
        PgSession owner = PgSession.open(database.dataSource());
        PgSession db = PgSession.open(database.dataSource())) {
      load(slow.folder().resolve("setup.sql"), database);
      db.execute(slow.properties().getProperty("session", ""));

      List<Finding> findings = Audit.of(db).findings(slow.sql("bad.sql"));
      System.out.println(
          slow
              + "\n"
              + findings.stream().map(Finding::toString).collect(Collectors.joining("\n"))
              + "\n");
      if (slow.isPlannedWell()) {
        assertThat(isPlannedWell(slow, db)).as("It has the plan of its cheap form").isTrue();
        assertThat(findings).isEmpty();
        return;
      }
      assertThat(findings)
          .extracting(finding -> finding.cause() + " on " + finding.table())
          .containsExactly(slow.properties().getProperty("cause") + " on " + slow.table());
      Optional<String> fix = findings.get(0).fix();
      assertThat(fix.isPresent() || slow.properties().getProperty("remedy").equals("rewrite"))
          .as("It has a fix")
          .isTrue();
      if (fix.isPresent()) {
        db.execute("BEGIN; " + fix.get());
        assertThat(Audit.of(db).findings(slow.sql("bad.sql"))).as("After its fix").isEmpty();
        db.execute("ROLLBACK");
      }
      slow.text("fix.sql").ifPresent(owner::execute);
      assertThat(Audit.of(db).findings(slow.sql("good.sql"))).as("The cheap form").isEmpty();
      assertThat(Audit.of(db), slow.sql("good.sql")).hasNoFindings();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void onTenRowsAssumedSizesFindACauseInTheSchemaOrTheStatement(Case slow) {
    try (Database database = TestServer.get().createDatabase(Dataset.empty());
        PgSession owner = PgSession.open(database.dataSource());
        PgSession db = PgSession.open(database.dataSource())) {
      load(slow.folder().resolve("setup.sql"), database);
      Production.cutToTenRows(owner);
      db.execute(slow.properties().getProperty("session", ""));
      Sql bad = slow.sql("bad.sql").at(Sizes.assumed());
      List<Finding> findings = Audit.of(db).findings(bad);
      System.out.println(slow + " at assumed sizes\n" + findings + "\n");
      slow.text("fix.sql").ifPresent(owner::execute);

      assertThat(Audit.of(db).findings(slow.sql("good.sql").at(Sizes.assumed())))
          .as("The cheap form")
          .isEmpty();
      if (slow.isMissedAtAssumedSizes() || slow.isPlannedWell()) {
        assertThat(findings).as("docs/internals.md counts it as not found").isEmpty();
        return;
      }
      assertThat(findings)
          .extracting(finding -> finding.cause() + " on " + finding.table())
          .containsExactly(slow.properties().getProperty("cause") + " on " + slow.table());
    }
  }

  private static boolean isPlannedWell(Case slow, PgSession db) {
    return slow.text("fix.sql").isEmpty()
        && db.explain(slow.sql("bad.sql")).shape().equals(db.explain(slow.sql("good.sql")).shape())
        && db.explainAnalyze(slow.sql("bad.sql")).buffers().orElseThrow()
            < 2 * db.explainAnalyze(slow.sql("good.sql")).buffers().orElseThrow();
  }

  @Test
  void noHealthyStatementGetsAny() throws IOException {
    try (Database database = TestServer.get().createDatabase(Dataset.empty());
        PgSession db = PgSession.open(database.dataSource())) {
      load(FOLDER.resolve("healthy/setup.sql"), database);
      List<String> statements = healthyStatements();

      assertThat(statements).hasSizeGreaterThan(10);
      List<Sql> healthy =
          statements.stream().map(text -> Sql.of(SqlText.withoutPlaceholders(text))).toList();
      assertThat(healthy.stream().flatMap(sql -> Audit.of(db).findings(sql).stream())).isEmpty();
      healthy.forEach(sql -> assertThat(Audit.of(db), sql).hasNoFindings());
      Production.cutToTenRows(db);
      healthy.forEach(sql -> assertThat(Audit.of(db), sql).hasNoFindings());
      assertThat(
              healthy.stream()
                  .flatMap(sql -> Audit.of(db).findings(sql.at(Sizes.assumed())).stream()))
          .as("At assumed sizes")
          .isEmpty();
    }
  }

  /** Statement by statement, as psql would, so that VACUUM can be among them. */
  static void load(Path script, Database database) {
    try (PgSession db = PgSession.open(database.dataSource())) {
      SqlText.split(
              Sql.of(SqlText.withoutPlaceholders(Uncheck.get(() -> Files.readString(script)))))
          .forEach(statement -> db.execute(statement.text()));
    }
  }
}
