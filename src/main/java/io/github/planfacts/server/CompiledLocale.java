package io.github.planfacts.server;

import io.github.planfacts.base.machine.CacheEntry;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.WorkArea;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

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
    long release = Files.getLastModifiedTime(compiler.get()).toMillis();
    Path folder = area.directory().resolve("locales-" + release);
    return area.exclusively(
        () -> {
          if (!CacheEntry.isWhole(folder)) {
            CacheEntry.fill(folder, empty -> compile(compiler.get(), empty, area));
          }
          // Without a locale in it, the next run tries again.
          if (Files.exists(folder.resolve(ServerDefaults.LOCALE))) {
            return Optional.of(folder);
          }
          WorkArea.delete(folder);
          return Optional.empty();
        });
  }

  private static void compile(Path compiler, Path folder, WorkArea area) throws IOException {
    Path locale = folder.resolve(ServerDefaults.LOCALE);
    List<String> command =
        List.of(compiler.toString(), "-i", "en_US", "-f", "UTF-8", locale.toString());
    if (!Command.run(Command.builder(command, folder), area.programLimit()).succeeded()) {
      WorkArea.delete(locale); // A slim image has the compiler without the locales' sources.
    }
  }
}
