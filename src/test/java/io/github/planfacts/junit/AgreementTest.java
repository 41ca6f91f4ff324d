package io.github.planfacts.junit;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.support.FactsFile;
import io.github.planfacts.support.OnSuites;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.platform.testkit.engine.Events;

/** JUnit and our files tell the same of each test. */
class AgreementTest extends OnSuites {
  static final Plan SAVED =
      Plan.fromJson(
          "{\"Plan\": {\"Node Type\": \"Index Scan\", \"Relation Name\": \"t\", \"Index Name\": \"i\"}}");

  private static void unfetched(Runnable claim) throws InterruptedException {
    Thread thread = new Thread(new FutureTask<>(claim, SAVED));
    thread.start();
    thread.join();
  }

  static void falseElsewhere() throws InterruptedException {
    unfetched(() -> assertThat(SAVED).usesIndex("none"));
  }

  private List<String> verdicts() throws IOException {
    return FactsFile.rows(results, "fact", "verdict");
  }

  @PlanTest
  static class Lost {
    @Test
    void test() throws InterruptedException {
      falseElsewhere();
    }

    @Test
    void skipped() throws InterruptedException {
      falseElsewhere();
      Assumptions.abort("for another reason");
    }

    @AfterAll
    static void last() throws InterruptedException {
      falseElsewhere();
    }
  }

  @Test
  void aClaimThatIsFalseOnAnotherThreadFailsItsTest() throws IOException {
    assertThat(failures(run(Lost.class, Map.of())))
        .hasSize(3)
        .allMatch(message -> message.contains("another thread") && message.contains("using none"));

    assertThat(verdicts()).contains("test()|broken", "skipped()|broken", "last|broken");
  }

  @Test
  void unlessGuardsOnlyReport() throws IOException {
    assertThat(failures(run(Lost.class, Map.of("planfacts.guards", "report")))).isEmpty();

    assertThat(verdicts()).contains("test()|broken", "skipped()|broken", "last|broken");
  }

  @PlanTest
  static class LostEarly {
    @BeforeAll
    static void first() throws InterruptedException {
      falseElsewhere();
    }

    @Test
    void test() {
      assertThat(SAVED).usesIndex("i");
    }
  }

  @Test
  void beforeAllTestsItFailsTheClass() throws IOException {
    assertThat(failures(run(LostEarly.class, Map.of()))).hasSize(1);

    assertThat(verdicts()).contains("first|broken").noneMatch(row -> row.startsWith("test()"));
  }

  @PlanTest
  @Execution(ExecutionMode.CONCURRENT)
  static class Together {
    private static final CyclicBarrier BOTH = new CyclicBarrier(2);

    @Test
    void one() throws Exception {
      BOTH.await(1, TimeUnit.MINUTES);
      falseElsewhere();
      BOTH.await(1, TimeUnit.MINUTES);
    }

    @Test
    void other() throws Exception {
      BOTH.await(1, TimeUnit.MINUTES);
      BOTH.await(1, TimeUnit.MINUTES);
    }
  }

  @Test
  void ofTestsThatRanTogetherNonePassesAndTheLastFails() throws IOException {
    Events events = run(Together.class, Map.of());

    // If they end at the same moment, each is the last.
    assertThat(failures(events))
        .isNotEmpty()
        .allMatch(message -> message.contains("one beside it"));
    assertThat(events.aborted().count() + events.failed().count()).isEqualTo(2);
    assertThat(verdicts()).containsExactlyInAnyOrder("one()|inconclusive", "other()|inconclusive");
  }

  @PlanTest
  static class Undecided {
    @Test
    void caught() {
      assertThat(catchThrowable(() -> assertThat(SAVED).looksUpByIndex("t"))).isNotNull();
    }

    @Test
    void elsewhere() throws InterruptedException {
      assertThat(SAVED).usesIndex("i");
      unfetched(() -> assertThat(SAVED).looksUpByIndex("t"));
    }
  }

  @Test
  void anInconclusiveClaimLeavesNoTestSuccessful() throws IOException {
    assertThat(run(Undecided.class, Map.of()).aborted().count()).isEqualTo(2);

    assertThat(verdicts()).contains("caught()|inconclusive", "elsewhere()|inconclusive");
  }

  @PlanTest
  static class NeverMade {
    NeverMade() {
      assertThat(SAVED).usesIndex("none");
    }

    @Test
    void test() {
      assertThat(SAVED).usesIndex("i");
    }
  }

  static final class FailsLate implements AfterEachCallback {
    @Override
    public void afterEach(ExtensionContext context) {
      throw new IllegalStateException("a stub was never used");
    }
  }

  @ExtendWith(FailsLate.class)
  @PlanTest
  static class FailedByAnother {
    @Test
    void test() {
      assertThat(SAVED).usesIndex("i");
    }
  }

  @Test
  void aFailureBeforeOrAfterTheTestIsInTheFiles() throws IOException {
    assertThat(failures(run(NeverMade.class, Map.of()))).hasSize(1);
    assertThat(verdicts()).containsExactly("test()|broken");

    assertThat(failures(run(FailedByAnother.class, Map.of()))).hasSize(1);
    assertThat(verdicts()).contains("after test()|inconclusive");
  }
}
