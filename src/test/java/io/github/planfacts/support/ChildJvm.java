package io.github.planfacts.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Another JVM on the tests' class path: a second build, or one to kill. */
public final class ChildJvm implements AutoCloseable {
  private static final List<String> INHERITED =
      List.of(
          "maven.home", "maven.offline", "maven.settings", "localRepository", "planfacts.workDir");

  private final Process process;
  private final Path output;

  private ChildJvm(ProcessBuilder builder) throws IOException {
    output = Files.createTempFile("child-jvm", ".log");
    process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
  }

  /** Names in upper case are environment variables; the others are system properties. */
  public static ChildJvm start(Map<String, String> settings, Class<?> main, String... arguments) {
    return start(System.getProperty("java.class.path"), settings, main, arguments);
  }

  public static ChildJvm start(
      String classPath, Map<String, String> settings, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx512m", "-cp", classPath));
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.startsWith("-XX:TieredStopAtLevel"))
        .forEach(command::add);
    INHERITED.forEach(name -> command.add("-D" + name + "=" + System.getProperty(name, "")));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().keySet().removeIf(name -> name.matches("PLANFACTS_.*|RESULTS_DIR|PG.*"));
    settings.forEach(
        (name, value) -> {
          if (name.matches("[A-Z_]+")) {
            builder.environment().put(name, value);
          } else {
            command.add("-D" + name + "=" + value);
          }
        });
    command.add(main.getName());
    command.addAll(List.of(arguments));
    return Uncheck.get(() -> new ChildJvm(builder));
  }

  /** The library, the tests, and the jars whose names start with a match, as a user has them. */
  public static String classPathOf(String jars) {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(
            entry ->
                !entry.endsWith(".jar")
                    || new File(entry)
                        .getName()
                        .matches("(planfacts|opentest4j|apiguardian|" + jars + ").*"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  public long pid() {
    return process.pid();
  }

  public String output() {
    return Uncheck.get(() -> Files.readString(output));
  }

  /** The rest of the first line that starts so, once it is printed. */
  public String awaitLine(String start) {
    Eventually.holds(() -> !process.isAlive() || output().contains(start));
    return output()
        .lines()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No '" + start + "' in:\n" + output()));
  }

  /** Lets a child that waits on its standard input go on. */
  public void resume() {
    Uncheck.run(() -> process.getOutputStream().close());
  }

  public int awaitExit(Duration limit) throws InterruptedException {
    assertThat(process.waitFor(limit.toSeconds(), TimeUnit.SECONDS)).as(this::output).isTrue();
    return process.exitValue();
  }

  public int awaitExit() throws InterruptedException {
    return awaitExit(Duration.ofMinutes(3));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    try {
      Files.delete(output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
