package io.github.planfacts.junit;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.support.Console;
import io.github.planfacts.support.FactsFile;
import io.github.planfacts.support.OnSuites;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What was never judged does not hold, and a published figure does not go missing. */
class EmptyStoriesTest extends OnSuites {
  private static final Plan RESULT = Plan.fromJson("{\"Plan\": {\"Node Type\": \"Result\"}}");

  @PlanTest
  static class Unjudged {
    @BeforeAll
    static void first() {
      assertThat(RESULT).hasNoSort();
    }

    @Test
    void empty() {}

    @Test
    void bare() {
      assertThat(RESULT);
    }

    @Test
    void plain() {
      assertThat(RESULT.shape()).contains("Result");
    }

    @Test
    void shown() {
      Story.report("size", 1, "MB");
    }

    @Test
    void judged() {
      assertThat(RESULT).hasNoSort();
    }

    @Test
    void judgedElsewhere() {
      CompletableFuture.runAsync(() -> assertThat(RESULT).hasNoSort()).join();
    }
  }

  @Test
  void aTestWithoutAClaimPassesButDoesNotHold() throws IOException {
    String console =
        Console.during(() -> assertThat(failures(run(Unjudged.class, Map.of()))).isEmpty());

    assertThat(FactsFile.rows(results, "fact", "verdict"))
        .contains("empty()|reported", "bare()|reported", "plain()|reported", "shown()|reported")
        .contains("judged()|holds", "judgedElsewhere()|holds");
    assertThat(console).contains("Claims: 2 hold, 0 broken, 0 inconclusive, 0 skipped, 4 reported");
  }

  @PlanTest
  static class Mistyped {
    @Test
    @Published(fact = "lookup: bufers", value = "3")
    void typo() {
      assertThatFigure("lookup: rows", 1, "rows").isEqualTo(1);
      assertThatFigure("lookup: buffers", 3, "buffers").isEqualTo(3);
    }

    @Test
    @Published(fact = "size", value = "3")
    @Published(fact = "size", value = "4")
    void twice() {
      Story.report("size", 3, "MB");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b"})
    @Published(fact = "a: size", value = "3")
    @Published(fact = "c: size", value = "3")
    void inNoInvocation(String variant) {
      Story.report(variant + ": size", 3, "MB");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"on", "off"})
  void aPublishedFigureThatNamesNoFactIsAnError(String timings) throws IOException {
    assertThat(failures(run(Mistyped.class, Map.of("planfacts.timings", timings))))
        .hasSize(3)
        .anyMatch(message -> message.matches(".*'lookup: bufers'.*'lookup: buffers'.*"))
        .anyMatch(message -> message.matches(".*'size' twice.*"))
        .anyMatch(message -> message.matches(".*'c: size'.*'[ab]: size'.*"));

    assertThat(FactsFile.rows(results, "fact", "verdict")).contains("typo()|inconclusive");
  }

  @PlanTest
  static class RightlyAbsent {
    @Test
    @Published(fact = "size", value = "3")
    void skipped() {
      Assumptions.abort("for another reason");
    }

    @Test
    @Published(fact = "size", value = "3")
    void failedEarly() {
      assertThat(RESULT).usesIndex("none");
    }

    @Test
    @Published(fact = "a: median", value = "3")
    void untimed() {
      Timing.of(Variant.of("a", () -> {})).median("a");
    }

    @Test
    @Published(fact = "size", value = "3")
    void anotherExperiment() {
      Story.anotherExperiment("smaller");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b"})
    @Published(fact = "a: size", value = "3")
    void inOneInvocation(String variant) {
      Story.report(variant + ": size", 3, "MB");
    }
  }

  @Test
  void butNotWhereTheFactIsRightlyAbsent() {
    assertThat(failures(run(RightlyAbsent.class, Map.of("planfacts.timings", "off"))))
        .singleElement()
        .asString()
        .contains("using none");
  }
}
