package io.github.planfacts.stories;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.Integers.indexOnly;
import static io.github.planfacts.stories.MailsQueries.COUNTED;
import static io.github.planfacts.stories.MailsQueries.PUBLISHED;
import static io.github.planfacts.stories.MailsQueries.assertSaves;
import static io.github.planfacts.stories.MailsQueries.keepTableAndClose;
import static io.github.planfacts.stories.MailsQueries.percentSaved;
import static io.github.planfacts.stories.MailsQueries.withoutAndWithThePatch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.server.SourceBuild;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Shell;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * Whether a better compiler would do what our patch of index-only scans does, as the mail's
 * reviewers ask. Each story compiles both builds with its own flags. {@code ./mvnw verify
 * -Ppatches} runs this.
 */
@PlanTest(source = Integers.SOURCE)
@DisplayName("Our demonstration patches: other compiler flags")
@Needs(gigabytes = 5)
class PatchedCompilersIT {
  @BeforeEach
  void sayWhosePatchItIs() {
    Story.note(OurPatches.NOT_THEIRS);
  }

  @AfterAll
  static void printTables() {
    OurPatches.printTables();
  }

  @Nested
  @Order(1)
  @Claim(
      "A function's address in the program can move latency by several percent. So the same"
          + " two builds are compared again with every function aligned to 64 bytes, and the"
          + " instructions saved must stay.")
  class AlignedIndexOnlyScan {
    static BuildComparison builds;

    @BeforeAll
    static void startBuilds() {
      builds = withoutAndWithThePatch(OurPatches.master().compiledWith("-falign-functions=64"));
    }

    @AfterAll
    static void stopBuilds() {
      keepTableAndClose(builds);
    }

    @Test
    @Order(1)
    @DisplayName(
        "With aligned functions, our patch of index-only scans still saves 3% of the instructions")
    @Answer(
        "The patch saves {count: instructions saved} of the instructions of the count,"
            + " {filter: instructions saved} of the filter's and {projection: instructions saved}"
            + " of the projection's.")
    @Published(fact = "count: instructions saved", value = "5.2")
    @Published(fact = "filter: instructions saved", value = "4.8")
    @Published(fact = "projection: instructions saved", value = "6.3")
    void instructions() {
      for (Sql sql : MailsQueries.upTo(COUNTED, "")) {
        assertSaves(3, builds.compare(sql));
      }
    }

    @Test
    @Order(3)
    @DisplayName(
        "With aligned functions, our patch of index-only scans makes them at most a quarter slower")
    @Timed
    void latency() {
      for (Sql sql : MailsQueries.upTo(PUBLISHED, ", timed")) {
        assertThat(builds.compare(sql)).isNoSlowerThanBy(25);
      }
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "Link-time optimization can inline across files. It cannot know that a scan's filter and projection never change, so it leaves the patch something to save.")
  class LinkTimeOptimization {
    static BuildComparison builds;

    @BeforeAll
    static void startBuilds() {
      builds = withoutAndWithThePatch(OurPatches.master().compiledWith("-flto=auto"));
    }

    @AfterAll
    static void stopBuilds() {
      keepTableAndClose(builds);
    }

    @Test
    @DisplayName(
        "With link-time optimization, our patch of index-only scans still saves 3% of the instructions")
    @Answer(
        "The patch saves {count: instructions saved} of the instructions of the count,"
            + " {filter: instructions saved} of the filter's and {projection: instructions saved}"
            + " of the projection's. Of a plain Index Scan's it saves"
            + " {control: instructions saved}.")
    void instructions() {
      for (Sql sql : MailsQueries.upTo(COUNTED, "")) {
        assertSaves(3, builds.compare(sql));
      }
      assertSavesNothing(builds.compare(MailsQueries.control(COUNTED)));
    }
  }

  @Nested
  @Order(3)
  @Claim(
      "With a profile too, the compiler sees which function a scan calls, and which way its branches go. It must still test each for every row. Both builds train on the very queries that are counted, which is the best case for the compiler.")
  class ProfileGuidedOptimization {
    static BuildComparison builds;

