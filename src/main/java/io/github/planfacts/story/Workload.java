package io.github.planfacts.story;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.assertions.PlanAssertions;
import io.github.planfacts.assertions.checks.BuildChecks;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.measure.Pgbench;
import io.github.planfacts.measure.PgbenchComparison;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.story.comparing.Lockstep;
import io.github.planfacts.story.format.StoryFile;
import io.github.planfacts.story.format.Variation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A story in SQL, and perhaps pgbench scripts, to compare two builds by. The story sets up a new
 * database on each server. Its measures are compared where they stand, and its claims are ignored.
 * The scripts then run on what it has left. Immutable.
 *
 * <pre>{@code
 * try (BuildComparison builds = BuildComparison.fromSettings("18", "19", Dataset.empty())) {
 *   Workload.of(Path.of("orders.sql")).with(Pgbench.of(Path.of("pay.sql"))).assertNoWorse(builds);
 * }
 * }</pre>
 */
public final class Workload {
  private final StoryFile story;
  private final List<Pgbench> scripts;

  private Workload(StoryFile story, List<Pgbench> scripts) {
    this.story = story;
    this.scripts = scripts;
  }

  /** Reads a story. In one without any measure, each EXPLAIN is a measure. */
  public static Workload of(Path story) {
    if (!Files.isRegularFile(story)) {
      throw new SetupException(
          "There is no file at "
              + story.toAbsolutePath()
              + ". Name one SQL file, which sets up the database.");
    }
    return new Workload(StoryFile.read(story, String.valueOf(story.getFileName())), List.of());
  }

  /** With these scripts too. */
  public Workload with(Pgbench... more) {
    return new Workload(story, Stream.concat(scripts.stream(), Stream.of(more)).toList());
  }

  /**
   * Compares it all, and then fails if any measure is worse by {@link
   * io.github.planfacts.assertions.QueryComparisonAssert#isNoWorse}, or any script takes over 25%
   * longer for a transaction.
   */
  public void assertNoWorse(BuildComparison builds) {
    PlanAssertions.assertSoftly(
        () ->
            compare(
                builds,
                query -> PlanAssertions.assertThat(query).isNoWorse(),
                run -> PlanAssertions.assertThat(run.noSlower(BuildChecks.MOST_TIME)).holds()));
  }

  /**
   * Gives each measure and each script to your own claims. A measure's times and instructions can
   * be asked for only there, since the story then goes on.
   */
  public void compare(
      BuildComparison builds,
      Consumer<QueryComparison> ofMeasures,
      Consumer<PgbenchComparison> ofScripts) {
    requireWork();
    EvidenceListener listener = CurrentTest.listener();
    Stream.concat(Stream.of(story.path()), story.included().stream())
        .filter(Files::isRegularFile)
        .forEach(builds.bench().reproduction()::add);
    for (Variation variation : story.variations()) {
      try (Lockstep run =
          new Lockstep(builds, story, variation, !scripts.isEmpty(), Configuration.read())) {
        if (run.compareMeasures(ofMeasures) == 0 && scripts.isEmpty()) {
          throw nothingToCompare();
        }
        run.warnings().forEach(Progress::say);
        run.warnings().forEach(listener::onNote);
        if (!scripts.isEmpty()) {
          run.compareScripts(scripts, ofScripts);
        }
      } catch (SQLException e) {
        throw SetupErrors.of("Could not run " + story.path(), e);
      }
    }
  }

  /** Refuses, before any server is started, a workload that could compare nothing. */
  @Internal
  public void requireWork() {
    if (scripts.isEmpty()
        && story.measures().isEmpty()
        && !story.words().contains("explain")
        && story.included().isEmpty()) {
      throw nothingToCompare();
    }
    if (scripts.stream().map(Pgbench::toString).distinct().count() < scripts.size()) {
      throw new SetupException(
          "Two pgbench scripts have the same file name and number of clients: "
              + scripts
              + ". Rename one, or leave it out.");
    }
  }

  private SetupException nothingToCompare() {
    return new SetupException(
        story.path()
            + " has nothing to compare. Put '--@ measure NAME' above a statement, or add a pgbench script.");
  }
}
