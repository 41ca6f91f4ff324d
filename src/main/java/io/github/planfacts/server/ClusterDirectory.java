package io.github.planfacts.server;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.report.run.Progress;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.function.IOConsumer;

/**
 * The directory of one local server. Its JVM holds a lock on a file beside it, which the system
 * releases however the JVM ends. So if the lock can be taken, the directory can be deleted.
 */
final class ClusterDirectory implements AutoCloseable {
  private static final String PREFIX = "cluster-";
  private static final String OWN_PREFIX = PREFIX + ProcessHandle.current().pid() + "-";
  private static final String LOCK = ".lock";

  private final Path path;
  private final FileChannel lock;

  private ClusterDirectory(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /**
   * Deletes the directories that dead runs left behind, then creates a new one.
   *
   * @param stop ends the server of an abandoned directory, if that still runs
   */
  static ClusterDirectory claim(WorkArea area, IOConsumer<Path> stop) throws IOException {
    return area.exclusively(
        () -> {
          clearAbandoned(area, stop);
          Path path = area.directory().resolve(OWN_PREFIX + ServerDefaults.token(6));
          FileChannel lock = FileChannel.open(lockFile(path), CREATE_NEW, WRITE);
          lock.lock();
          Files.createDirectory(path);
          WorkArea.permit(path, "rwx------");
          area.account().giveTo(path);
          return new ClusterDirectory(path, lock);
        });
  }

  private static void clearAbandoned(WorkArea area, IOConsumer<Path> stop) throws IOException {
    try (DirectoryStream<Path> locks =
        Files.newDirectoryStream(area.directory(), PREFIX + "*" + LOCK)) {
      for (Path file : locks) {
        String name = file.getFileName().toString();
        // Closing a second channel on one of this JVM's own files would release its lock.
        if (!name.startsWith(OWN_PREFIX)) {
          clearIfAbandoned(file.resolveSibling(name.replace(LOCK, "")), stop);
        }
      }
    }
  }

  private static void clearIfAbandoned(Path path, IOConsumer<Path> stop) {
    try (FileChannel lock = FileChannel.open(lockFile(path), WRITE)) {
      if (lock.tryLock() != null) {
        stop.accept(path);
        new ClusterDirectory(path, lock).close();
      }
    } catch (IOException e) {
      // Its owner or watchdog may be deleting it right now; if not, the next run tries again.
      if (Files.exists(path)) {
        Progress.say("Could not clear " + path + ", left by an earlier run: " + e);
      }
    }
  }

  Path path() {
    return path;
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      WorkArea.delete(path);
    }
    Files.deleteIfExists(lockFile(path));
  }

  private static Path lockFile(Path path) {
    return path.resolveSibling(path.getFileName() + LOCK);
  }
}
