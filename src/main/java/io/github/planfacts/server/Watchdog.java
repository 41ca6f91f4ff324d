package io.github.planfacts.server;

import io.github.planfacts.base.machine.Command;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stops the server and deletes its directory if the JVM dies without doing so. A shell waits on a
 * pipe from the JVM, which the system closes even on {@code kill -9}. On Windows there is no
 * watchdog, and the next run cleans up.
 */
final class Watchdog implements AutoCloseable {
  private static final String SCRIPT =
      "trap '' INT HUP TERM; read _; \"$@\"; rm -rf -- \"$0\" && rm -f -- \"$0.lock\"";

  private final @Nullable Process shell;

  Watchdog(Programs programs, Path directory) throws IOException {
    List<String> command = new ArrayList<>();
    // With setsid, the shell also survives a kill of the JVM's whole process group.
    Command.onPath("setsid").ifPresent(setsid -> command.add(setsid.toString()));
    command.addAll(List.of("/bin/sh", "-c", SCRIPT, directory.toString()));
    command.addAll(programs.stopCommand(directory));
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
