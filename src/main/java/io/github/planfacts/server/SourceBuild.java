package io.github.planfacts.server;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.SettingValues;
import io.github.planfacts.base.machine.Installation;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.server.source.BuildCache;
import io.github.planfacts.server.source.Recipe;
import io.github.planfacts.server.source.ReleaseArchive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A PostgreSQL to compile from source, with or without patches. The source is only read. A build is
 * kept by its content and flags, so a second run compiles nothing. Immutable.
 *
 * <pre>{@code
 * SourceBuild master = SourceBuild.of(Path.of("postgres"));
 * SourceBuild patched = master.patched(Path.of("v1-0001-Speed-up-scans.patch"));
 * try (BuildComparison builds = BuildComparison.start(master.server(), patched.server(), orders)) {
 *   assertThat(builds.compare(report.named("report"))).runsNoMoreInstructionsThan(97);
 * }
 * }</pre>
 */
public final class SourceBuild {
  private final Recipe recipe;

  private SourceBuild(Recipe recipe) {
    this.recipe = recipe;
  }

  /**
   * A tar archive or a tree, with the flags in {@code planfacts.configure} and {@code
   * planfacts.cflags}.
   */
  public static SourceBuild of(Path source) {
    return new SourceBuild(Recipe.of(source, Configuration.read()));
  }

  /**
   * A release's source: what {@code planfacts.source} names, or else the published archive, which
   * is fetched now and checked against its checksum. The one release known is {@code 18.6}.
   */
  public static SourceBuild ofRelease(String version) {
    Configuration configuration = Configuration.readChecked();
    try {
      return new SourceBuild(
          Recipe.of(ReleaseArchive.of(version).get(configuration), configuration)
              .requiring(version));
    } catch (IOException e) {
      throw failure("PostgreSQL " + version, e);
    }
  }

  /**
   * The build that {@code planfacts.candidate} names, if it is set.
   *
   * @throws SetupException if it names a build that is not from source
   */
  public static Optional<SourceBuild> candidateFromSettings() {
    return Configuration.readChecked().value(Setting.CANDIDATE).map(SourceBuild::parse);
  }

  /**
   * A build as the settings name it: {@code source:PATH} or {@code source:PATH+A.patch+B.patch}.
   */
  @Internal
  public static SourceBuild parse(String setting) {
    if (!setting.startsWith(SettingValues.SOURCE)) {
      throw new SetupException(
          "'" + setting + "' is no build from source. Write source:PATH+A.patch.");
    }
    List<Path> paths =
        SettingValues.sourceAndPatches(setting.substring(SettingValues.SOURCE.length()));
    return of(paths.get(0)).patched(paths.stream().skip(1).toArray(Path[]::new));
  }

  /**
   * With these patches too, in this order. Each is a file from git format-patch or a plain diff.
   */
  public SourceBuild patched(Path... patches) {
    return new SourceBuild(recipe.patched(List.of(patches)));
  }

  /** The same source and flags, without any patch. */
  public SourceBuild unpatched() {
    return new SourceBuild(recipe.unpatched());
  }

  /** With more arguments for configure, such as {@code --with-liburing CC=clang}. */
  public SourceBuild configuredWith(String flags) {
    return new SourceBuild(recipe.configuredWith(SettingValues.configureFlags(flags)));
  }

  /**
   * With more flags for the compiler, such as {@code -falign-functions=64}. They come after {@code
   * -O2}.
   */
  public SourceBuild compiledWith(String flags) {
    return new SourceBuild(recipe.compiledWith(flags));
  }

  /**
   * With profile-guided optimization, which needs gcc. The source is first compiled to count its
   * branches, runs these statements in an empty database, and is then compiled again by those
   * counts. Each set of patches gets a profile of its own, and so a full build.
   */
  public SourceBuild trainedOn(String statement, String... more) {
    return new SourceBuild(recipe.trainedOn(List.of(statement)).trainedOn(List.of(more)));
  }

  /** A server of this build. It is compiled when it is first started. */
  public ServerSpec server() {
    return ServerSpec.source(this);
  }

  /**
   * Compiles this with assertions, and runs PostgreSQL's own regression and isolation tests on it.
   *
   * @throws SetupException if it does not compile, or the tests cannot start
   */
  public RegressionResult runRegressionTests() {
    try {
      WorkArea area = WorkArea.open(Configuration.readChecked());
      return new RegressionResult(
          new BuildCache(area, recipe.configuredWith(List.of("--enable-cassert")))
              .test(area.account()));
    } catch (IOException e) {
      throw failure(this, e);
    }
  }

  Installation install(Configuration configuration) {
    try {
      return new BuildCache(WorkArea.open(configuration), recipe).install();
    } catch (IOException e) {
      throw failure(this, e);
    }
  }

  private static SetupException failure(Object build, IOException cause) {
    return new SetupException(
        "Could not build %s: %s\nThe source must be readable, and planfacts.workDir needs 1 GB of free disk."
            .formatted(build, cause),
        cause);
  }

  /** Its source, patches and flags. */
  @Override
  public String toString() {
    return recipe.toString();
  }
}
