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

/** Runs a script on releases, and keeps what each run showed. */
final class Runs {
  private final StoryFile script;
  private final Dataset empty;
  private final Map<Release, Collation> collations = new ConcurrentHashMap<>();
  private final Map<Release, List<String>> notices = new ConcurrentHashMap<>();
  private final Map<Release, List<Map<String, Reading>>> byRelease = new ConcurrentHashMap<>();
  private final Map<Release, SetupException> scriptErrors = new ConcurrentHashMap<>();
  private final Map<Release, RuntimeException> unavailable = new ConcurrentHashMap<>();

  Runs(StoryFile script) {
    this(script, Dataset.empty());
  }

  private Runs(StoryFile script, Dataset empty) {
    this.script = script;
    this.empty = empty;
  }

  /**
   * Runs that can be compared with those on a release. They are these, unless the other release has
   * another default locale, as it does where ICU stands in for one that the machine lacks.
   */
  Runs inLocaleOf(Release release, Release other) {
    Collation collation = Objects.requireNonNull(collations.get(release));
    if (collation.equals(collations.get(other)) || !collation.provider().equals("libc")) {
      return this;
    }
    Runs alike = new Runs(script, Dataset.inLocale(collation.locale(), Dataset.empty()));
    tried().stream()
        .filter(each -> collation.equals(collations.get(each)))
        .forEach(each -> alike.byRelease.put(each, all(each)));
    return alike;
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

      List<Map<String, Reading>> runs = new ArrayList<>(all(release));
      while (runs.size() < count) {
        runs.add(
            Progress.during(
                "Running " + script.name() + " on " + release, () -> readings(release, server)));
      }
      byRelease.put(release, runs);
    } catch (RuntimeException e) {
      if (!(e instanceof SetupException) && !TestSignals.isSkip(e)) {
        throw e;
      }
      unavailable.put(release, e);
    }
  }

  private static Collation collationOf(Database database) {
    try (Connection connection = database.dataSource().getConnection()) {
      return Collation.of(connection);
    } catch (SQLException e) {
      throw SetupErrors.of("Could not read the locale of " + database, e);
    }
  }

  /** If the script fails, the measures before its error still count. */
  private Map<String, Reading> readings(Release release, PostgresServer server) {
    LoadNotices noticed = new LoadNotices(false);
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
      try (Database database = server.createDatabase(empty)) {
        collations.computeIfAbsent(release, first -> collationOf(database));
        try {
          StoryDirector.run(
              script, variation, new Variables(variation.values()), database, noticed, reader);
        } catch (SetupException e) {
          scriptErrors.putIfAbsent(release, e);
        }
      }
    }
    notices.put(release, noticed.lines());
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

  /**
   * The locale of a release that was tried, what was passed over there, and the server's warnings.
   */
  Stream<String> notices(Release release) {
    Collation collation = Objects.requireNonNull(collations.get(release));
    return Stream.concat(
        Stream.of("The locale is %s (%s)".formatted(collation.locale(), collation.provider())),
        notices.getOrDefault(release, List.of()).stream());
  }

  private List<Map<String, Reading>> all(Release release) {
    return byRelease.getOrDefault(release, List.of());
  }
}
