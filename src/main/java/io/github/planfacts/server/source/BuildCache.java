package io.github.planfacts.server.source;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.machine.CacheEntry;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.Installation;
import io.github.planfacts.base.machine.Platform;
import io.github.planfacts.base.machine.ServerAccount;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.report.run.Progress;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;

/** Gives the installation that a recipe describes, and compiles it only if no earlier run has. */
public final class BuildCache {
  private static final Duration KEPT_FOR = Duration.ofDays(14);
  private static final int CHECKSUM_SHOWN = 16;
  private static final Duration LEAST_LIMIT = Duration.ofHours(1);

  private final WorkArea area;
  private final Path folder;
  private final Recipe recipe;
  private final List<Patch> patches = new ArrayList<>();
  private final String key;
  private final Workshop workshop;

  public BuildCache(WorkArea area, Recipe recipe) throws IOException {
    if (!Platform.isLinux()) {
      throw new SetupException(
          "planfacts compiles PostgreSQL on Linux only. Compile it yourself, and use installation:DIR.");
    }
    if (!area.directory().toString().matches("[\\p{L}\\p{N}_./+@-]+")) {
      throw new SetupException(
          "PostgreSQL's makefiles cannot work in "
              + area.directory()
              + ". Choose a path without spaces or punctuation with -Dplanfacts.workDir=DIR.");
    }
    this.folder = WorkArea.createOpen(area.directory().resolve("source"));
    this.area = area;
    this.recipe = recipe;
    for (Path file : recipe.patches()) {
      patches.add(Patch.read(file));
    }
    Source source = Source.at(recipe.source(), area.programLimit());
    List<String> how = new ArrayList<>(recipe.arguments());
    how.add(compilerVersion(area));
    how.addAll(recipe.training());
    this.key =
        key(
            how,
            Stream.concat(
                Stream.of(source.digest(), recipe.version().orElse("")),
                patches.stream().map(Patch::text)));
    BuildTools tools =
        new BuildTools(
            recipe,
            folder.resolve("logs-" + key),
            Collections.max(List.of(LEAST_LIMIT, area.programLimit())));
    this.workshop =
        new Workshop(
            folder.resolve("workshop-" + key(how, Stream.of(source.lineage()))),
            source,
            patches,
            tools);
  }

  public Installation install() throws IOException {
    Path home = folder.resolve("build-" + key);
    if (!CacheEntry.isWhole(home)) {
      Optional<Training> training = training();
      exclusively(
          () ->
              CacheEntry.isWhole(home)
                  ? home
                  : workshop.withCompiledTree(training, tree -> workshop.install(tree, home)));
    }
    markUsed(home);
    return new Installation(
        home,
        Map.of(
            "source",
            label(),
            "digest",
            key,
            "flags",
            recipe.flags(),
            "sha256",
            checksums(),
            "installed in",
            home.toString(),
            "configure",
            String.join(" ", recipe.arguments())));
  }

  /** Runs PostgreSQL's own tests, which need the compiled tree. */
  public RegressionTests.Results test(ServerAccount account) throws IOException {
    Optional<Training> training = training();
    return exclusively(
        () ->
            workshop.withCompiledTree(
                training, tree -> RegressionTests.run(tree, account, workshop.tools())));
  }

  /** It may compile, so the caller must not hold the lock. */
  private Optional<Training> training() throws IOException {
    return recipe.training().isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Training(
                new BuildCache(area, recipe.instrumented()).install().home(), area.account()));
  }

  /** Lets a reader tell that their archive and patches are the same as these. */
  private String checksums() throws IOException {
    List<String> checksums = new ArrayList<>();
    if (workshop.source() instanceof Source.Archive archive) {
      checksums.add(
          archive.digest().substring(0, CHECKSUM_SHOWN) + " " + archive.file().getFileName());
    }
    for (Patch patch : patches) {
      checksums.add(
          Contents.digest(patch.file()).substring(0, CHECKSUM_SHOWN)
              + " "
              + patch.file().getFileName());
    }
    return String.join("\n", checksums);
  }

  /** An empty patch is a fair control, but more often a mistake, so every report tells of it. */
  private String label() {
    return recipe.label(workshop.source().revision())
        + patches.stream()
            .filter(Patch::isEmpty)
            .map(patch -> " (" + patch.file().getFileName() + " is empty, and changes nothing)")
            .collect(Collectors.joining());
  }

  private String compilerVersion(WorkArea area) throws IOException {
    List<String> command = new ArrayList<>(recipe.compiler());
    BuildTools.require(command.get(0));
    command.add("--version");
    return Command.run(BuildTools.program(command, folder), area.programLimit()).output();
  }

  private static String key(List<String> how, Stream<String> what) {
    return DigestUtils.sha256Hex(
            Stream.concat(how.stream(), what)
                .map(DigestUtils::sha256Hex)
                .collect(Collectors.joining()))
        .substring(0, 16);
  }

  /** One build takes every core, so there is one lock for all. It lets other servers start. */
  private <T> T exclusively(IOSupplier<T> work) throws IOException {
    synchronized (BuildCache.class) {
      try (FileChannel lock =
          FileChannel.open(
              folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        if (lock.tryLock() == null) {
          Progress.during(
              "Waiting for another run's build to end", () -> Uncheck.get(() -> lock.lock()));
        }
        markUsed(WorkArea.createOpen(workshop.folder()));
        removeUnused();
        WorkArea.delete(workshop.tools().logs());
        return work.get();
      }
    }
  }

  private static void markUsed(Path entry) throws IOException {
    Files.setLastModifiedTime(entry, FileTime.from(Instant.now()));
  }

  private void removeUnused() throws IOException {
    try (DirectoryStream<Path> entries =
        Files.newDirectoryStream(folder, "{build,workshop,logs}-*")) {
      for (Path entry : entries) {
        if (Files.getLastModifiedTime(entry).toInstant().plus(KEPT_FOR).isBefore(Instant.now())) {
          WorkArea.delete(entry);
        }
      }
    }
  }
}
