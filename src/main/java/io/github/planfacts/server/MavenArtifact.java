package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Environment;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.Progress;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A jar, found on the class path or in the local repository, or else fetched by the user's own
 * Maven or Gradle, which knows their mirrors, proxies and credentials.
 */
record MavenArtifact(String group, String name, String version) {
  private static final String GET = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:get";

  /** The jar, if nothing has to be fetched for it. */
  Optional<Path> atHand() {
    return Arrays.stream(Environment.standard("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.endsWith(fileName()))
        .map(Path::of)
        .findFirst()
        .or(() -> Optional.of(inRepository()).filter(Files::exists));
  }

  Path jar(WorkArea area) throws IOException {
    Optional<Path> atHand = atHand();
    if (atHand.isPresent()) {
      return atHand.get();
    }
    MavenOptions options = MavenOptions.current();
    if (options.offline()) {
      throw missing("Maven is offline");
    }
    Optional<Path> maven = BuildPrograms.maven();
    Optional<Path> gradle = BuildPrograms.gradle();
    if (gradle.isPresent() && (maven.isEmpty() || BuildPrograms.isUnderGradle())) {
      return fetchByGradle(gradle.get(), area).resolve(fileName());
    }
    fetchByMaven(
        maven.orElseThrow(() -> missing("neither Maven nor Gradle was found")), options, area);
    return inRepository();
  }

  /** Where its versions lie in a repository. */
  String folder() {
    return group.replace('.', '/') + "/" + name;
  }

  String fileName() {
    return name + "-" + version + ".jar";
  }

  private Path inRepository() {
    return repository().resolve(Path.of(folder(), version, fileName()));
  }

  private void fetchByMaven(Path maven, MavenOptions options, WorkArea area) throws IOException {
    List<String> command = new ArrayList<>(List.of(maven.toString()));
    command.addAll(
        List.of("-B", "-q", "-Dstyle.color=never", "-Dmaven.repo.local=" + repository()));
    command.addAll(options.settingsArguments());
    command.addAll(List.of(GET, "-Dartifact=" + this, "-Dtransitive=false"));
    run("Maven", command, area.directory(), area, "ERROR");
  }

  /** Returns the folder that it has put the jar in. The user's init scripts apply to this build. */
  private Path fetchByGradle(Path gradle, WorkArea area) throws IOException {
    Path project = Files.createDirectories(area.directory().resolve("gradle-fetch"));
    Files.writeString(project.resolve("settings.gradle"), "rootProject.name = 'fetch'\n");
    Files.writeString(
        project.resolve("build.gradle"),
        """
        repositories { mavenCentral() }
        configurations { wanted }
        dependencies { wanted '%s@jar' }
        tasks.register('fetch', Sync) { from configurations.wanted; into 'jars' }
        """
            .formatted(this));
    run("Gradle", List.of(gradle.toString(), "-q", "--no-daemon", "fetch"), project, area, " > ");
    return project.resolve("jars");
  }

  private void run(String tool, List<String> command, Path folder, WorkArea area, String errorMark)
      throws IOException {
    Progress.say("Fetching " + this);
    ProcessBuilder builder = Command.builder(command, folder);
    builder.environment().putIfAbsent("JAVA_HOME", Environment.standard("java.home"));
    Command.Result result = Command.run(builder, area.programLimit());
    if (!result.succeeded()) {
      String error =
          result.output().lines().filter(line -> line.contains(errorMark)).findFirst().orElse("");
      throw missing(tool + " said: " + Text.brief(error.isEmpty() ? result.output() : error, 500));
    }
  }

  private SetupException missing(String why) {
    return new SetupException(
        "Could not get %s (%s).\nCheck that this version exists, then run once online, or add it as a test dependency."
            .formatted(this, why));
  }

  // Surefire and Failsafe set localRepository.
  private static Path repository() {
    return Environment.property("localRepository")
        .map(folder -> Path.of(folder).toAbsolutePath())
        .orElse(Path.of(Environment.standard("user.home"), ".m2", "repository"));
  }

  @Override
  public String toString() {
    return group + ":" + name + ":" + version;
  }
}
