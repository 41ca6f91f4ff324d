package io.github.planfacts.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.base.config.Versions;
import io.github.planfacts.cli.Jar;
import io.github.planfacts.server.LocalServers;
import io.github.planfacts.story.format.StoryPath;
import io.github.planfacts.support.Client;
import io.github.planfacts.support.Manual;
import io.github.planfacts.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The jar from the JVM's start to its exit, against initdb, pg_ctl and psql on the same binaries.
 */
class CommandLineBenchmark {
  private final Client psql = Client.require("psql", "18");

  @TempDir Path folder;

  @Test
  void oneSmallStory() throws IOException {
    Path story = Files.writeString(folder.resolve("story.sql"), Manual.named("skip-scan.sql"));
    compare("run of one small story, against its floor", story, List.of("18"), 9, 2);
  }

  @Test
  void theCatalogueOnSixVersions() throws IOException {
    compare(
        "run of the catalogue on six versions, against its floor",
        Path.of("src/test/stories/releases").toAbsolutePath(),
        List.of("14", "15", "16", "17", "18", "19"),
        3,
        1);
  }

  private void compare(String what, Path stories, List<String> versions, int rounds, double target)
      throws IOException {
    List<StoryPath> files = StoryPath.find(List.of(stories));
    for (String version : versions) {
      LocalServers.home(Versions.exact(version));
    }
    List<Double> ours = new ArrayList<>();
    List<Double> floor = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      long start = System.nanoTime();
      for (String version : versions) {
        LocalServers.onBareServer(Versions.exact(version), port -> Shell.run(psqlOf(files, port)));
      }
      long between = System.nanoTime();
      Jar.Ended run =
          Jar.run(folder, "run", stories.toString(), "--on", String.join(",", versions));
      floor.add((between - start) / 1e6);
      ours.add((System.nanoTime() - between) / 1e6);
      assertThat(run.code()).as(run.output()).isZero();
    }
    Target.report(what, ours, floor, "ms", target);
  }

  /**
   * One psql runs all the files. Each after the first needs a new database, which is then dropped.
   */
  private String[] psqlOf(List<StoryPath> files, int port) {
    List<String> command =
        new ArrayList<>(
            List.of(
                psql.program().toString(),
                "-Xq",
                "--set=ON_ERROR_STOP=1",
                "--host=127.0.0.1",
                "--port=" + port,
                "--username=postgres",
                "--file=" + files.get(0).path()));
    for (StoryPath file : files.subList(1, files.size())) {
      command.addAll(
          List.of(
              "--command=CREATE DATABASE story",
              "--command=\\c story",
              "--file=" + file.path(),
              "--command=\\c postgres",
              "--command=DROP DATABASE story"));
    }
    return command.toArray(String[]::new);
  }
}
