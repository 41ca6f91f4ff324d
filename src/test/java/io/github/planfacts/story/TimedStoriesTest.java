package io.github.planfacts.story;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.Verdict;
import io.github.planfacts.support.Given;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sleeps make each ratio far larger than any noise. */
class TimedStoriesTest extends OnStories {
  private static final String BY_SETTING =
      """
      --@ measure slow
      SELECT pg_sleep(CASE current_setting('work_mem') WHEN '1MB' THEN 0 ELSE 0.03 END);
      SET work_mem = '1MB';
      --@ measure fast
      --@ %s
      SELECT pg_sleep(CASE current_setting('work_mem') WHEN '1MB' THEN 0 ELSE 0.03 END);
      """;

  @ParameterizedTest
  @CsvSource({
    "faster fast slow 2, faster slow fast",
    "no-slower fast slow 1.1, no-slower slow fast 2"
  })
  void eachSideIsTimedUnderItsOwnSettings(String truth, String falsehood) {
    assertThat(assertHolds(run(BY_SETTING.formatted(truth))).evidence().samples())
        .containsOnlyKeys("fast", "slow");
    assertBroken(run(BY_SETTING.formatted(falsehood)))
        .hasMessageContainingAll("line 5", "Expected a speed-up");
  }

  @Test
  void aSideDoesWithoutAnIndexThatCameLater() {
    String lookup = "~SELECT * FROM t WHERE b + (SELECT 0) > 0 AND b = 42;~";

    assertHolds(
        run(
            TABLE
                + "--@ measure without"
                + lookup
                + "CREATE INDEX t_b ON t (b);~--@ measure with~--@ faster with without"
                + lookup
                + "--@ measure afterwards~--@ shows using t_b"
                + lookup));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
    | SELECT * FROM t WHERE a = 1  | DROP INDEX t_a;                                   | The index public.t_a is gone
    | SELECT count(b) FROM t       | UPDATE t SET b = 0 WHERE id = 1;                  | line 8 makes a difference
    | UPDATE t SET b = b WHERE id = 1 | ALTER TABLE t ADD CHECK (b > 0);               | line 8 makes a difference
    | SELECT 1                     | CREATE FUNCTION f() RETURNS int RETURN 1;         | line 8 makes a difference
    BEGIN; ALTER TABLE t ADD c int; | SELECT 1 | ROLLBACK;                             | line 5 makes a difference
    | DELETE FROM t WHERE b < 9000 | SELECT 1;                                         | 'old' no longer does what it did in line 7
    DELETE FROM t WHERE id = 1; | SELECT id FROM t WHERE id < 50 | VACUUM (INDEX_CLEANUP ON) t; | 'old' no longer does what it did in line 7
    | UPDATE t SET b = b WHERE id = 1 | SET synchronous_commit = off;                  | its commit is not timed
    ALTER TABLE t ADD FOREIGN KEY (b) REFERENCES t INITIALLY DEFERRED; | UPDATE t SET b = 2 WHERE id = 1 | SELECT 1; | its commit is not timed
    """)
  void aSideThatWouldNotDoWhatItDidIsNotTimed(
      String before, String statement, String between, String message) {
    String story =
        TABLE
            + Objects.toString(before, "")
            + "~--@ measure old~"
            + statement
            + ";~"
            + between
            + "~--@ measure new~--@ no-slower old new 2~"
            + statement;

    assertMistake(run(story), 10, message);
  }

  @Test
  void aChangeThatWasRolledBackAndACustomSettingAreNoObstacle() {
    String sleep = "~SELECT pg_sleep(current_setting('my.pause')::float);~";

    assertHolds(
        run(
            TABLE
                + "SET my.pause = 0.03;~--@ measure slow"
                + sleep
                + "BEGIN; DELETE FROM t; ROLLBACK; SET my.pause = 0;~--@ measure fast~--@ faster fast slow 2"
                + sleep));
  }

  @Test
  void aCrossoverByTime() {
    String story =
        "--@ vary n 1 2~--@ measure rising~SELECT pg_sleep((:n - 1) * 0.03);~--@ measure falling~--@ crossover %s by time~SELECT pg_sleep((2 - :n) * 0.03);";

    assertThat(assertHolds(run(story.formatted("rising falling"))).evidence().files())
        .containsKey("rising_against_falling_by_time.svg");
    assertBroken(run(story.formatted("falling rising")));
  }

  @Test
  void withTimingsOffTheOtherClaimsStillCount() {
    Given.setting(
        "planfacts.timings",
        "off",
        () -> {
          assertThat(run(BY_SETTING.formatted("faster slow fast")).test().outcome().verdict())
              .isEqualTo(Verdict.SKIPPED);
          assertBroken(run(BY_SETTING.formatted("faster slow fast~--@ expect false")));
        });
  }
}
