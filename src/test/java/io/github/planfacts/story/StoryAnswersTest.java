package io.github.planfacts.story;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.report.run.StoryAnswer;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.TestServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The directive {@code answer}. */
class StoryAnswersTest extends OnStories {
  private static final String ONE = "--@ measure one~--@ expect one.rows = 1~SELECT 1;~";
  private static final String MANY = "--@ measure many~SELECT generate_series(1, 2000);~";

  private StoryAnswer answerOf(String story) {
    return assertHolds(run(story)).test().answer();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s" + ONE + MANY,
        ONE + "%s" + MANY,
        ONE + MANY + "%s",
        "%sSELECT;~" + ONE + MANY
      })
  void itSeesEveryMeasureWhereverItStands(String story) {
    String line = "--@ answer {many.rows} rows against {one.rows} rows, or {many.rows}.~";

    assertThat(answerOf(story.formatted(line)))
        .isEqualTo(new StoryAnswer("2,000 rows against 1 row, or 2,000.", List.of("many", "one")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {many.rows / 3} times                | 666.7 times
      {:n} and {major > 10}                | 7 and true
      a {one.plan #>> '{Plan,Node Type}'}. | a Result.
      {concat('password=', 'secret')}         | password=***
      """)
  void itsBracesHoldWhatAConditionSees(String written, String shown) {
    assertThat(answerOf("\\set n 7~--@ answer " + written + "~" + ONE + MANY).sentence())
        .isEqualTo(shown);
  }

  @Test
  void theLinesThatApplyAreJoined() {
    String story =
        """
        --@ measure one
        --@ expect one.rows = 1
        --@ when major < 10
        --@ answer Old: {one.heap_fetches}.
        --@ when major >= 10
        --@ answer New: {one.rows}.
        SELECT 1;
        \\if false
        --@ answer Never.
        \\endif
        --@ answer Always.
        """;

    assertThat(answerOf(story).sentence()).isEqualTo("New: 1. Always.");
  }

  @Test
  void aVaryGivesItsFirstAndItsLastRun() {
    String story =
        "--@ vary n 1 2 3~--@ answer {m.rows} rows.~--@ measure m~--@ expect m.rows = :n~SELECT generate_series(1, :n);";

    assertThat(answerOf(story))
        .isEqualTo(
            new StoryAnswer("With n=1: 1 row. With n=3: 3 rows.", List.of("n=1, m", "n=3, m")));
  }

  @Test
  void aSpeedUpIsThereUnlessTimingsAreOff() {
    String story =
        "--@ answer {one against slow: speed-up} as fast.~--@ measure slow~SELECT pg_sleep(0.03);~"
            + ONE.replace("~SELECT", "~--@ faster one slow~SELECT");

    assertThat(answerOf(story).sentence()).matches("[\\d,.]+x as fast\\.");
    assertThat(Given.settings(Map.of("planfacts.timings", "off"), () -> answerOf(story)))
        .isEqualTo(StoryAnswer.NONE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--@ answer {many.rows}~\\if false~" + MANY + "\\endif~",
        "--@ on container:other~--@ answer {one.heap_fetches}~"
      })
  void aFigureOfASkippedPartOrOfAnotherVersionLeavesNoAnswer(String start) {
    assertThat(answerOf(start + ONE)).isEqualTo(StoryAnswer.NONE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {on.rows}                   | No measure has the name 'on'
      {one.bufers}                | A measure has no 'bufers'. It has rows, buffers
      {rows}                      | The story measures: many, one.
      {one.heap_fetches}          | one.heap_fetches was not collected
      {one against many: speed-up} | The story measures: many, one.
      {one.rows                   | a brace that belongs to no name
      """)
  void aNameThatWasNeverMeasuredIsAMistake(String written, String message) {
    String start = "--@ on %s~--@ answer %s~".formatted(TestServer.VERSION, written);

    assertMistake(run(start + ONE + MANY), 2, message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{m.rows}", "{typo.rows}"})
  void aBrokenClaimHasNoAnswerAndOutranksAMistakeInIt(String written) {
    StoryResult result =
        run(
            "--@ vary n 1 2~--@ answer "
                + written
                + "~--@ measure m~--@ expect m.rows = 1~SELECT generate_series(1, :n);");

    assertBroken(result).hasMessageContaining("m.rows is 2");
    assertThat(result.test().answer()).isEqualTo(StoryAnswer.NONE);
  }

  @Test
  void aCountThatTheServerRoundsCoarselyIsARange() {
    StoryResult result =
        assertHolds(
            run(
                "--@ answer It removes {m.rows_removed} rows.~--@ measure m~--@ expect m.rows = 600~"
                    + "SELECT FROM generate_series(1, 1000) g, LATERAL (SELECT FROM generate_series(g, g) h WHERE h % 10 >= 4 OFFSET 0) x;"));

    assertThat(result.test().answer().sentence()).isEqualTo("It removes 0 to 500 rows.");
    assertThat(result.test().facts())
        .extracting(fact -> fact.name() + ": " + fact.measured())
        .contains("m: rows removed: 0 to 500");
  }

  @Test
  void aFigureThatABrokenPlanLacksIsNoFurtherMistake() {
    StoryResult result =
        run(
            "--@ on %s~--@ answer {m.heap_fetches}~--@ measure m~--@ shows Index Only Scan~SELECT 1;"
                .formatted(TestServer.VERSION));

    assertBroken(result).hasMessageNotContaining("was not collected").hasNoSuppressedExceptions();
  }
}
