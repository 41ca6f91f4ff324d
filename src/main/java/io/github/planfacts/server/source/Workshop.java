package io.github.planfacts.server.source;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.machine.CacheEntry;
import io.github.planfacts.base.machine.Command;
import io.github.planfacts.base.machine.WorkArea;
import io.github.planfacts.report.run.Progress;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;

/**
 * Where the builds of one source with one set of flags are compiled. It keeps a compiled tree
 * without patches, and starts each build from a copy of that. Every tree is compiled at the same
 * path, because a compiled tree holds its own path in links and makefiles.
 */
record Workshop(Path folder, Source source, List<Patch> patches, BuildTools tools) {
  private static final Pattern VERSION = Pattern.compile("(?m)^PACKAGE_VERSION='(.*)'");

  /** Compiles the patched source, and lends the tree. The caller holds the lock. */
  <T> T withCompiledTree(Optional<Training> training, IOFunction<Path, T> use) throws IOException {
    WorkArea.delete(scratch());
    WorkArea.createOpen(scratch());
    try {
      return use.apply(compile(training));
    } finally {
      WorkArea.delete(scratch());
    }
  }

  /** Installs a compiled tree in the home. */
  Path install(Path tree, Path home) throws IOException {
    Path installed = tools.install(tree, scratch().resolve("installed"));
    CacheEntry.fill(
        home, empty -> Files.move(installed, empty, StandardCopyOption.REPLACE_EXISTING));
    return home;
  }

  /** All that a killed run may leave half made. */
  private Path scratch() {
    return folder.resolve("scratch");
  }

  private Path compile(Optional<Training> training) throws IOException {
    Path original = source.copyTo(Files.createDirectory(scratch().resolve("original")), tools);
    requireVersion(original);
    // Patches come first, so that one that does not apply fails within seconds.
    Path patched = scratch().resolve("patched");
    tools.copy(original, patched);
    for (Patch patch : patches) {
      patch.applyTo(patched, tools);
    }
    Contents unpatched = Contents.of(original);
    Contents wanted = Contents.of(patched);
    Path tree = scratch().resolve("tree");
    Path kept = folder.resolve("compiled");
    if (training.isPresent()) {
      // A patch changes the profile, and with it how any file may be compiled.
      training.get().profile(Files.move(patched, tree), tools);
      compileAll(tree, tools.recipe());
      return tree;
    }
    if (!wanted.canBeMadeFrom(unpatched)) {
      compileAll(Files.move(patched, tree), tools.recipe());
      return tree;
    }
    if (!CacheEntry.isWhole(kept)
        || !wanted.canBeMadeFrom(Contents.read(kept.resolve("contents")))) {
      compileAll(Files.move(original, tree), tools.recipe().unpatched());
      CacheEntry.fill(
          kept,
          empty -> {
            Files.move(tree, empty.resolve("tree"));
            Files.writeString(empty.resolve("contents"), unpatched.text());
          });
    }
    tools.copy(kept.resolve("tree"), tree);
    update(tree, Contents.read(kept.resolve("contents")), patched, wanted);
    tools.compile(tree, tools.recipe().label());
    return tree;
  }

  private void compileAll(Path tree, Recipe recipe) throws IOException {
    Progress.say(
        "Compiling all of %s. That takes minutes, once for each source and set of flags."
            .formatted((recipe.label() + " " + recipe.flags()).strip()));
    tools.configure(tree, recipe.label());
    tools.compile(tree, recipe.label());
  }

  /** The changed files get the present time, so make compiles what depends on them. */
  private static void update(Path tree, Contents present, Path patched, Contents wanted)
      throws IOException {
    for (String file : wanted.changedSince(present)) {
      Path target = tree.resolve(file);
      Path parent = Files.createDirectories(target.getParent());
      // A makefile may have new flags for its folder, and no object depends on it.
      if (target.endsWith("Makefile")
          && Files.exists(target)
          && !rules(target).equals(rules(patched.resolve(file)))) {
        try (DirectoryStream<Path> objects = Files.newDirectoryStream(parent, "*.o")) {
          IOConsumer.forAll(Files::delete, objects);
        }
      }
      Files.copy(patched.resolve(file), target, StandardCopyOption.REPLACE_EXISTING);
    }
    for (String file : present.digests().keySet()) {
      if (!wanted.digests().containsKey(file)) {
        Files.deleteIfExists(tree.resolve(file));
      }
    }
  }

  /** A makefile's lines, without those that only list an object. */
  private static List<String> rules(Path makefile) throws IOException {
    return Command.read(makefile)
        .lines()
        .filter(line -> !line.matches("\\s+[\\w-]+\\.o( \\\\)?"))
        .toList();
  }

  private void requireVersion(Path tree) throws IOException {
    String found =
        VERSION
            .matcher(Command.read(tree.resolve("configure")))
            .results()
            .map(line -> line.group(1))
            .findFirst()
            .orElse("unknown");
    Optional<String> required = tools.recipe().version();
    if (required.isPresent() && !required.get().equals(found)) {
      throw new SetupException(
          "%s is the source of PostgreSQL %s, but %s is needed. Name that in planfacts.source, or unset it."
              .formatted(tools.recipe().source(), found, required.get()));
    }
  }
}
