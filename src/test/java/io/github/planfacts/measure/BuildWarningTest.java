package io.github.planfacts.measure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.OpenJournal;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Only one build of each version is at hand, so a view before pg_config tells of other flags. */
class BuildWarningTest {
  private static final Dataset FLAGS_FROM_A_SETTING =
      database -> {
        try (PgSession db = PgSession.open(database)) {
          db.execute(
              "CREATE VIEW pg_config AS SELECT 'CFLAGS' AS name, current_setting('my.cflags') AS setting");
        }
      };

  private static ServerSpec compiledWith(String flags) {
    return TestServer.SPEC.with("search_path", "public,pg_catalog").with("my.cflags", flags);
  }

  @Test
  void otherFlagsAreNamedInTheTextTheFileAndOnceInTheReport(@TempDir Path folder)
      throws IOException {
    try (OpenJournal open = new OpenJournal(folder);
        BuildComparison builds =
            BuildComparison.start(compiledWith("-O2"), compiledWith("-O0"), FLAGS_FROM_A_SETTING)) {
      Journal journal = open.journal;

      builds.compare(Sql.of("SELECT 1").named("one"));
      builds.compare(Sql.of("SELECT 2").named("two"));

      String warning =
          journal.notes().stream()
              .filter(note -> note.startsWith("Warning"))
              .findFirst()
              .orElseThrow();
      assertThat(warning)
          .startsWith("Warning: the builds were compiled differently")
          .endsWith("CFLAGS of the baseline only: -O2\nCFLAGS of the candidate only: -O0");
      assertThat(builds.toString()).containsIgnoringWhitespaces(warning);
      assertThat(journal.notes()).containsOnlyOnce(warning);
      assertThat(journal.files().get("build_flags.csv"))
          .content()
          .contains("baseline,compiler,", "baseline,CFLAGS,", "-O2", "candidate,CFLAGS,", "-O0");
    }
  }
}
