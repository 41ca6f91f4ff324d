package io.github.planfacts.server;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cleans up after a JVM that had no chance to. A shell waits on a pipe from the JVM, which the
 * system closes even on {@code kill -9}. Windows has none, and relies on the next run.
 */
final class Watchdog implements AutoCloseable {
  private static final String SCRIPT =
      "trap '' INT HUP TERM; read _; \"$@\"; rm -rf -- \"$0\" && rm -f -- \"$0.lock\"";

  private final @Nullable Process shell;

  Watchdog(List<String> stopCommand, Path directory) throws IOException {
    List<String> command = new ArrayList<>();
    // In a session of its own it also outlives a kill of the JVM's whole process group.
    Command.onPath("setsid").ifPresent(setsid -> command.add(setsid.toString()));
    command.addAll(List.of("/bin/sh", "-c", SCRIPT, directory.toString()));
    command.addAll(stopCommand);
    shell =
        Command.WINDOWS
            ? null
            : Command.builder(command, directory)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
  }

  @Override
  public void close() {
    if (shell != null) {
      shell.destroyForcibly();
    }
  }
}
