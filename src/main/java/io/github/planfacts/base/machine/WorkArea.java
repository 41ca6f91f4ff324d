package io.github.planfacts.base.machine;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Environment;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.config.SettingValues;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.StringUtils;

/**
 * The user's directory for unpacked binaries and running clusters, shared by all their builds. It
 * is outside the home directory because root's servers run as another user.
 */
public record WorkArea(Path directory, ServerAccount account, Duration programLimit) {

  public static WorkArea open(Configuration configuration) throws IOException {
    Path parent =
        configuration
            .value(Setting.WORK_DIR)
            .map(SettingValues::path)
            .orElseGet(WorkArea::defaultParent);
    requireShellSafe(parent.toAbsolutePath());
    String user = Environment.standard("user.name").replaceAll("[^\\w.-]", "_");
    Path directory = readableByInitdb(parent.toAbsolutePath()).resolve("planfacts-" + user);
    Files.createDirectories(directory);
    Path probe = Files.createTempFile(directory, "owner", "");
    try {
      // Binaries are run from here, so the directory must not be one that another user prepared.
      if (!Files.getOwner(directory, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(probe))) {
        throw new SetupException(
            directory + " belongs to another user. Choose a place with -Dplanfacts.workDir=DIR.");
      }
      permit(directory, "rwxr-xr-x");
      return new WorkArea(directory, ServerAccount.ownerOf(probe), configuration.networkTimeout());
    } finally {
      Files.delete(probe);
    }
  }

  /**
   * On Windows, initdb takes the bytes of its own path for UTF-8, and the temporary directory has
   * the user's name in it. The path's short form is ASCII.
   */
  private static Path readableByInitdb(Path folder) throws IOException {
    if (!Command.WINDOWS || StringUtils.isAsciiPrintable(folder.toString())) {
      return folder;
    }
    String shortForm =
        Command.run(
                Command.builder(
                    List.of("cmd", "/d", "/c", "for %I in (.) do @echo %~fsI"),
                    Files.createDirectories(folder)),
                Duration.ofMinutes(1))
            .output()
            .strip();
    return StringUtils.isAsciiPrintable(shortForm) && new File(shortForm).isDirectory()
        ? Path.of(shortForm)
        : folder;
  }

  // /tmp is often in memory, where it would hide the cost of I/O and fill up.
  private static Path defaultParent() {
    Path disk = Path.of("/var/tmp");
    return Files.isWritable(disk) ? disk : Path.of(Environment.standard("java.io.tmpdir"));
  }

  /**
   * Rejects a path that is unsafe in double quotes, which is how initdb and pg_ctl pass paths to a
   * shell.
   */
  public static void requireShellSafe(Path path) {
    if (!Command.WINDOWS && path.toString().matches("(?s).*[\"$`\\\\\\n].*")) {
      throw new SetupException(
          "PostgreSQL's programs cannot work in " + path + ". Use a path without \" $ ` or \\.");
    }
  }

  /** Runs the work under a lock that excludes other threads and other builds. */
  public <T> T exclusively(IOSupplier<T> work) throws IOException {
    synchronized (WorkArea.class) {
      try (FileChannel lock = FileChannel.open(directory.resolve("area.lock"), CREATE, WRITE)) {
        lock.lock();
        return work.get();
      }
    }
  }

  public static void permit(Path file, String permissions) throws IOException {
    if (!Command.WINDOWS) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
    }
  }

  /** Creates a folder that the user who runs root's servers may enter, whatever the umask. */
  public static Path createOpen(Path folder) throws IOException {
    permit(Files.createDirectories(folder), "rwxr-xr-x");
    return folder;
  }

  public static void delete(Path tree) throws IOException {
    if (Files.exists(tree)) {
      PathUtils.deleteDirectory(tree);
    }
  }
}
