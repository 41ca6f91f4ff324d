package io.github.planfacts.server.source;

import io.github.planfacts.base.machine.WorkArea;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOStream;

/** A folder that appears whole or not at all, and that shows if it has lost a file since. */
final class CacheEntry {
  private static final String SIZE = "files-and-bytes";

  private CacheEntry() {}

  /** Moves a finished folder to its place, and opens it to the user who runs root's servers. */
  static void store(Path finished, Path place) throws IOException {
    try (Stream<Path> files = Files.walk(finished).filter(file -> !Files.isSymbolicLink(file))) {
      IOStream.adapt(files)
          .forEach(
              file -> WorkArea.permit(file, Files.isExecutable(file) ? "rwxr-xr-x" : "rw-r--r--"));
    }
    Files.writeString(finished.resolve(SIZE), size(finished));
    WorkArea.delete(place);
    Files.move(finished, place, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Cleaners of temporary directories remove files one by one. */
  static boolean isWhole(Path place) throws IOException {
    return Files.exists(place.resolve(SIZE))
        && Files.readString(place.resolve(SIZE)).equals(size(place));
  }

  private static String size(Path folder) throws IOException {
    List<String> files =
        Contents.filesIn(folder).stream().filter(file -> !file.equals(SIZE)).toList();
    return files.size()
        + " "
        + files.stream().mapToLong(file -> folder.resolve(file).toFile().length()).sum();
  }
}
