package io.github.planfacts.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.assertions.PlanAssertions;
import io.github.planfacts.audit.Audit;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Production;
import io.github.planfacts.support.Shell;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Nothing may depend on the language of the server's messages. Debian's server has translations.
 */
class GermanServerCheck {
  private static final Sql BY_K = Sql.of("SELECT * FROM t WHERE k = ?", 5);
  private static Optional<PostgresServer> server = Optional.empty();

  @TempDir Path folder;
  private Database database;
  private PgSession db;

  @BeforeAll
  static void start() {
    Optional<Path> home =
        IntStream.range(14, 30)
            .mapToObj(major -> Path.of("/usr/lib/postgresql/" + major))
            .filter(path -> Files.isExecutable(path.resolve("bin/postgres")))
            .findFirst();
    assumeTrue(home.isPresent(), "Needs Debian's package postgresql");
    assumeTrue(
        Shell.run("locale", "-a").contains("de_DE.utf8"),
        "Needs a German locale: localedef -i de_DE -f UTF-8 de_DE.UTF-8");
    server =
        Optional.of(ServerSpec.installation(home.get()).with("lc_messages", "de_DE.UTF-8").start());
  }

  @AfterAll
  static void stop() {
    server.ifPresent(PostgresServer::close);
  }

  @BeforeEach
  void open() {
    database = server.orElseThrow().createDatabase(TestServer.ITEMS);
    db = PgSession.open(database.dataSource());
    assertThatThrownBy(() -> db.execute("SELECT 1 / 0"))
        .hasMessageContaining("Division durch Null");
  }

  @AfterEach
  void close() {
    db.close();
    database.close();
  }

  private PgSession ordinary() {
    db.execute(
        "CREATE ROLE %s LOGIN PASSWORD 'app' IN ROLE pg_read_all_data".formatted(database.name()));
    return PgSession.open(TestServer.as(database.name(), "app", database));
  }

  @Test
  void theExportIsTheSameAsInEnglish() {
    String german = Production.export(db, "");
    db.execute("SET lc_messages = 'C'");

    assertThat(german).contains("random_page_cost").isEqualTo(Production.export(db, ""));
  }

  @Test
  void productionsSettingsApply() throws IOException {
    db.execute("SET lc_messages = 'C'; SET cpu_tuple_cost = 1");
    Sizes sizes = Production.sizes(db, "", folder.resolve("production.sizes"));
    db.execute("RESET ALL");

    assertThat(db.explain(BY_K.at(sizes)).root().number("Total Cost").orElseThrow())
        .isGreaterThan(10_000);
  }

  @Test
  void theSessionsSettingsApplyOnTheCopy() {
    try (PgSession app = ordinary()) {
      app.execute("SET enable_indexscan = off; SET enable_bitmapscan = off");

      assertThat(app.explain(Sql.of("SELECT * FROM t WHERE id = 1").at(Sizes.assumed())).shape())
          .contains("Seq Scan");
    }
  }

  @Test
  void aTimeoutNamesItsRemedy() {
    assertThatThrownBy(() -> db.execute("SET statement_timeout = 10; SELECT pg_sleep(5)"))
        .hasMessageContaining("-Dplanfacts.timeout");
  }

  @Test
  void aFindingQuotesARefusalWithoutItsSeverity() {
    try (PgSession app = ordinary()) {
      assertThat(Audit.of(app).findings(BY_K))
          .singleElement()
          .asString()
          .contains("Eigentümer")
          .doesNotContain("FEHLER");
    }
  }

  @Test
  void aCaptureTellsAStatementsPlanFromThoseOfItsFunctions() {
    db.execute(
        "CREATE FUNCTION one() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT k FROM t WHERE id = 1); END'");
    CapturingDataSource source =
        CapturingDataSource.wrap(
            database.dataSource(Map.of("log_parameter_max_length_on_error", "64")));

    Capture capture =
        source.capture(
            () -> {
              try (Connection connection = source.getConnection();
                  PreparedStatement statement =
                      connection.prepareStatement("SELECT one() FROM t WHERE id = ?")) {
                statement.setInt(1, 5);
                for (int run = 0; run < 2; run++) {
                  statement.execute();
                }
              }
            });

    assertThat(capture.plans()).hasSize(4);
    PlanAssertions.assertThat(capture).looksUpByIndex("t");
  }

  @Test
  void aScriptsErrorHasItsLineAndNoPassword() throws IOException {
    Path rows =
        Files.writeString(
            folder.resolve("rows.sql"), "CREATE TABLE n (v int);\nCOPY n FROM stdin;\n1\nx\n\\.\n");
    Path role =
        Files.writeString(
            folder.resolve("role.sql"),
            "CREATE USER MAPPING FOR PUBLIC SERVER s OPTIONS (password 'a' 'sesame');\n");

    assertThatThrownBy(() -> server.orElseThrow().createDatabase(Dataset.scripts(rows)))
        .hasMessageContaining("rows.sql, line 4");
    assertThatThrownBy(() -> server.orElseThrow().createDatabase(Dataset.scripts(role)))
        .hasMessageContaining("Syntaxfehler")
        .hasMessageNotContaining("sesame");
  }
}
