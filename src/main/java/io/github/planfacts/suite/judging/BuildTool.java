package io.github.planfacts.suite.judging;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.base.config.Environment;
import io.github.planfacts.report.run.Progress;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * What started this JVM, by the properties that Surefire and Gradle document for tests.
 *
 * @param starter the build's own JVM. It is empty under an IDE, which runs all its tests in one.
 */
record BuildTool(Optional<ProcessHandle> starter, boolean isGradle) {
  static BuildTool current() {
    boolean isGradle = Environment.property("org.gradle.test.worker").isPresent();
    return new BuildTool(
        Stream.iterate(
                ProcessHandle.current().parent(),
                Optional::isPresent,
                process -> process.orElseThrow().parent())
            .flatMap(Optional::stream)
            .filter(process -> process.info().command().orElse("").matches(".*\\bjavaw?(\\.exe)?"))
            .findFirst()
            .filter(any -> isGradle || Environment.property("basedir").isPresent()),
        isGradle);
  }

  boolean isSurefire() {
    return starter.isPresent() && !isGradle;
  }

  /** Whether the starter may run one build after another. Only plain Maven is known not to. */
  boolean isDaemon() {
    return isGradle
        || starter
            .flatMap(process -> process.info().commandLine())
            .filter(line -> line.contains("mvnd") || !line.contains("-Dmaven."))
            .isPresent();
  }

  /**
   * The same text in all the JVMs whose results belong together. Nothing tells a daemon's builds
   * apart, so there it stays the same for as long as the code and the settings do.
   */
  String runId(String settings) {
    Optional<String> code = isDaemon() ? stateOfTheCode().map(settings::concat) : Optional.of("");
    return starter
        .flatMap(
            process ->
                code.map(state -> process.pid() + " " + process.info().startInstant() + state))
        .orElseGet(() -> UUID.randomUUID().toString());
  }

  /** It is empty where the class path has no folder, and so does not show the project's classes. */
  private static Optional<String> stateOfTheCode() {
    List<File> entries =
        Stream.of("java.class.path", "jdk.module.path")
            .flatMap(name -> Environment.property(name).stream())
            .flatMap(path -> Stream.of(path.split(File.pathSeparator)))
            .map(File::new)
            .toList();
    return entries.stream().noneMatch(File::isDirectory)
        ? Optional.empty()
        : Optional.of(
            entries.stream()
                .flatMap(
                    entry ->
                        entry.isDirectory()
                            ? FileUtils.listFiles(entry, null, true).stream().sorted()
                            : Stream.of(entry))
                .map(file -> " " + file + " " + file.length() + " " + file.lastModified())
                .collect(Collectors.joining()));
  }

  /** Whether the build has a process beside this one, which may be a fork that is just starting. */
  boolean hasOtherProcesses() {
    return starter.filter(process -> process.children().count() > 1).isPresent();
  }

  /** Under Gradle, a source set such as integrationTest has a class path of its own. */
  boolean hidesTests() {
    String[] sets =
        new File("src").list((folder, name) -> name.matches("(?i)(?!testFixtures).*test.*|it"));
    return sets != null && sets.length > 1 && (isGradle || !new File("pom.xml").exists());
  }

  /** Gradle hides System.out, and shows the process's own. */
  void say(String lines) {
    if (isGradle) {
      PrintStream console = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
      lines.lines().forEach(line -> console.println("[planfacts] " + line));
    } else {
      Progress.say(lines);
    }
  }
}
