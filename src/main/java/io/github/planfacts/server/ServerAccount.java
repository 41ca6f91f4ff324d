package io.github.planfacts.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Who runs a local server: the user, or {@code nobody} for root, whom PostgreSQL refuses. */
final class ServerAccount {
  static final String UNPRIVILEGED = "nobody";

  private final boolean root;

  private ServerAccount(boolean root) {
    this.root = root;
  }

  /** Tells by the owner of a file that this JVM made; {@code user.name} can be overridden. */
  static ServerAccount ownerOf(Path ownFile) throws IOException {
    return new ServerAccount(!Command.WINDOWS && Files.getAttribute(ownFile, "unix:uid").equals(0));
  }

  boolean isRoot() {
    return root;
  }

  void giveTo(Path file) throws IOException {
    if (root) {
      Files.setOwner(
          file,
          file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(UNPRIVILEGED));
    }
  }

  List<String> command(Path program, String... arguments) {
    List<String> command = new ArrayList<>();
    if (root) {
      command.addAll(dropPrivileges());
    }
    command.add(program.toString());
    command.addAll(List.of(arguments));
    return command;
  }

  private static List<String> dropPrivileges() {
    // BusyBox's setpriv cannot change the user, and macOS has sudo alone.
    if (Command.onPath("setpriv").isPresent() && !Platform.isAlpine()) {
      return List.of("setpriv", "--reuid=" + UNPRIVILEGED, "--regid=65534", "--clear-groups");
    }
    return Platform.isMac()
        ? List.of("sudo", "-u", UNPRIVILEGED)
        : List.of("su", "-s", "/bin/sh", "-c", "exec \"$0\" \"$@\"", "--", UNPRIVILEGED);
  }
}
