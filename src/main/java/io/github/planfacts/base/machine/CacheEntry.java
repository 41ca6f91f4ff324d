package io.github.planfacts.base.machine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOStream;

/** A folder that later runs reuse. It shows if it was never finished, or has lost a file since. */
public final class CacheEntry {
  private static final String SIZE = "files-and-bytes";

  private CacheEntry() {}

  /**
   * Empties the folder, has it filled, and opens it to the user who runs root's servers. The caller
   * holds a lock.
   */
  public static void fill(Path folder, IOConsumer<Path> writer) throws IOException {
    WorkArea.delete(folder);
    writer.accept(Files.createDirectories(folder));
    try (Stream<Path> files = Files.walk(folder).filter(file -> !Files.isSymbolicLink(file))) {
      IOStream.adapt(files)
          .forEach(
              file -> WorkArea.permit(file, Files.isExecutable(file) ? "rwxr-xr-x" : "rw-r--r--"));
    }
    Files.writeString(folder.resolve(SIZE), size(folder));
  }

  /** Cleaners of temporary directories remove files one by one. */
  public static boolean isWhole(Path folder) throws IOException {
    return Files.exists(folder.resolve(SIZE))
        && Command.read(folder.resolve(SIZE)).equals(size(folder));
  }

  /** A link counts as an empty file, since its target may be anywhere. */
  private static String size(Path folder) throws IOException {
    try (Stream<Path> files =
        Files.find(
            folder, Integer.MAX_VALUE, (file, is) -> !is.isDirectory() && !file.endsWith(SIZE))) {
      LongSummaryStatistics sizes =
          files
              .mapToLong(file -> Files.isSymbolicLink(file) ? 0 : file.toFile().length())
              .summaryStatistics();
      return sizes.getCount() + " " + sizes.getSum();
    }
  }
}
