package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Environment;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.ServerAccount;
import java.nio.file.Path;

/** Finds the remedy for a local server that could not be created or started. */
final class StartFailure {
  /** Windows ends a program with this status, and no output, if it cannot load a DLL. */
  private static final int DLL_NOT_FOUND = 0xC0000135;

  private StartFailure() {}

  static SetupException of(
      String what, int exitCode, String output, Programs programs, Path cluster) {
    String remedy = "Another kind of server may do: see planfacts.server.";
    if (exitCode == DLL_NOT_FOUND) {
      remedy =
          "Windows lacks a DLL that PostgreSQL needs. Install the Microsoft Visual C++ Redistributable for x64.";
    } else if (output.contains("No space left")) {
      remedy = "The disk is full. Free some space, or choose another with -Dplanfacts.workDir=DIR.";
    } else if (output.contains("invalid byte sequence")) {
      remedy =
          "PostgreSQL cannot read a letter in its own path. Choose a folder with only ASCII in its path: -Dplanfacts.workDir=DIR.";
    } else if (output.contains("postgresql.conf")) {
      remedy = "Correct the setting that was given to ServerSpec.with.";
    } else if (output.contains("Permission denied")) {
      remedy =
          "The user %s must be able to run the programs in %s and to reach %s (see planfacts.workDir)."
              .formatted(
                  programs.account().isRoot()
                      ? ServerAccount.UNPRIVILEGED + ", who stands in for root,"
                      : Environment.standard("user.name"),
                  programs.bin(),
                  cluster.getParent());
    }
    return new SetupException(what + ":\n" + Command.tail(output) + "\n" + remedy);
  }
}
