package io.github.planfacts.server;

import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.WorkArea;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOStream;

/**
 * The official image's locale, compiled once into the work area for a Linux machine that has not
 * installed it. PostgreSQL 14, and a build without ICU, have no other way to sort by a language.
 */
final class CompiledLocale {
  private static final Path INSTALLED = Path.of("/usr/lib/locale");

  private CompiledLocale() {}

  /** Returns the folder for a server's LOCPATH, or nothing if none is needed or can be made. */
  static Optional<Path> folder(WorkArea area) throws IOException {
    Optional<Path> compiler = Command.onPath("localedef");
    // LOCPATH would hide the machine's own archive of locales.
    if (compiler.isEmpty()
        || !Files.isDirectory(INSTALLED)
        || Files.exists(INSTALLED.resolve("locale-archive"))
        || Files.exists(INSTALLED.resolve("en_US.utf8"))) {
      return Optional.empty();
    }
    // The compiled form belongs to one release of the C library.
    Path folder =
        area.directory().resolve("locale-" + Files.getLastModifiedTime(compiler.get()).toMillis());
    return area.exclusively(
        () ->
            isIntact(folder) || compile(compiler.get(), folder, area)
                ? Optional.of(folder)
                : Optional.empty());
  }

  // Checks every file, because cleaners of temporary directories remove files one by one.
  private static boolean isIntact(Path folder) throws IOException {
    Path manifest = folder.resolve("compiled.txt");
    return Files.exists(manifest) && Command.read(manifest).equals(sizes(folder));
  }

  private static String sizes(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(file -> Files.isRegularFile(file) && !file.endsWith("compiled.txt"))
          .sorted()
          .map(file -> file.getFileName() + " " + file.toFile().length())
          .toList()
          .toString();
    }
  }

  private static boolean compile(Path compiler, Path folder, WorkArea area) throws IOException {
    WorkArea.delete(folder);
    Path locale = WorkArea.createOpen(folder).resolve(ServerDefaults.LOCALE);
    List<String> command =
        List.of(compiler.toString(), "-i", "en_US", "-f", "UTF-8", locale.toString());
    if (!Command.run(Command.builder(command, folder), area.programLimit()).succeeded()) {
      WorkArea.delete(folder); // A slim image has the compiler without the locales' sources.
      return false;
    }
    try (Stream<Path> files = Files.walk(locale)) {
      IOStream.adapt(files).forEach(file -> WorkArea.permit(file, "rwxr-xr-x"));
    }
    Files.writeString(folder.resolve("compiled.txt"), sizes(folder));
    return true;
  }
}
