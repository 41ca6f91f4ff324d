package io.github.planfacts.base.machine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The account that runs a local server. It is the current user, or {@code nobody} if that is root,
 * because PostgreSQL refuses to run as root.
 */
public record ServerAccount(boolean isRoot) {
  public static final String UNPRIVILEGED = "nobody";

  /**
   * Detects root from the owner of a file that this JVM created, because {@code user.name} can be
   * overridden.
   */
  static ServerAccount ownerOf(Path ownFile) throws IOException {
    return new ServerAccount(!Command.WINDOWS && Files.getAttribute(ownFile, "unix:uid").equals(0));
  }

  public void giveTo(Path file) throws IOException {
    if (isRoot) {
      Files.setOwner(
          file,
          file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(UNPRIVILEGED));
    }
  }

  public List<String> command(Path program, String... arguments) {
    List<String> command = new ArrayList<>();
    if (isRoot) {
      command.addAll(dropPrivileges());
    }
    command.add(program.toString());
    command.addAll(List.of(arguments));
    return command;
  }

  private static List<String> dropPrivileges() {
    // BusyBox's setpriv cannot change the user, and on macOS only sudo will do.
    if (Command.onPath("setpriv").isPresent() && !Platform.isAlpine()) {
      return List.of("setpriv", "--reuid=" + UNPRIVILEGED, "--regid=65534", "--clear-groups");
    }
    return Platform.isMac()
        ? List.of("sudo", "-u", UNPRIVILEGED)
        : List.of("su", "-s", "/bin/sh", "-c", "exec \"$0\" \"$@\"", "--", UNPRIVILEGED);
  }
}
