package io.github.planfacts.story.bisect;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.machine.SideBySide;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.server.script.LoadNotices;
import io.github.planfacts.server.script.ScriptSessions;
import io.github.planfacts.server.script.Variables;
import io.github.planfacts.server.sizes.Collation;
import io.github.planfacts.story.format.Block;
import io.github.planfacts.story.format.StoryFile;
import io.github.planfacts.story.format.Variation;
import io.github.planfacts.story.measuring.Measured;
import io.github.planfacts.story.measuring.StoryDirector;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a script on releases, and keeps what each run showed. */
final class Runs {
  private final StoryFile script;
  private final LoadNotices notices = new LoadNotices(false);
  private final Map<Release, List<Map<String, Reading>>> byRelease = new ConcurrentHashMap<>();
  private final Map<Release, SetupException> scriptErrors = new ConcurrentHashMap<>();
  private final Map<Release, RuntimeException> unavailable = new ConcurrentHashMap<>();

  /**
   * Every release gets the locale of the first that runs, since not all can have the same default.
   */
  private volatile @Nullable Dataset empty;

  Runs(StoryFile script) {
    this.script = script;
  }

  /** Sees to it that the script has run this often on each of the releases that can be had. */
  void require(Collection<Release> releases, int count) {
    SideBySide.forEach(
        releases.stream()
            .distinct()
            .filter(release -> isAvailable(release) && all(release).size() < count)
            .toList(),
        release -> run(release, count));
  }

  private void run(Release release, int count) {
    Progress.say((all(release).isEmpty() ? "Trying " : "Repeating on ") + release);
    try (PostgresServer server = ServerSpec.embedded(release.toString()).start()) {
      Dataset dataset = Objects.requireNonNullElseGet(empty, () -> inLocaleOf(server));
      empty = dataset;
      List<Map<String, Reading>> runs = new ArrayList<>(all(release));
      while (runs.size() < count) {
        runs.add(
            Progress.during(
                "Running " + script.name() + " on " + release,
                () -> readings(release, server, dataset)));
      }
      byRelease.put(release, runs);
    } catch (RuntimeException e) {
      if (!(e instanceof SetupException) && !TestSignals.isSkip(e)) {
        throw e;
      }
      unavailable.put(release, e);
    }
  }

  private static Dataset inLocaleOf(PostgresServer server) {
    try (Database database = server.createDatabase(Dataset.empty());
        Connection connection = database.dataSource().getConnection()) {
      Collation collation = Collation.of(connection);
      return collation.provider().equals("libc")
          ? Dataset.inLocale(collation.locale(), Dataset.empty())
          : Dataset.empty();
    } catch (SQLException e) {
      throw SetupErrors.of("Could not read the locale of " + server, e);
    }
  }

  /** If the script fails, the measures before its error still count. */
  private Map<String, Reading> readings(Release release, PostgresServer server, Dataset dataset) {
    Map<String, Reading> readings = new LinkedHashMap<>();
    StoryDirector.Audience reader =
        new StoryDirector.Audience() {
          @Override
          public boolean wantsEveryPlan() {
            return true;
          }

          @Override
          public void onMeasured(Measured measured, Block block, ScriptSessions sessions) {
            readings.put(measured.sql().name(), Reading.of(measured.explained().plan()));
          }
        };
    for (Variation variation : script.variations()) {
      try (Database database = server.createDatabase(dataset)) {
        try {
          StoryDirector.run(
              script, variation, new Variables(variation.values()), database, notices, reader);
        } catch (SetupException e) {
          scriptErrors.putIfAbsent(release, e);
        }
      }
    }
    return readings;
  }

  boolean isAvailable(Release release) {
    return !unavailable.containsKey(release);
  }

  List<Release> tried() {
    return byRelease.keySet().stream().filter(this::isAvailable).sorted().toList();
  }

  /** The measures that any run has taken, in the script's order. */
  List<String> measures() {
    return tried().stream()
        .flatMap(release -> all(release).stream())
        .flatMap(run -> run.keySet().stream())
        .distinct()
        .toList();
  }

  List<Reading> of(Release release, String measure) {
    return all(release).stream().flatMap(run -> Stream.ofNullable(run.get(measure))).toList();
  }

  SortedMap<Release, SetupException> scriptErrors() {
    return new TreeMap<>(scriptErrors);
  }

  SortedMap<Release, RuntimeException> unavailable() {
    return new TreeMap<>(unavailable);
  }

  LoadNotices notices() {
    return notices;
  }

  private List<Map<String, Reading>> all(Release release) {
    return byRelease.getOrDefault(release, List.of());
  }
}
