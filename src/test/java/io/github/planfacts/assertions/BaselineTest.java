package io.github.planfacts.assertions;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.guard.Guard;
import io.github.planfacts.internal.evidence.Fact;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.internal.evidence.ResultsFolder;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OnItems;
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

    assertThat(file()).hasContent(FORMAT_1);
  }

  @Test
  void theResultsSayWhatBecameOfTheFile(@TempDir Path resultsPath) throws IOException {
    try (ResultsFolder results = ResultsFolder.open(resultsPath)) {
      Journal journal = new Journal(results, "test", Map.of());
      Journal.use(journal);
      Fails.saying(() -> run("check", warm(LOOKUP)), "no such file");
      List.of("write", "write", "check").forEach(mode -> run(mode, warm(LOOKUP)));

      assertThat(journal.facts())
          .extracting(Fact::measured)
          .containsExactly("differs", "written", "unchanged", "matches");
    } finally {
      Journal.use(null);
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
    "format 1, format 2, Upgrade planfacts",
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
        () -> run("check", walk), "+   Index Scan using t_pkey on t, no condition, filtered");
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