    @BeforeAll
    static void startBuilds() {
      SourceBuild master =
          OurPatches.master()
              .compiledWith("-flto=auto")
              .trainedOn(
                  "CREATE TABLE t AS SELECT g AS id, g AS a, g AS b FROM generate_series(1, 1000000) g",
                  "ALTER TABLE t ADD PRIMARY KEY (id)",
                  "VACUUM ANALYZE t",
                  "SET enable_seqscan = off",
                  "SET enable_bitmapscan = off");
      // Ten times, so that the scans outweigh the load.
      for (int round = 0; round < 10; round++) {
        for (Sql sql : MailsQueries.upTo(PUBLISHED, "")) {
          master = master.trainedOn(sql.text());
        }
      }
      builds = withoutAndWithThePatch(master);
    }

    @AfterAll
    static void stopBuilds() {
      keepTableAndClose(builds);
    }

    @Test
    @DisplayName(
        "With profile-guided optimization, our patch of index-only scans still saves 3% of the instructions")
    @Answer(
        "The patch saves {count: instructions saved} of the instructions of the count,"
            + " {filter: instructions saved} of the filter's and {projection: instructions saved}"
            + " of the projection's. Of a plain Index Scan's it saves"
            + " {control: instructions saved}.")
    void instructions() {
      for (Sql sql : MailsQueries.upTo(COUNTED, "")) {
        assertSaves(3, builds.compare(sql));
      }
      assertSavesNothing(builds.compare(MailsQueries.control(COUNTED)));
    }
  }

  @Nested
  @Order(4)
  @Claim(
      "JIT compiles a scan's expressions, and not the loop that calls them. So the patch saves as much with it as without. The mail's whole range is counted, since the count includes the compiling.")
  class Jit {
    static BuildComparison builds;

    @BeforeAll
    static void startBuilds() {
      assumeTrue(
          Shell.succeeds("command -v llvm-config && command -v clang"),
          "A build with JIT needs llvm-config and clang on the PATH. On Debian, apt-get install llvm-dev clang.");
      builds = withoutAndWithThePatch(OurPatches.master().configuredWith("--with-llvm"));
    }

    @AfterAll
    static void stopBuilds() {
      keepTableAndClose(builds);
    }

    static Sql compiled(Sql sql) {
      return sql.with("jit", "on").with("jit_above_cost", "0");
    }

    @Test
    @Order(1)
    @DisplayName("With JIT, our patch of index-only scans still saves 3% of the instructions")
    @Answer(
        "The patch saves {count: instructions saved} of the instructions of the count,"
            + " {filter: instructions saved} of the filter's and {projection: instructions saved}"
            + " of the projection's. Of a plain Index Scan's it saves"
            + " {control: instructions saved}.")
    void instructions() {
      for (Sql sql : MailsQueries.upTo(PUBLISHED, "")) {
        assertSaves(3, builds.compare(compiled(sql)));
      }
      assertSavesNothing(builds.compare(compiled(MailsQueries.control(COUNTED))));
    }

    @Test
    @Order(2)
    @DisplayName(
        "Instruction counts include JIT: compiling makes a tiny query at least ten times the work")
    @Answer(
        "A tiny query takes {tiny: with JIT over without} as many instructions with JIT as"
            + " without it.")
    void isCounted() {
      Sql tiny = indexOnly(MailsQueries.FILTER, 10);
      long with = builds.compare(compiled(tiny).named("tiny")).candidateInstructions().warm();
      long without = builds.compare(tiny.named("tiny, no JIT")).candidateInstructions().warm();

      assertThatFigure("tiny: with JIT over without", (double) with / (double) without, "x")
          .isAtLeast(10);
    }
  }

  private static void assertSavesNothing(QueryComparison control) {
    assertThat(control.candidatePlan()).usesIndexScan("t_pkey");
    assertThatFigure("control: instructions saved", percentSaved(control), "%").isAtMost(0.1);
  }
}
