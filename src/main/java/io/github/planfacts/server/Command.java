package io.github.planfacts.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Config;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Runs a program to its end, within the time limit. */
final class Command {
  static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

  private static final int TAIL_LINES = 8;

  private Command() {}

  record Result(boolean succeeded, String output) {}

  /** No shell is involved, and no PG variable reaches the program. */
  static ProcessBuilder builder(List<String> command, Path directory) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    return builder.redirectErrorStream(true);
  }

  static Result run(ProcessBuilder builder) throws IOException {
    // A file, because a daemon that inherits a pipe would keep it open.
    Path output = Files.createTempFile("planfacts", ".out");
    try {
      Process process = builder.redirectOutput(output.toFile()).start();
      process.getOutputStream().close();
      await(process, String.join(" ", builder.command()));
      return new Result(process.exitValue() == 0, read(output));
    } finally {
      output.toFile().delete();
    }
  }

  private static void await(Process process, String command) {
    try {
      if (!process.waitFor(Config.networkTimeout().toSeconds(), TimeUnit.SECONDS)) {
        throw new SetupException(command + " did not end in time. Raise -Dplanfacts.timeout.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SetupException("Interrupted while waiting for " + command, e);
    } finally {
      process.destroyForcibly();
    }
  }

  static Optional<Path> onPath(String program) {
    return Arrays.stream(Objects.toString(System.getenv("PATH"), "").split(File.pathSeparator))
        .map(directory -> new File(directory, program))
        .filter(file -> file.isFile() && file.canExecute())
        .map(File::toPath)
        .findFirst();
  }

  /** Unlike {@code Files.readString}, takes any bytes. */
  static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }

  static String tail(String output) {
    List<String> lines = output.lines().filter(line -> !line.isBlank()).toList();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
  }
}
