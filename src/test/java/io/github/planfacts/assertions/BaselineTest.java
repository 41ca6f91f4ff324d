package io.github.planfacts.assertions;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.guard.Guard;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.OpenJournal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BaselineTest extends OnItems {
  private static final Sql LOOKUP =
      Sql.of("SELECT * FROM t WHERE amount < ? ORDER BY k", 5).with("enable_bitmapscan", "off");

  /** As format 1 was released. This text must pass for good. */
  private static final String FORMAT_1 =
      """
      planfacts baseline, format 1

      # SELECT * FROM t WHERE amount < ? ORDER BY k
      runs <= 1
      buffers <= 13
      | Sort
      |   Index Scan using t_amount on t
      """;

  private static final String FORMAT_2 =
      FORMAT_1
          .replace("format 1", "format 2")
          .replace("on t\n", "on public.t, keys (amount by range)\n");

  @TempDir Path folder;

  private Path file() {
    return folder.resolve("orders/lookup.txt");
  }

  private void store(String text) throws IOException {
    Files.createDirectories(file().getParent());
    Files.writeString(file(), text);
  }

  private void run(String mode, Plan plan) {
    Given.settings(
        Map.of("planfacts.baselineDir", folder.toString(), "planfacts.baselines", mode),
        () -> assertThat(plan).matchesBaseline("orders/lookup"));
  }

  private Plan warm(Sql sql) {
    db.rows(sql);
    return db.explainAnalyze(sql);
  }

  @Test
  void isWrittenOnlyOnRequest() {
    Fails.saying(() -> run("check", warm(LOOKUP)), "no such file", "-Dplanfacts.baselines=write");
    assertThat(folder).isEmptyDirectory();

    run("write", warm(LOOKUP));

    assertThat(file()).hasContent(FORMAT_2);
  }

  @Test
  void theResultsSayWhatBecameOfTheFile(@TempDir Path resultsPath) throws IOException {
    try (OpenJournal open = new OpenJournal(resultsPath)) {
      Journal journal = open.journal;
      Fails.saying(() -> run("check", warm(LOOKUP)), "no such file");
      List.of("write", "write", "check").forEach(mode -> run(mode, warm(LOOKUP)));

      assertThat(journal.facts())
          .extracting(Fact::measured)
          .containsExactly("differs", "written", "unchanged", "matches");
    }
  }

  @Test
  void opensHoweverItWasSaved() throws IOException {
    for (String saved :
        List.of(
            FORMAT_1,
            "\uFEFF" + FORMAT_1,
            FORMAT_1.replace("\n", " \r\n"),
            FORMAT_1.strip(),
            FORMAT_1 + "\n# Reviewed.\n")) {
      store(saved);
      run("check", warm(LOOKUP));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pairs WHERE tenant = 5 AND id = 5 | pairs WHERE id = 5                | keys (id)
          t WHERE id = 5                    | t WHERE id > 19998                | keys (id by range)
          t WHERE k = 5                     | archive.t WHERE k = 5             | on archive.t
          t WHERE k = 5                     | t WHERE status IS NULL            | filters (status)
          t WHERE id = 5 AND k = 5          | t WHERE id = 5 AND status IS NULL | filters (status)
          """)
  void otherKeysFiltersOrSchemasAreAnotherPlan(String stored, String other, String difference) {
    db.execute(
        """
        CREATE TABLE pairs AS SELECT id % 10 AS tenant, id, k FROM t; CREATE INDEX ON pairs (tenant, id);
        CREATE SCHEMA archive; CREATE TABLE archive.t AS TABLE t; ANALYZE pairs, archive.t;
        SET enable_bitmapscan = off; SET random_page_cost = 0.1; SET cpu_index_tuple_cost = 0
        """);
    run("write", db.explain("SELECT * FROM " + stored));

    run(
        "check",
        db.explain(
            "SELECT * FROM " + stored.replace("5", "6").replace(" WHERE", " AS renamed WHERE")));
    Fails.saying(() -> run("check", db.explain("SELECT * FROM " + other)), difference);
  }

  @Test
  void aCommentMayStandOnAnyLineAndAHashInANameIsNone() throws IOException {
    for (String text : List.of(FORMAT_1, FORMAT_2)) {
      for (String saved :
          List.of(
              "# Reviewed.\n" + text,
              text.replace("\n", "  # why\n"),
              text.replace("| Sort\n", "| Sort\n  # why\n"))) {
        store(saved);
        run("check", warm(LOOKUP));
      }
    }
    db.execute("CREATE TABLE \"a #1\" (); CREATE TABLE \"a #2\" ()");
    store("planfacts baseline, format 1\nruns <= 1\n| Seq Scan on a #1 # why\n");

    run("check", db.explain("TABLE \"a #1\""));
    Fails.saying(() -> run("check", db.explain("TABLE \"a #2\"")), "this one is new");
  }

  @Test
  void aFormat1FileThatMustBeWrittenAnewKeepsTheLimitsThatHold() throws IOException {
    store(FORMAT_1.replace("13", "500") + "\nruns <= 1\n| Seq Scan on gone\n");

    run("write", warm(LOOKUP));

    assertThat(file()).hasContent(FORMAT_2.replace("13", "500"));
  }

  @Test
  void aGuardThatHasToWriteItsBaselineIsStillTriedWithoutTheIndex() {
    Guard guard = Guard.of(db, LOOKUP, plan -> plan.matchesBaseline("orders/lookup"));

    Fails.saying(
        () ->
            Given.settings(
                Map.of("planfacts.baselineDir", folder.toString(), "planfacts.baselines", "write"),
                () -> guard.failsWithout("t_open")),
        "guards nothing");
  }

  @Test
  void anotherShapeOrMoreBuffersFail() throws IOException {
    store(FORMAT_1);

    Fails.saying(
        () -> run("check", warm(LOOKUP.withoutIndex("t_amount"))),
        "+   Seq Scan on t",
        "-   Index Scan using t_amount");
    Fails.saying(() -> run("check", db.explain(LOOKUP)), "use explainAnalyze");
    store(FORMAT_1.replace("13", "2"));
    Fails.saying(() -> run("check", warm(LOOKUP)), "took 3 buffers, not at most 2");
  }

  @Test
  void writingKeepsEditsThatHoldAndFilesThatItCannotRead() throws IOException {
    String edited = FORMAT_1.replace("13", "500") + "# Why.\n";
    store(edited);
    run("write", warm(LOOKUP));
    assertThat(file()).hasContent(edited);

    store("<<<<<<< HEAD");
    assertThatThrownBy(() -> run("write", warm(LOOKUP))).isInstanceOf(SetupException.class);
    assertThat(file()).hasContent("<<<<<<< HEAD");
  }

  @ParameterizedTest
  @CsvSource({
    "format 1, format 3, Upgrade planfacts",
    "runs <= 1, <<<<<<< HEAD, Line 4",
    "buffers <= 13, buffers <= many, Line 5",
    "runs <= 1, '', without 'runs <= N'",
    "planfacts baseline, hello, Line 1"
  })
  void damageIsAnErrorThatSaysWhere(String from, String to, String message) throws IOException {
    store(FORMAT_1.replace(from, to));

    assertThatThrownBy(() -> run("check", warm(LOOKUP)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aWalkOfTheSameIndexIsAnotherPlanAndCannotShareTheName() {
    run(
        "write",
        db.explain("SELECT * FROM t WHERE id > 19000 AND status <> 'secret' ORDER BY id LIMIT 5"));
    Plan walk = db.explain("SELECT * FROM t WHERE id + 0 > 19000 ORDER BY id LIMIT 5");

    assertThat(file()).content().doesNotContain("secret");
    Fails.saying(
        () -> run("check", walk),
        "+   Index Scan using t_pkey on public.t, no condition, filters (id)");
    assertThatThrownBy(() -> run("write", walk)).hasMessageContaining("its own name");
  }

  @Test
  void aGuardsProofStoresNothing() {
    Given.settings(
        Map.of("planfacts.baselineDir", folder.toString(), "planfacts.baselines", "write"),
        () ->
            Guard.of(db, LOOKUP, plan -> plan.matchesBaseline("orders/lookup"))
                .holdsForCustomPlan()
                .failsWithout("t_amount"));

    assertThat(file()).content().contains("t_amount");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/* the user's row */ SELECT id FROM t WHERE status = 'secret'",
        "-- don't cache\nSELECT id FROM t WHERE status = 'secret'",
        "SELECT id AS \"user's\" FROM t WHERE status = 'it''s secret'",
        "SELECT id FROM t WHERE status = $$secret$$",
        "SELECT id FROM t WHERE status = E'it\\'s secret'"
      })
  void noQuotedLiteralIsStored(String statement) {
    run("write", db.explain(statement));

    assertThat(file()).content().contains("WHERE status = ").doesNotContain("secret");
  }

  @Test
  void aNameStaysInsideTheFolder() {
    assertThatThrownBy(() -> assertThat(db.explain(LOOKUP)).matchesBaseline("../pom"))
        .hasMessageContaining("cannot name a baseline");
  }

  @Test
  void aCapturesBaselineCountsRuns() {
    CapturingDataSource source = CapturingDataSource.wrap(database.dataSource());
    try (PgSession application = PgSession.open(source)) {
      BiConsumer<String, Integer> run =
          (mode, lookups) -> {
            Capture capture =
                source.capture(
                    () ->
                        IntStream.range(0, lookups)
                            .forEach(
                                id -> application.execute("SELECT * FROM t WHERE id = ?", id)));
            Given.settings(
                Map.of("planfacts.baselineDir", folder.toString(), "planfacts.baselines", mode),
                () -> assertThat(capture).matchesBaseline("page"));
          };

      Fails.saying(() -> run.accept("write", 0), "saw no statement");
      run.accept("write", 2);
      run.accept("check", 2);
      Fails.saying(() -> run.accept("check", 3), "ran 3 times, not at most 2");
    }
  }
}
