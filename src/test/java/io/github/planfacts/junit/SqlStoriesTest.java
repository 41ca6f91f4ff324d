package io.github.planfacts.junit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.FactsFile;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.RunTests;
import io.github.planfacts.support.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

class SqlStoriesTest {
  @TempDir Path results;

  static class Three {
    @SqlStories("src/test/resources/stories")
    void stories() {}
  }

  private TestExecutionSummary run(String story) {
    return Given.settings(
        Map.of(
            "planfacts.results",
            results.toString(),
            "planfacts.server",
            "embedded",
            "planfacts.version",
            TestServer.VERSION,
            "planfacts.story",
            story),
        () -> RunTests.run(Three.class.getName(), new SummaryGeneratingListener()));
  }

  @Test
  void eachFileIsATestWithItsOwnVerdict() throws IOException {
    TestExecutionSummary summary = run("");

    assertThat(summary.getTestsSucceededCount()).isOne();
    assertThat(summary.getFailures())
        .extracting(
            failure ->
                failure.getTestIdentifier().getDisplayName()
                    + ": "
                    + failure.getException().getClass().getSimpleName())
        .containsExactly("One row is two.: AssertionError", "misspelt.sql: SetupException");
    assertThat(FactsFile.rows(results, "story", "fact", "verdict"))
        .contains(
            "false.sql|One row is two.|broken",
            "misspelt.sql|misspelt.sql|inconclusive",
            "true.sql|true.sql|holds",
            "true.sql|one: expect one.rows = 1|holds");
  }

  @Test
  void oneCanBeChosenAndATypoIsAnError() {
    assertThat(run("true.sql").getTestsStartedCount()).isOne();
    assertThat(run("ture").getFailures().get(0).getException())
        .hasMessageContaining("Did you mean true.sql?");
  }
}
