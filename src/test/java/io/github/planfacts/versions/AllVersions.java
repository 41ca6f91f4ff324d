package io.github.planfacts.versions;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.junit.Story;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.support.ChildJvm;
import io.github.planfacts.support.RunTests;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

/** Runs the counter facts on each version in turn, into one report and one table. */
@DisplayName("The table of versions")
class AllVersions {
  private static final Path FOLDER = Path.of("target/versions");
  private static final List<String> MAJORS = List.of("14", "15", "16", "17", "18", "19");
  private static final Path STORIES = Path.of("src/test/java/io/github/planfacts/stories");

  /** These choose their own builds. */
  private static final List<String> OF_BUILDS =
      List.of(
          "BuildComparisonIT",
          "CommitsIT",
          "PatchedCompilersIT",
          "PatchedMatrixIT",
          "PatchedRecheckIT",
          "PatchesIT",
          "RegressionTestsIT");

  @Test
  @DisplayName("No counter fact is false on any version")
  void counters() throws Exception {
    String[] stories = chosenStories(); // First, so that a typo does not cost the last table.
    FileUtils.deleteDirectory(FOLDER.toFile());
    VersionTable table = new VersionTable();
    List<String> failed = new ArrayList<>();
    for (String major : MAJORS) {
      Path results = FOLDER.resolve(major);
      try (ChildJvm run =
          ChildJvm.start(settings(major, results), RunTests.WithAllure.class, stories)) {
        Progress.say("Running the counter facts on " + major + ", into " + results);
        if (run.awaitExit(Duration.ofHours(3)) != 0) {
          failed.add(major);
        }
        Story.require(
            Files.exists(results.resolve("facts.csv")), "The run left no facts:\n" + run.output());
        Progress.say("Claims: " + run.awaitLine("[planfacts] Claims: "));
      }
      table.add(Versions.exact(major), results.resolve("facts.csv"));
      Files.writeString(
          FOLDER.resolve("table.md"), table.markdown(Configuration.readChecked().experiment()));
    }
    Progress.say("Table:   " + FOLDER.resolve("table.md").toAbsolutePath());

    assertThat(failed).as("The versions on which a story failed; see their summary.txt").isEmpty();
  }

  private static List<String> allStories() throws IOException {
    try (Stream<Path> files = Files.walk(STORIES)) {
      return files
          .map(file -> STORIES.relativize(file).toString().replace(File.separatorChar, '.'))
          .filter(name -> name.endsWith("IT.java"))
          .map(name -> name.replace(".java", ""))
          .filter(name -> !OF_BUILDS.contains(name))
          .sorted()
          .toList();
    }
  }

  private static String[] chosenStories() throws IOException {
    String wanted = System.getProperty("versions.stories", "");
    List<String> chosen = allStories().stream().filter(name -> name.contains(wanted)).toList();
    Story.require(
        !chosen.isEmpty() && System.getProperty("it.test") == null,
        "Under -Pversions, leave out -Dit.test, and pick with -Dversions.stories one of "
            + allStories()
            + ".");
    return chosen.stream()
        .map(name -> "io.github.planfacts.stories." + name)
        .toArray(String[]::new);
  }

  private static Map<String, String> settings(String version, Path results) {
    Map<String, String> settings = new HashMap<>(Configuration.readChecked().shown());
    settings.put("planfacts.version", version);
    settings.put("planfacts.timings", "off");
    settings.remove("planfacts.guards"); // A false fact must fail its version.
    settings.put("planfacts.results", results.toString());
    settings.put("allure.results.directory", System.getProperty("allure.results.directory"));
    return settings;
  }
}
