package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Progress;
import io.github.planfacts.internal.Text;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A jar, found on the class path or in the local repository, or else fetched by the user's own
 * Maven, which knows their mirrors, proxies and credentials.
 */
record MavenArtifact(String group, String name, String version) {
  private static final String GET = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:get";

  Path jar(Path scratchDirectory) throws IOException {
    String file = name + "-" + version + ".jar";
    Optional<Path> onClassPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> entry.endsWith(file))
            .map(Path::of)
            .findFirst();
    if (onClassPath.isPresent()) {
      return onClassPath.get();
    }
    Path jar = repository().resolve(Path.of(group.replace('.', '/'), name, version, file));
    if (!Files.exists(jar)) {
      fetch(scratchDirectory);
    }
    return jar;
  }

  private void fetch(Path scratchDirectory) throws IOException {
    if (Boolean.getBoolean("maven.offline")) {
      throw missing("Maven is offline");
    }
    List<String> command = new ArrayList<>();
    command.add(maven().orElseThrow(() -> missing("no Maven was found")).toString());
    command.addAll(
        List.of("-B", "-q", "-Dstyle.color=never", "-Dmaven.repo.local=" + repository()));
    property("maven.settings")
        .filter(Files::isRegularFile)
        .ifPresent(settings -> command.addAll(List.of("-s", settings.toString())));
    command.addAll(List.of(GET, "-Dartifact=" + this, "-Dtransitive=false"));
    Progress.say("Fetching " + this);
    Command.Result result = Command.run(Command.builder(command, scratchDirectory));
    if (!result.succeeded()) {
      String error =
          result.output().lines().filter(line -> line.contains("ERROR")).findFirst().orElse("");
      throw missing("Maven said: " + Text.brief(error.isEmpty() ? result.output() : error, 500));
    }
  }

  private SetupException missing(String why) {
    return new SetupException(
        "Could not get %s (%s).\nCheck that this version exists, then run once online, or add it as a test dependency."
            .formatted(this, why));
  }

  private static Optional<Path> maven() {
    String mvn = Command.WINDOWS ? "mvn.cmd" : "mvn";
    return Stream.of(
            property("maven.home").map(home -> home.resolve("bin").resolve(mvn)),
            Optional.of(Path.of(Command.WINDOWS ? "mvnw.cmd" : "mvnw").toAbsolutePath()),
            Command.onPath(mvn))
        .flatMap(Optional::stream)
        .filter(Files::isExecutable)
        .findFirst();
  }

  // Surefire and Failsafe set localRepository.
  private static Path repository() {
    return property("localRepository")
        .orElse(Path.of(System.getProperty("user.home"), ".m2", "repository"));
  }

  private static Optional<Path> property(String name) {
    return Optional.ofNullable(System.getProperty(name))
        .filter(value -> !value.isBlank())
        .map(value -> Path.of(value).toAbsolutePath());
  }

  @Override
  public String toString() {
    return group + ":" + name + ":" + version;
  }
}
