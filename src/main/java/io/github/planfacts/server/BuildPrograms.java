package io.github.planfacts.server;

import io.github.planfacts.base.config.Environment;
import io.github.planfacts.base.machine.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the user's Maven or Gradle, which need not be on the PATH. */
final class BuildPrograms {
  private BuildPrograms() {}

  static Optional<Path> maven() {
    return find("mvn", "mvnw", ".cmd", "maven.home");
  }

  static Optional<Path> gradle() {
    return find("gradle", "gradlew", ".bat", "gradle.home");
  }

  static boolean isUnderGradle() {
    return Environment.property("org.gradle.test.worker").isPresent();
  }

  /** In this order: the one that was named, the one that runs this build, a wrapper, the PATH. */
  private static Optional<Path> find(
      String program, String wrapper, String onWindows, String homeProperty) {
    String suffix = Command.WINDOWS ? onWindows : "";
    Stream<Path> installed =
        Stream.concat(Environment.property(homeProperty).stream(), runningHomes())
            .map(home -> Path.of(home, "bin", program + suffix).toAbsolutePath());
    // A module's wrapper is at the root of its build.
    Stream<Path> wrappers =
        Stream.iterate(Path.of("").toAbsolutePath(), Objects::nonNull, Path::getParent)
            .takeWhile(BuildPrograms::isTheUsers)
            .map(folder -> folder.resolve(wrapper + suffix));
    return Stream.of(installed, wrappers, Command.onPath(program + suffix).stream())
        .flatMap(paths -> paths)
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** A folder above the project that has another owner, such as /tmp, holds no program to trust. */
  private static boolean isTheUsers(Path folder) {
    try {
      return Files.getOwner(folder).equals(Files.getOwner(Path.of("").toAbsolutePath()));
    } catch (IOException unreadable) {
      return false;
    }
  }

  static Optional<ProcessHandle> runningMaven() {
    return ancestors()
        .filter(
            process ->
                arguments(process).stream()
                    .anyMatch(next -> next.startsWith("-Dclassworlds.conf=")))
        .findFirst();
  }

  static List<String> arguments(ProcessHandle process) {
    return process.info().arguments().map(List::of).orElse(List.of());
  }

  /** This process comes first, since a build may run its tests without a fork. */
  private static Stream<ProcessHandle> ancestors() {
    return Stream.iterate(
        ProcessHandle.current(), Objects::nonNull, process -> process.parent().orElse(null));
  }

  private static Stream<String> runningHomes() {
    return ancestors()
        .flatMap(process -> arguments(process).stream())
        .filter(
            argument -> argument.matches("-Dmaven\\.home=.+|[^-].*lib.gradle-(daemon|launcher).*"))
        .map(
            argument ->
                argument.replaceAll("^-Dmaven\\.home=|.lib.gradle-(daemon|launcher).*", ""));
  }
}
