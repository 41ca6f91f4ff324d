package io.github.planfacts.junit;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.RunTests;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Allure tells the same of each test as JUnit and our files do. */
class AllureAgreementCheck {
  @TempDir Path results;

  @PlanTest
  static class InTheReport {
    @Test
    void lost() throws InterruptedException {
      AgreementTest.falseElsewhere();
    }

    @Test
    void wrapped() {
      CompletableFuture.runAsync(() -> assertThat(AgreementTest.SAVED).usesIndex("none")).join();
    }

    @Test
    void unjudged() {}
  }

  private List<String> allureResultsOf(Class<?> stories) throws Exception {
    Path allure = results.resolve("allure");
    Map<String, String> settings =
        Map.of(
            "planfacts.results", results.resolve("files").toString(),
            "allure.results.directory", allure.toString());
    try (ChildJvm run = ChildJvm.start(settings, RunTests.WithAllure.class, stories.getName())) {
      assertThat(run.awaitExit()).as(run::output).isOne();
    }

    List<String> tests = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(allure, "*-result.json")) {
      for (Path file : files) {
        tests.add(Files.readString(file));
      }
    }
    return tests;
  }

  @Test
  void aStoryInSqlHasItsClaimForANameAndItsFileAndPlanAttached() throws Exception {
    assertThat(allureResultsOf(SqlStoriesTest.Three.class))
        .hasSize(4)
        .filteredOn(test -> test.contains("\"status\":\"failed\""))
        .singleElement()
        .asString()
        .contains("\"name\":\"One row is two.\"", "Stories in SQL", "story.sql", "EXPLAIN as JSON");
  }

  @Test
  void aFalseClaimFailsAndATestWithoutOneDoesNotHold() throws Exception {
    List<String> tests = allureResultsOf(InTheReport.class);

    assertThat(tests).filteredOn(test -> test.contains("\"status\":\"failed\"")).hasSize(2);
    assertThat(tests)
        .filteredOn(test -> test.contains("\"status\":\"passed\""))
        .singleElement()
        .asString()
        .contains("planfactsNoClaim", "Reported.")
        .doesNotContain("Holds.");
  }
}
