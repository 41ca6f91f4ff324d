package io.github.planfacts.report.evidence;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.github.planfacts.SetupException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The folder for one run's files. The user may have chosen it and keep other files there, so a new
 * run removes only the files that the last run listed as its own, and overwrites no others.
 */
public final class ResultsFolder implements AutoCloseable {
  /** The folders that this JVM has open. A file lock keeps out other processes only. */
  private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();

  private static final String LIST = ".planfacts-files";
  private static final String LOCK = ".planfacts-lock";

  private final Path path;
  private final FileChannel lock;
  private final Set<String> written = new HashSet<>();

  private ResultsFolder(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Opens the folder or, if a live run is writing there, a folder inside it. */
  public static ResultsFolder open(Path wanted) {
    Path path = wanted.toAbsolutePath().normalize();
    try {
      Files.createDirectories(path);
      // A second channel on the lock file would release this JVM's lock.
      if (!OPEN.contains(path)) {
        FileChannel lock = FileChannel.open(path.resolve(LOCK), CREATE, WRITE);
        if (lock.tryLock() != null) {
          OPEN.add(path);
          clearLastRun(path);
          return new ResultsFolder(path, lock);
        }
        lock.close();
      }
      return open(path.resolve("concurrent"));
    } catch (IOException e) {
      throw unwritable(path, e);
    }
  }

  private static void clearLastRun(Path folder) throws IOException {
    Path list = folder.resolve(LIST);
    if (!Files.exists(list)) {
      return;
    }
    for (String name : Files.readAllLines(list)) {
      Path file = folder.resolve(name).normalize();
      // File.delete leaves a directory that still holds something.
      while (file != null
          && file.startsWith(folder)
          && !file.equals(folder)
          && file.toFile().delete()) {
        file = file.getParent();
      }
    }
    Files.delete(list);
  }

  public Path path() {
    return path;
  }

  /** Writes a file, or replaces one that this run wrote. The name may include folders. */
  public Path write(String name, String content) {
    return put(name, content);
  }

  public void append(String name, String content) {
    put(name, content, CREATE, APPEND);
  }

  private synchronized Path put(String name, String content, OpenOption... options) {
    Path file = path.resolve(name);
    try {
      if (!written.contains(name)) {
        if (Files.exists(file)) {
          throw new SetupException(
              file
                  + " is in the way, and planfacts did not write it. Move it, or choose another"
                  + " folder with -Dplanfacts.results=DIR, or --out on the command line.");
        }
        Files.writeString(path.resolve(LIST), name + "\n", CREATE, APPEND);
        Files.createDirectories(file.getParent());
        written.add(name);
      }
      return Files.write(file, content.getBytes(StandardCharsets.UTF_8), options);
    } catch (IOException e) {
      throw unwritable(file, e);
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
    OPEN.remove(path);
  }

  private static SetupException unwritable(Path path, IOException cause) {
    return new SetupException(
        "Could not write %s (%s). Free some space, or choose another folder with -Dplanfacts.results=DIR, or --out on the command line."
            .formatted(path, cause),
        cause);
  }
}
