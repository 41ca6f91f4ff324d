package io.github.planfacts.server;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Setting;
import io.github.planfacts.internal.Values;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.IOSupplier;

/**
 * The user's directory for unpacked binaries and running clusters, shared by all their builds. It
 * is outside the home directory because root's servers run as another user.
 */
record WorkArea(Path directory, ServerAccount account) {

  static WorkArea open() throws IOException {
    Path parent = Setting.WORK_DIR.value().map(Values::path).orElseGet(WorkArea::defaultParent);
    requireShellSafe(parent.toAbsolutePath());
    String user = System.getProperty("user.name").replaceAll("[^\\w.-]", "_");
    Path directory = parent.toAbsolutePath().resolve("planfacts-" + user);
    Files.createDirectories(directory);
    Path probe = Files.createTempFile(directory, "owner", "");
    try {
      // Binaries are run from here, so it must not be a directory that someone else laid out.
      if (!Files.getOwner(directory, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(probe))) {
        throw new SetupException(
            directory + " belongs to another user. Choose a place with -Dplanfacts.workDir=DIR.");
      }
      permit(directory, "rwxr-xr-x");
      return new WorkArea(directory, ServerAccount.ownerOf(probe));
    } finally {
      Files.delete(probe);
    }
  }

  // /tmp is often memory, which would hide the cost of I/O and fill up.
  private static Path defaultParent() {
    Path disk = Path.of("/var/tmp");
    return Files.isWritable(disk) ? disk : Path.of(System.getProperty("java.io.tmpdir"));
  }

  /** initdb and pg_ctl hand their paths to a shell, inside double quotes. */
  static void requireShellSafe(Path path) {
    if (!Command.WINDOWS && path.toString().matches("(?s).*[\"$`\\\\\\n].*")) {
      throw new SetupException(
          "PostgreSQL's programs cannot work in " + path + ". Use a path without \" $ ` or \\.");
    }
  }

  /** Runs while no other thread or build does the same. */
  <T> T exclusively(IOSupplier<T> work) throws IOException {
    synchronized (WorkArea.class) {
      try (FileChannel lock = FileChannel.open(directory.resolve("area.lock"), CREATE, WRITE)) {
        lock.lock();
        return work.get();
      }
    }
  }

  static void permit(Path file, String permissions) throws IOException {
    if (!Command.WINDOWS) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
    }
  }

  static void delete(Path tree) throws IOException {
    if (Files.exists(tree)) {
      PathUtils.deleteDirectory(tree);
    }
  }
}
