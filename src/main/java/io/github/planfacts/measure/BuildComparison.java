package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.measure.builds.Build;
import io.github.planfacts.measure.builds.BuildExhibits;
import io.github.planfacts.measure.builds.BuildReport;
import io.github.planfacts.measure.builds.QueryResult;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.server.SourceBuild;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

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
  private final Map<EvidenceListener, Set<QueryComparison>> measuredByTest = new HashMap<>();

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
      // The candidate comes first, so that a patch that does not apply is told at once.
      for (ServerSpec spec : List.of(candidate, baseline, baseline)) {
        started.add(CurrentTest.withoutEvidence(() -> Build.start(spec, dataset)));
      }
      return new BuildComparison(started.get(1), started.get(0), started.get(2));
    } catch (RuntimeException | Error failure) {
      started.forEach(Build::close);
      throw failure;
    }
  }

  /**
   * The builds that {@code planfacts.baseline} and {@code planfacts.candidate} name. For one that
   * is unset, embedded binaries of the version given here; but the baseline of a candidate from
   * source is that source without its patches.
   */
  public static BuildComparison fromSettings(
      String baselineVersion, String candidateVersion, Dataset dataset) {
    Configuration configuration = Configuration.read();
    Optional<String> candidate = configuration.value(Setting.CANDIDATE);
    Optional<String> source = candidate.filter(build -> build.startsWith(SettingValues.SOURCE));
    ServerSpec baseline =
        configuration
            .value(Setting.BASELINE)
            .map(ServerSpec::ofBuild)
            .or(() -> source.map(BuildComparison::withoutPatches))
            .orElseGet(() -> ServerSpec.embedded(baselineVersion));
    return start(
        baseline, ServerSpec.ofBuild(candidate.orElse("embedded:" + candidateVersion)), dataset);
  }

  private static ServerSpec withoutPatches(String candidate) {
    SourceBuild build = SourceBuild.parse(candidate);
    if (build.server().equals(build.unpatched().server())) {
      throw new SetupException(
          "The candidate has no patch, so it would be compared with itself, uncommitted changes and all. Add +A.patch to it, or name the source without your changes in -Dplanfacts.baseline=source:PATH.");
    }
    return build.unpatched().server();
  }

  /** Runs a named statement on both builds, and adds it to the table. */
  public QueryComparison compare(Sql sql) {
    if (sql.name().isBlank()
        || queries.stream().anyMatch(earlier -> earlier.name().equals(sql.name()))) {
      throw new SetupException(
          "The table needs a name of its own for each statement. Give it one with named.");
    }
    QueryComparison query =
        new QueryComparison(sql, baseline.db(), candidate.db(), twin.db(), this::show);
    queries.add(query);
    record();
    return query;
  }

  /** A test's page shows only the queries that this test has asked about. */
  private void show(QueryComparison query) {
    record();
    EvidenceListener test = CurrentTest.listener();
    Set<QueryComparison> own = measuredByTest.computeIfAbsent(test, any -> new LinkedHashSet<>());
    own.add(query);
    new BuildExhibits(baseline.toString(), candidate.toString())
        .tell(test, own.stream().map(QueryComparison::soFar).toList());
  }

  private void record() {
    report.tell(CurrentTest.listener(), results());
  }

  private List<QueryResult> results() {
    return queries.stream().map(QueryComparison::soFar).toList();
  }

  /** All that has been measured so far, as plain text for a mail. */
  @Override
  public String toString() {
    return report.text(results());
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
