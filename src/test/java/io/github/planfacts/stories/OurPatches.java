package io.github.planfacts.stories;

import io.github.planfacts.measure.Toggle;
import io.github.planfacts.server.SourceBuild;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Two patches for PostgreSQL 18.6 that we wrote from published descriptions, as demonstrations. */
final class OurPatches {
  static final Path INDEX_ONLY_SCAN =
      Path.of("src/test/resources/patches/planfacts-demo-index-only-scan.patch");
  static final Path INDEX_PREFETCH =
      Path.of("src/test/resources/patches/planfacts-demo-index-prefetch.patch");
  static final String NOT_THEIRS =
      "This story uses planfacts' own demonstration patch for PostgreSQL 18.6. The"
          + " published figures are of the authors' patch, which we have not run.";
  static final Toggle PREFETCH = Toggle.of("debug_disable_indexscan_prefetch", "on", "off");

  /** The tables for a mail, which a class prints when its stories have ended. */
  static final List<String> TABLES = new ArrayList<>();

  private OurPatches() {}

  static void printTables() {
    TABLES.forEach(table -> System.out.println("\n" + table));
    System.out.println("Both patches are planfacts' own demonstrations, not the published ones.\n");
    TABLES.clear();
  }

  static SourceBuild master() {
    return SourceBuild.ofRelease("18.6");
  }
}
