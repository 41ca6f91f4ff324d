package io.github.planfacts.suite.judging;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.base.config.Environment;
import io.github.planfacts.report.run.Progress;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What started this JVM. A build may spread its tests over several JVMs, and tells none of them, so
 * this reads it from the processes and from the build tool's own files.
 */
sealed interface BuildTool {
  /** The same text in all the JVMs of one build, and another in the next build. */
  String runId();

  /**
   * Whether another JVM of this build has yet to give its result.
   *
   * @param reported the ids of the processes that have given theirs
   */
  boolean expectsMore(TestsRun soFar, Set<Long> reported, TestsRun.Discovery discovery);

  /** Whether the module has tests that this build's JVMs do not have on their class path. */
  default boolean hidesTests() {
    return false;
  }

  default void say(String lines) {
    Progress.say(lines);
  }

  static BuildTool current() {
    Optional<ProcessHandle> starter =
        Stream.iterate(
                ProcessHandle.current().parent(),
                Optional::isPresent,
                process -> process.orElseThrow().parent())
            .flatMap(Optional::stream)
            .filter(process -> process.info().command().orElse("").matches(".*\\bjavaw?(\\.exe)?"))
            .findFirst();
    Matcher surefire = Surefire.COMMAND.matcher(Environment.standard("sun.java.command"));
    Optional<String> gradleWork = Environment.property("org.gradle.internal.worker.tmpdir");
    if (starter.isPresent() && surefire.matches()) {
      return Surefire.of(starter.get(), Path.of(surefire.group(1), surefire.group(2)));
    }
    return starter.isPresent() && gradleWork.isPresent()
        ? new Gradle(starter.get(), Path.of(gradleWork.get()))
        : new Alone();
  }

  private static String id(ProcessHandle process) {
    return process.pid() + " " + process.info().startInstant();
  }

  private static String created(Path folder) {
    try {
      BasicFileAttributes attributes = Files.readAttributes(folder, BasicFileAttributes.class);
      return attributes.creationTime() + " " + attributes.fileKey();
    } catch (IOException gone) {
      return "";
    }
  }

  /** An IDE or a launcher, which runs all its tests in this JVM. */
  record Alone() implements BuildTool {
    @Override
    public String runId() {
      return UUID.randomUUID().toString();
    }

    @Override
    public boolean expectsMore(TestsRun soFar, Set<Long> reported, TestsRun.Discovery discovery) {
      return false;
    }
  }

  /** Surefire or Failsafe. The forks of both are one run if one Maven started them. */
  record Surefire(String runId, Properties plan) implements BuildTool {
    /** A fork's arguments are a folder, the name of its dump, and the file with its plan. */
    private static final Pattern COMMAND =
        Pattern.compile(
            "(?:.*?surefirebooter\\S*\\.jar|\\S*\\.ForkedBooter) (.+) \\S+-jvmRun\\d+ (surefire\\S+).*");

    static Surefire of(ProcessHandle maven, Path planFile) {
      Properties plan = new Properties();
      try (InputStream bytes = Files.newInputStream(planFile)) {
        plan.load(bytes);
      } catch (IOException unreadable) {
        plan.clear(); // Each fork then gives its verdict as if it were the last.
      }
      // Maven's daemon outlives a build, but the folder of plans is made for each execution.
      boolean isDaemon = maven.info().commandLine().orElse("").contains("mvnd");
      return new Surefire(
          id(maven) + (isDaemon ? created(planFile.resolve("..").normalize()) : ""), plan);
    }

    @Override
    public boolean expectsMore(TestsRun soFar, Set<Long> reported, TestsRun.Discovery discovery) {
      boolean isOneOfMany =
          plan.containsKey("forkTestSet")
              || Boolean.parseBoolean(plan.getProperty("preferTestsFromInStream"));
      return isOneOfMany
          && plan.stringPropertyNames().stream()
              .filter(name -> name.startsWith("tc."))
              .map(plan::getProperty)
              .filter(name -> !soFar.classes().contains(name))
              .anyMatch(name -> discovery.hasTests(name, tags("groups"), tags("excludegroups")));
    }

    private List<String> tags(String name) {
      return Stream.of(plan.getProperty(name, "").split(","))
          .map(String::strip)
          .filter(tag -> !tag.isEmpty())
          .toList();
    }
  }

  /** Its daemon outlives a build, but makes a task's folder of results anew for each. */
  record Gradle(ProcessHandle daemon, Path work) implements BuildTool {
    @Override
    public String runId() {
      Path task = work.resolve("..").normalize();
      Path results = task.resolve("../../test-results/" + task.getFileName() + "/binary");
      return id(daemon) + " " + created(results.normalize());
    }

    @Override
    public boolean expectsMore(TestsRun soFar, Set<Long> reported, TestsRun.Discovery discovery) {
      return daemon
          .children()
          .filter(worker -> !reported.contains(worker.pid()))
          .anyMatch(worker -> worker.info().commandLine().orElse("").contains("=" + work));
    }

    /** A source set such as integrationTest has a task and a class path of its own. */
    @Override
    public boolean hidesTests() {
      String[] sets =
          new File("src").list((folder, name) -> name.matches("(?i)(?!testFixtures).*test.*|it"));
      return sets != null && sets.length > 1;
    }

    /** Gradle hides System.out and the message of a failed session, and shows the process's own. */
    @Override
    public void say(String lines) {
      PrintStream console = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
      lines.lines().forEach(line -> console.println("[planfacts] " + line));
    }
  }
}
