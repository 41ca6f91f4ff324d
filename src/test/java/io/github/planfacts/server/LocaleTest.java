package io.github.planfacts.server;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.base.machine.Platform;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Console;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OnSuites;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Our databases sort by a language, where a plain index serves no prefix, unless C is asked for.
 */
class LocaleTest {
  private static final String PREFIX = "SELECT * FROM names WHERE name LIKE 'n777%'";
  private static final String NAMES =
      """
      CREATE TABLE names AS SELECT 'n' || g AS name FROM generate_series(1, 20000) g;
      CREATE INDEX ON names (name); ANALYZE names;
      """;

  /** Checks whether a plain index serves a prefix, and returns the order of "a" and "B". */
  private static String order(PostgresServer server, Dataset dataset, boolean servesPrefix) {
    try (Database database = server.createDatabase(dataset);
        PgSession db = PgSession.open(database.dataSource())) {
      db.execute(NAMES);
      if (servesPrefix) {
        assertThat(db.explain(PREFIX)).looksUpByIndex("names");
      } else {
        Fails.saying(
            () -> assertThat(db.explain(PREFIX)).looksUpByIndex("names"), "text_pattern_ops");
      }
      return String.valueOf(
          db.rows(Sql.of("SELECT string_agg(x, '' ORDER BY x) FROM unnest('{a,B}'::text[]) x"))
              .get(0)
              .get(0));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"14", "18"})
  void aPlainIndexServesNoPrefix(String version) {
    List<String> orders = new ArrayList<>();
    try (PostgresServer server = ServerSpec.embedded(version).start()) {
      String console = Console.during(() -> orders.add(order(server, Dataset.empty(), false)));

      assertThat(orders).containsExactly(console.contains("get C.UTF-8") ? "Ba" : "aB");
    }
  }

  @Test
  void aDumpOfADatabaseInCGetsC(@TempDir Path folder) throws IOException {
    Path dump = folder.resolve("dump.sql");
    String create = "SET lock_timeout = 0;\nCREATE DATABASE shop WITH LOCALE = '%s';\n\\c shop\n";

    Files.writeString(dump, create.formatted("C"));
    assertThat(order(TestServer.get(), Dataset.scripts(dump), true)).isEqualTo("Ba");
    Files.writeString(dump, create.formatted("English_United States.1252"));
    assertThat(order(TestServer.get(), Dataset.scripts(dump), false)).isEqualTo("aB");
  }

  @Test
  void aDatasetThatNamesCGetsItWhateverTheSettingSays() {
    Given.setting(
        "planfacts.locale",
        "de_DE.UTF-8",
        () ->
            assertThat(order(TestServer.get(), Dataset.inLocale("C", Dataset.empty()), true))
                .isEqualTo("Ba"));
  }

  @Nested
  class OfAStory extends OnSuites {
    @PlanTest(locale = "C")
    static class InC {
      @Test
      void prefix(PgSession db) {
        db.execute(NAMES);
        assertThat(db.explain(PREFIX)).looksUpByIndex("names");
      }
    }

    @Test
    void isTheOneThatItNames() {
      assertThat(failures(run(InC.class, Map.of()))).isEmpty();
      assertThat(results.resolve("run_metadata.csv")).content().contains("locale,C (libc),InC");
    }
  }

  /** An installation whose server finds no locale but those that the C library brings. */
  private static PostgresServer withoutLocales(String version, Path home) throws IOException {
    Path bin = LocalServers.home(Versions.exact(version)).resolve("bin");
    WorkArea.createOpen(home);
    for (String program : List.of("initdb", "pg_ctl", "postgres")) {
      String script =
          "#!/bin/sh\nLOCPATH='%s' exec '%s' \"$@\"\n".formatted(home, bin.resolve(program));
      WorkArea.permit(Files.writeString(home.resolve(program), script), "rwxr-xr-x");
    }
    return ServerSpec.installation(home).start();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void withoutTheSystemsLocaleIcuStandsIn(@TempDir Path home) throws IOException {
    try (PostgresServer server = withoutLocales("18", home)) {
      assertThat(order(server, Dataset.empty(), false)).isEqualTo("aB");
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void withoutIcuTooThePlansAreStillALanguages(@TempDir Path home) throws IOException {
    assumeFalse(Files.exists(Path.of("/usr/lib/locale/en_US.utf8")) || Platform.isAlpine());
    try (PostgresServer server = withoutLocales("14", home)) {
      assertThat(Console.during(() -> order(server, Dataset.empty(), false)))
          .contains("its databases get C.UTF-8");
      assertThatThrownBy(
              () -> server.createDatabase(Dataset.inLocale("en_US.UTF-8", Dataset.empty())))
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("has no locale en_US.UTF-8");
    }
  }
}
