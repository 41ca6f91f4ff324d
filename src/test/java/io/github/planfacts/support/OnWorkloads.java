package io.github.planfacts.support;

import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.story.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/**
 * For tests that compare a server with itself by a story, in which ~ ends a line too. The setting
 * my.side tells the sides apart. Rounds are few, and no instructions are counted.
 */
public abstract class OnWorkloads {
  private static final Map<String, String> QUICK =
      Map.of("planfacts.reps", "3", "planfacts.instructions", "off");

  protected static BuildComparison builds;

  @TempDir protected Path folder;

  @BeforeAll
  protected static void startBuilds() {
    ServerSpec server = TestServer.SPEC;
    builds =
        BuildComparison.start(
            server.with("my.side", "baseline"),
            server.with("my.side", "candidate").with("work_mem", "5MB"),
            Dataset.empty());
  }

  @AfterAll
  protected static void stopBuilds() {
    builds.close();
  }

  protected Path file(String name, String text) {
    return Uncheck.get(() -> Files.writeString(folder.resolve(name), text.replace('~', '\n')));
  }

  protected static void quickly(Runnable work) {
    Given.settings(
        QUICK,
        () -> {
          work.run();
          return work;
        });
  }

  /** Gives each measure of the story to the claims. */
  protected void compare(String story, Consumer<QueryComparison> claims) {
    quickly(() -> Workload.of(file("story.sql", story)).compare(builds, claims, run -> {}));
  }

  /** The table, with single spaces for its gaps and line breaks. */
  protected static String flowedTable() {
    return builds.toString().replaceAll("\\s+", " ");
  }
}
