package io.github.planfacts.base.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Environment;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Runs a program to its end, within the time limit. */
public final class Command {
  public static final boolean WINDOWS = Environment.standard("os.name").startsWith("Windows");

  private static final int TAIL_LINES = 8;

  private Command() {}

  public record Result(int exitCode, String output) {
    public boolean succeeded() {
      return exitCode == 0;
    }
  }

  /** Prepares a command that runs without a shell and without the PG environment variables. */
  public static ProcessBuilder builder(List<String> command, Path directory) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    return builder.redirectErrorStream(true);
  }

  public static Result run(ProcessBuilder builder, Duration limit) throws IOException {
    // The output goes to a file, because a daemon that inherits a pipe would keep it open.
    Path output = Files.createTempFile("planfacts", ".out");
    try {
      Process process = start(builder, output);
      await(process, String.join(" ", builder.command()), limit);
      return new Result(process.exitValue(), read(output));
    } finally {
      output.toFile().delete();
    }
  }

  /**
   * Runs a long program with its output in a file, which can be read meanwhile. If the JVM exits,
   * the program ends too.
   */
  public static int exitCode(ProcessBuilder builder, Path output, Duration limit)
      throws IOException {
    Process process = start(builder, output);
    Thread atExit = new Thread(() -> end(process), "planfacts-cleanup");
    try {
      Runtime.getRuntime().addShutdownHook(atExit);
      await(process, String.join(" ", builder.command()), limit);
      Runtime.getRuntime().removeShutdownHook(atExit);
    } catch (IllegalStateException exiting) {
      end(process);
      throw exiting;
    }
    return process.exitValue();
  }

  private static Process start(ProcessBuilder builder, Path output) throws IOException {
    Process process = builder.redirectOutput(output.toFile()).start();
    process.getOutputStream().close();
    return process;
  }

  private static void end(Process process) {
    if (process.isAlive()) {
      List<ProcessHandle> children = process.descendants().toList();
      process.destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private static void await(Process process, String command, Duration limit) {
    try {
      if (!process.waitFor(limit.toSeconds(), TimeUnit.SECONDS)) {
        throw new SetupException(command + " did not end in time. Raise -Dplanfacts.timeout.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SetupException("Interrupted while waiting for " + command, e);
    } finally {
      end(process);
    }
  }

  public static Optional<Path> onPath(String program) {
    return Arrays.stream(Environment.variable("PATH").orElse("").split(File.pathSeparator))
        .map(directory -> new File(directory, program))
        .filter(file -> file.isFile() && file.canExecute())
        .map(File::toPath)
        .findFirst();
  }

  /** Reads a file as UTF-8. Unlike {@code Files.readString}, it accepts invalid bytes. */
  public static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }

  /** What a program has logged so far, or an empty string if that cannot be read. */
  public static String logSoFar(Path log) {
    try {
      return read(log);
    } catch (IOException notWritten) {
      return "";
    }
  }

  public static String tail(String output) {
    List<String> lines = output.lines().filter(line -> !line.isBlank()).toList();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
  }
}
