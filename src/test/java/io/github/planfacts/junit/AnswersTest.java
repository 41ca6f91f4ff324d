package io.github.planfacts.junit;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.evidence.RunFiles;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.StoryAnswer;
import io.github.planfacts.server.Database;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.FactsFile;
import io.github.planfacts.support.OnSuites;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A test's answer has what the test measured, or else it is left out. */
class AnswersTest extends OnSuites {
  private Stream<String> answers() throws IOException {
    return Files.readAllLines(results.resolve("summary.txt")).stream()
        .filter(line -> line.startsWith("  Answer: "))
        .map(line -> line.substring("  Answer: ".length()));
  }

  @PlanTest
  static class Answered {
    @Test
    @Answer("{many: rows} by {many: scan}, against {one: rows}; {size}, {one: time} and {gain}.")
    void ofPlansAndFacts(PgSession db) {
      db.execute("CREATE TABLE t AS SELECT generate_series(1, 2000) AS id");
      db.explainAnalyze(Sql.of("SELECT * FROM t").named("many"));
      assertThat(db.explainAnalyze(Sql.of("SELECT 1").named("one"))).hasNoSort();
      assertThatFigure("size", 100 / 3.0, "%").isAtLeast(1);
      Story.report("one: time", 1, "ms");
      Story.report("gain", 1, "x");
      Story.report("gain", 2.126, "x");
    }

    @Test
    @Answer("{before} heap fetches, then {after} heap fetches, and {after} again.")
    void withTheUnitWritten() {
      Story.report("before", 5005, "fetches");
      Story.report("after", 1, "fetches");
    }
  }

  @Test
  void eachNameBecomesItsLastValueWithItsUnit() throws IOException {
    assertThat(failures(run(Answered.class, Map.of()))).isEmpty();

    assertThat(answers())
        .containsExactlyInAnyOrder(
            "2,000 rows by a Seq Scan on t, against 1 row; 33.33%, 1 ms and 2.13x.",
            "5,005 heap fetches, then 1 heap fetch, and 1 fetch again.");
  }

  @Test
  @Answer("{b: rows}, {a against c: speed-up}, {b: cost} and {no plan: size}.")
  void thePlansThatItMentionsComeInItsOrder() throws IOException, NoSuchMethodException {
    try (RunFiles files = new RunFiles(results, Configuration.read());
        Database database = TestServer.items();
        PgSession db = PgSession.open(database.dataSource())) {
      Journal journal = files.journal("test", Map.of());
      Stream.of("a", "b", "c", "d")
          .forEach(name -> journal.onPlan(db.explainAnalyze(Sql.of("SELECT 1").named(name))));
      journal.onFact(Fact.reported("a against c: speed-up", "2", "x", ""));
      journal.onFact(Fact.reported("no plan: size", "2", "MB", ""));

      Answers.give(
          getClass().getDeclaredMethod("thePlansThatItMentionsComeInItsOrder"),
          journal,
          name -> false);

      assertThat(journal.answer(Verdict.HOLDS).plans()).isEqualTo(List.of("b", "a", "c"));
      assertThat(journal.answer(Verdict.BROKEN)).isEqualTo(StoryAnswer.NONE);
    }
  }

  @PlanTest
  static class Mistyped {
    @Test
    @Answer("It takes {lookup: bufers}.")
    void typo(PgSession db) {
      assertThat(db.explainAnalyze(Sql.of("SELECT 1").named("lookup"))).hasRows(1);
    }
  }

  @ParameterizedTest
  @CsvSource({"planfacts.timings, on", "planfacts.timings, off", "planfacts.version, 18.6"})
  void aNameThatWasNeverMeasuredIsASetUpError(String setting, String value) throws IOException {
    assertThat(failures(run(Mistyped.class, Map.of(setting, value))))
        .singleElement()
        .asString()
        .containsSubsequence("'lookup: bufers'", "nearest is 'lookup: buffers'", "lookup: rows");
    assertThat(FactsFile.rows(results, "fact", "verdict")).contains("typo(PgSession)|inconclusive");
  }

  @ParameterizedTest
  @CsvSource({"planfacts.scale, full", "planfacts.version, 16"})
  void butNotAtAnotherScaleOrOnAnotherVersion(String setting, String value) throws IOException {
    assertThat(failures(run(Mistyped.class, Map.of(setting, value)))).isEmpty();
    assertThat(answers()).isEmpty();
  }

  @PlanTest
  static class Unanswered {
    @Test
    @Answer("It is {size}, and {typo}.")
    void broken() {
      assertThatFigure("size", 3, "MB").isEqualTo(4);
    }

    @Test
    @Answer("It is {size}.")
    void skipped() {
      Assumptions.abort("for another reason");
    }

    @Test
    @Answer("It takes {a: median}.")
    void untimed() {}

    @Test
    @Answer("It is {size}.")
    void anotherExperiment() {
      Story.anotherExperiment("smaller");
    }

    @Test
    @Answer("It takes {count: candidate's instructions}.")
    void partlySkipped() {
      CurrentTest.listener().onFact(Fact.of("count: instructions", "", "", Verdict.SKIPPED, ""));
    }

    @Test
    @Answer("It is {size.")
    void unclosed() {
      Story.report("size", 3, "MB");
    }
  }

  @Test
  void aFigureMayBeRightlyAbsentAndNoMistakeHidesABrokenClaim() throws IOException {
    assertThat(failures(run(Unanswered.class, Map.of("planfacts.timings", "off"))))
        .hasSize(2)
        .anyMatch(message -> message.contains("Expected 4 MB"))
        .anyMatch(message -> message.contains("a brace that belongs to no name"));
    assertThat(FactsFile.rows(results, "fact", "verdict")).contains("broken()|broken");
    assertThat(answers()).isEmpty();
  }
}
