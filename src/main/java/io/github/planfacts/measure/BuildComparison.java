package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Setting;
import io.github.planfacts.internal.Values;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Two builds of PostgreSQL with the same data, to tell whether the second differs from the first. A
 * third server, of the baseline again, is the control. It is for one thread at a time.
 *
 * <pre>{@code
 * try (BuildComparison builds = BuildComparison.fromSettings("18", "19", new Orders())) {
 *   assertThat(builds.compare(report.named("report"))).hasSamePlan().isNoSlowerThanBy(5);
 *   System.out.println(builds);
 * }
 * }</pre>
 */
public final class BuildComparison implements AutoCloseable {
  private final Build baseline;
  private final Build candidate;
  private final Build twin;
  private final BuildReport report;
  private final List<QueryComparison> queries = new ArrayList<>();

  private BuildComparison(Build baseline, Build candidate, Build twin) {
    this.baseline = baseline;
    this.candidate = candidate;
    this.twin = twin;
    this.report =
        new BuildReport(baseline, candidate, List.of(baseline.pin(), candidate.pin(), twin.pin()));
  }

  /**
   * Starts the servers, and seeds each from the dataset, which must give the same rows every time.
   */
  public static BuildComparison start(ServerSpec baseline, ServerSpec candidate, Dataset dataset) {
    List<Build> started = new ArrayList<>();
    try {
      for (ServerSpec spec : List.of(baseline, candidate, baseline)) {
        started.add(Journal.unrecorded(() -> Build.start(spec, dataset)));
      }
      return new BuildComparison(started.get(0), started.get(1), started.get(2));
    } catch (RuntimeException | Error failure) {
      started.forEach(Build::close);
      throw failure;
    }
  }

  /**
   * The builds that {@code planfacts.baseline} and {@code planfacts.candidate} name. For one that
   * is unset, embedded binaries of the version given here.
   */
  public static BuildComparison fromSettings(
      String baselineVersion, String candidateVersion, Dataset dataset) {
    return start(
        spec(Setting.BASELINE, baselineVersion),
        spec(Setting.CANDIDATE, candidateVersion),
        dataset);
  }

  private static ServerSpec spec(Setting setting, String defaultVersion) {
    Map.Entry<String, String> build =
        Values.build(setting.value().orElse("embedded:" + defaultVersion));
    return switch (build.getKey()) {
      case "installation" -> ServerSpec.installation(Values.path(build.getValue()));
      case "container" -> ServerSpec.container(build.getValue());
      default -> ServerSpec.embedded(build.getValue());
    };
  }

  /** Runs a named statement on both builds, and adds it to the table. */
  public QueryComparison compare(Sql sql) {
    if (sql.name().isBlank()
        || queries.stream().anyMatch(earlier -> earlier.name().equals(sql.name()))) {
      throw new SetupException(
          "The table needs a name of its own for each statement. Give it one with named.");
    }
    QueryComparison query =
        new QueryComparison(sql, baseline.db(), candidate.db(), twin.db(), this::record);
    queries.add(query);
    record();
    return query;
  }

  /** What may make the builds differ beside their source: another compiler, or other flags. */
  public Optional<String> warning() {
    return report.warning();
  }

  private void record() {
    Journal.record(journal -> report.save(journal, queries));
  }

  /** All that has been measured so far, as plain text for a mail. */
  @Override
  public String toString() {
    return report.text(queries);
  }

  /** Stops the servers, and removes their data. */
  @Override
  public void close() {
    try (baseline;
        candidate) {
      twin.close();
    }
  }
}
