package io.github.planfacts.measure;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.measure.builds.Alignment;
import io.github.planfacts.measure.builds.Bench;
import io.github.planfacts.measure.builds.Build;
import io.github.planfacts.measure.builds.BuildExhibits;
import io.github.planfacts.measure.builds.BuildReport;
import io.github.planfacts.measure.builds.PerServer;
import io.github.planfacts.measure.builds.PlacedStatement;
import io.github.planfacts.measure.builds.Reproduction;
import io.github.planfacts.measure.builds.ScriptRuns;
import io.github.planfacts.measure.builds.Side;
import io.github.planfacts.measure.pgbench.PgbenchProgram;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.server.SourceBuild;
import io.github.planfacts.sql.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
  private final PerServer<Build> builds;
  private final Alignment alignment = new Alignment();
  private final Reproduction reproduction;
  private final BuildReport report;
  private final List<QueryComparison> queries = new ArrayList<>();
  private final List<PgbenchComparison> scripts = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final Map<EvidenceListener, Set<String>> measuredByTest = new HashMap<>();
  private @Nullable PgbenchProgram pgbench;

  private BuildComparison(
      PerServer<Build> builds, Reproduction reproduction, Configuration configuration) {
    this.builds = builds;
    this.reproduction = reproduction;

    alignment.align(builds.map(Build::seeded), true, configuration);
    this.report = new BuildReport(builds, reproduction);
  }

  /**
   * Starts the servers, and seeds each from the dataset. Where chance makes their rows or their
   * statistics differ, all get the baseline's.
   */
  public static BuildComparison start(ServerSpec baseline, ServerSpec candidate, Dataset dataset) {
    Configuration configuration = Configuration.readChecked();
    Reproduction reproduction = new Reproduction(configuration, callingClass());
    dataset.files().forEach(reproduction::add);
    TestContext quiet = CurrentTest.context().withoutEvidence();
    PerServer<String> roles = PerServer.ROLES;
    List<Build> started = new ArrayList<>();
    try {
      // The candidate comes first, so that a patch that does not apply is told at once.
      started.add(
          CurrentTest.with(quiet, () -> Build.start(roles.candidate(), candidate, dataset)));
      started.add(CurrentTest.with(quiet, () -> Build.start(roles.baseline(), baseline, dataset)));
      started.add(
          CurrentTest.with(
              TestContext.of(reproduction.ofDataset()),
              () -> Build.start(roles.twin(), baseline, dataset)));
      return new BuildComparison(
          new PerServer<>(started.get(1), started.get(0), started.get(2)),
          reproduction,
          configuration);
    } catch (RuntimeException | Error failure) {
      started.forEach(Build::close);
      throw failure;
    }
  }

  private static String callingClass() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getClassName)
                    .filter(name -> !name.equals(BuildComparison.class.getName()))
                    .findFirst()
                    .orElseThrow()
                    .replaceAll(".*\\.|\\$.*", ""));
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
    ServerSpec baseline =
        configuration
            .value(Setting.BASELINE)
            .map(ServerSpec::ofBuild)
            .or(() -> candidate.flatMap(BuildComparison::withoutPatches))
            .orElseGet(() -> ServerSpec.embedded(baselineVersion));
    return start(
        baseline, ServerSpec.ofBuild(candidate.orElse("embedded:" + candidateVersion)), dataset);
  }

  /** The baseline of a candidate from source. It is empty for any other. */
  @Internal
  public static Optional<ServerSpec> withoutPatches(String candidate) {
    if (!candidate.startsWith(SettingValues.SOURCE)) {
      return Optional.empty();
    }
    SourceBuild build = SourceBuild.parse(candidate);
    if (build.server().equals(build.unpatched().server())) {
      throw new SetupException(
          "The candidate has no patch, so it would be compared with itself, uncommitted changes and all. Add +A.patch to it, or name the source without your changes in -Dplanfacts.baseline=source:PATH, or in --baseline on the command line.");
    }
    return Optional.of(build.unpatched().server());
  }

  /** Runs a named statement on both builds, and adds it to the table. */
  public QueryComparison compare(Sql sql) {
    QueryComparison query =
        add(sql.name(), builds.map(build -> new PlacedStatement(build.seeded(), sql)), true);
    reproduction.add(sql);
    record(results());
    return query;
  }

  /**
   * Runs a pgbench script on both builds, and adds it to the table. Skips the running test without
   * pgbench, and under {@code planfacts.timings=off}.
   *
   * @throws SetupException if a client aborts, or a transaction fails
   */
  public PgbenchComparison compare(Pgbench script) {
    return compare(script.toString(), script, builds.map(Build::seeded));
  }

  /**
   * The same in a story's sessions.
   *
   * @hidden
   */
  @Internal
  public QueryComparison compare(
      String name, PerServer<PlacedStatement> statements, boolean executes) {
    QueryComparison query = add(name, statements, executes);
    record(results());
    return query;
  }

  private QueryComparison add(
      String name, PerServer<PlacedStatement> statements, boolean executes) {
    requireNew(name);
    QueryComparison query = new QueryComparison(name, statements, executes, measured -> show(name));
    queries.add(query);
    return query;
  }

  /**
   * The same in a story's databases.
   *
   * @hidden
   */
  @Internal
  public PgbenchComparison compare(String name, Pgbench script, PerServer<Side> sides) {
    Configuration configuration = Configuration.read();
    Timing.requireTimings(configuration);
    requireNew(name);
    PgbenchProgram program = pgbench();
    PgbenchComparison run =
        new PgbenchComparison(
            name,
            sides.map(side -> new ScriptRuns(side, script, program)),
            configuration,
            measured -> show(name));
    scripts.add(run);
    reproduction.add(script.script());
    notes.add(
        "%s: each run is %s with %s, on this machine and not pinned. The three runs of a round share a random seed."
            .formatted(name, program, String.join(" ", script.options())));
    show(name);
    return run;
  }

  /**
   * The one pgbench for all servers.
   *
   * @hidden
   */
  @Internal
  public PgbenchProgram pgbench() {
    if (pgbench == null) {
      pgbench =
          PgbenchProgram.find(
              builds.all().stream().flatMap(build -> build.home().stream()).toList(),
              Configuration.read());
    }
    return pgbench;
  }

  /**
   * What a workload needs to make databases of its own, and to have them in the table.
   *
   * @hidden
   */
  @Internal
  public Bench bench() {
    return new Bench(builds, alignment, reproduction);
  }

  private void requireNew(String name) {
    if (name.isBlank()
        || Stream.concat(
                queries.stream().map(QueryComparison::name),
                scripts.stream().map(PgbenchComparison::name))
            .anyMatch(name::equals)) {
      throw new SetupException(
          "The table needs a name of its own for each statement and script, and '%s' is none. Give a statement one with named, and a script another file name."
              .formatted(name));
    }
  }

  /** A test's page shows only what this test has asked about. */
  private void show(String name) {
    BuildReport.Results all = results();
    record(all);
    EvidenceListener test = CurrentTest.listener();
    Set<String> own = measuredByTest.computeIfAbsent(test, any -> new HashSet<>());
    own.add(name);

    new BuildExhibits(builds.baseline().toString(), builds.candidate().toString())
        .tell(
            test,
            all.queries().stream().filter(query -> own.contains(query.name())).toList(),
            all.scripts().stream().filter(script -> own.contains(script.name())).toList());
  }

  private void record(BuildReport.Results results) {
    report.tell(CurrentTest.listener(), results);
  }

  private BuildReport.Results results() {
    return new BuildReport.Results(
        queries.stream().map(QueryComparison::soFar).toList(),
        scripts.stream().map(PgbenchComparison::soFar).toList(),
        Stream.concat(alignment.notes().stream(), notes.stream()).toList());
  }

  /** All that has been measured so far, as plain text for a mail. */
  @Override
  public String toString() {
    return report.text(results());
  }

  /** Stops the servers, and removes their data. */
  @Override
  public void close() {
    Build baseline = builds.baseline();
    Build candidate = builds.candidate();
    try (baseline;
        candidate) {
      builds.twin().close();
    }
  }
}
