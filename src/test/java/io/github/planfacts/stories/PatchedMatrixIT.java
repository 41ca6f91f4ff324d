package io.github.planfacts.stories;

import static io.github.planfacts.assertions.PlanAssertions.assertSoftly;
import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.MailsQueries.percentSaved;
import static io.github.planfacts.stories.OurPatches.PREFETCH;
import static io.github.planfacts.stories.OurPatches.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.CacheMatrix;
import io.github.planfacts.measure.Comparison;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.server.ServerSpec;
import io.github.planfacts.server.SourceBuild;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.Instructions;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.stories.cold.IoMethods;
import io.github.planfacts.stories.cold.Patterns;
import io.github.planfacts.stories.cold.SeededServer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The mail's eviction matrix on builds from source. {@code ./mvnw verify -Ppatches} runs this. */
@PlanTest(source = Patterns.SOURCE)
@DisplayName("Our demonstration patches: the eviction matrix")
@Needs(gigabytes = 3)
class PatchedMatrixIT {
  @AfterAll
  static void printTables() {
    OurPatches.printTables();
  }

  @Nested
  @Order(1)
  @Claim(
      "On a table that fits in memory, the best that prefetching can do is to cost little. Each order and cache state is timed without the patch, with it off and with it on.")
  class EvictionMatrix {
    static Sql scan(String column) {
      return Patterns.plainScan("SELECT * FROM patterns ORDER BY " + column + " OFFSET 1000000")
          .named(column);
    }

    static ServerSpec asInTheMail(SourceBuild build) {
      return build.server().with("io_workers", "12").with("data_checksums", "off");
    }

    @Test
    @DisplayName(
        "The times of scans in each cache state: without our prefetching patch, with it off and with it on")
    @Timed
    void matrix() {
      Story.note(OurPatches.NOT_THEIRS);
      CacheMatrix matrix = CacheMatrix.of("patterns", PREFETCH);
      Patterns table =
          Settings.isFullScale() ? new Patterns(1_000_000, 10) : new Patterns(100_000, 100);
      List<Comparison> claims = new ArrayList<>();

      try (IoMethods patched =
              IoMethods.start(
                  asInTheMail(OurPatches.master().patched(OurPatches.INDEX_PREFETCH)), table);
          IoMethods master = IoMethods.start(asInTheMail(OurPatches.master()), table)) {
        for (String method : patched.names()) {
          Timing timing =
              matrix.measure(
                  method,
                  master.session(method),
                  patched.session(method),
                  scan("sequential"),
                  scan("periodic"),
                  scan("random"));
          assertThat(timing.plan("random, evict os, on")).usesIndexScan("patterns_random");
          claims.add(timing.noSlower("random, evict off, off", "random, evict off, master", 1.25));
        }
      }

      TABLES.add(matrix.toString());
      Story.note(Patterns.LEGEND);
      Story.note(
          "The test asserts only that the patch, switched off, makes a cached scan in random"
              + " order at most a quarter slower.");
      assertSoftly(() -> claims.forEach(claim -> assertThat(claim).holds()));
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "The mail turns checksums off. A server verifies a page's checksum when it reads the"
          + " page into shared buffers, so checksums add work to a scan that reads its pages, and"
          + " none to a cached one.")
  class Checksums {
    static Instructions scanWithChecksums(String setting) {
      ServerSpec spec = OurPatches.master().server().with("data_checksums", setting);
      try (SeededServer server = SeededServer.start(spec, new Patterns(100_000, 100))) {
        return server
            .db()
            .instructions(EvictionMatrix.scan("random").named("checksums " + setting));
      }
    }

    @Test
    @DisplayName("Without checksums, only a scan that reads its pages takes fewer instructions")
    @Answer(
        "Turning checksums off saves {reading: instructions saved} of the instructions of a"
            + " scan that reads its pages, against {cached: instructions saved} of a cached one.")
    void instructions() {
      Instructions on = scanWithChecksums("on");
      Instructions off = scanWithChecksums("off");

      // The first execution finds shared buffers empty, and the second finds every page there.
      assertThatFigure("reading: instructions saved", percentSaved(on.first(), off.first()), "%")
          .isAtLeast(3);
      assertThatFigure("cached: instructions saved", percentSaved(on.warm(), off.warm()), "%")
          .isBetween(-0.1, 0.1);
    }
  }
}
