package io.github.planfacts.stories;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.stories.Integers.indexOnly;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.skips.Needs;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Is the candidate build different from the baseline? Name yours with {@code -Dplanfacts.baseline}
 * and {@code -Dplanfacts.candidate}. The claims catch a regression. A gain shows in the table for a
 * mail that ends the output.
 */
// It starts its own servers. The version only keeps it out of the busier lane.
@PlanTest(version = "19", source = Integers.SOURCE)
@DisplayName("Comparing builds")
@Tag(Integers.TAG)
@Needs(gigabytes = 4)
@Order(2)
class BuildComparisonIT {
  private static final long RANGE = 1_000_000;
  private static final String WIDE_GATE =
      "Code layout alone moves latency by several percent, so the asserted bound is wide.";
  private static BuildComparison builds;

  @BeforeAll
  static void startBuilds() {
    // The statements read only the range, and the index is as deep with it alone.
    Integers table = Settings.isFullScale() ? new Integers() : new Integers(RANGE);
    builds = BuildComparison.fromSettings("18.6", "19.0", table);
  }

  @AfterAll
  static void printTableAndStopBuilds() {
    if (builds != null) {
      try (BuildComparison ended = builds) {
        System.out.println("\n" + ended);
      }
    }
  }

  @Nested
  @Order(1)
  @Claim("Counting a million keys runs the Index Only Scan's plainest path, once for each row.")
  class Count {
    static final String QUERY = "SELECT count(*) FROM t WHERE id BETWEEN 1 AND %s";
    static QueryComparison query;

    @BeforeAll
    static void compare() {
      query = builds.compare(indexOnly(QUERY, RANGE).named("count"));
    }

    @Test
    @DisplayName("For a count, both builds give the same result by the same Index Only Scan")
    @Answer(
        "The results and the plans are the same. The scan takes {count, baseline: buffers} on"
            + " the baseline, against {count, candidate: buffers} on the candidate.")
    void counters() {
      assertSameResultBySameScan(query);
    }

    @Test
    @DisplayName("On a count, the candidate build is at most a quarter slower")
    @Timed
    void latency() {
      Story.note(WIDE_GATE);

      assertThat(query).isNoSlowerThanBy(25);
    }

    @Test
    @DisplayName("On a count, the candidate build's executor runs at most 2% more instructions")
    void instructions() {
      assertThat(toCount(query, QUERY)).runsNoMoreInstructionsThan(102);
    }
  }

  @Nested
  @Order(2)
  @Claim("With a filter, the scan also evaluates an expression for each row.")
  class Filter {
    static final String QUERY = "SELECT count(*) FROM t WHERE id BETWEEN 1 AND %s AND id %% 3 = 0";
    static QueryComparison query;

    @BeforeAll
    static void compare() {
      query = builds.compare(indexOnly(QUERY, RANGE).named("filter"));
    }

    @Test
    @DisplayName(
        "For a filtered count, both builds give the same result by the same Index Only Scan")
    @Answer(
        "The results and the plans are the same. The scan takes {filter, baseline: buffers}"
            + " on the baseline, against {filter, candidate: buffers} on the candidate.")
    void counters() {
      assertSameResultBySameScan(query);
    }

    @Test
    @DisplayName("On a filtered count, the candidate build is at most a quarter slower")
    @Timed
    void latency() {
      Story.note(WIDE_GATE);

      assertThat(query).isNoSlowerThanBy(25);
    }

    @Test
    @DisplayName(
        "On a filtered count, the candidate build's executor runs at most 2% more instructions")
    void instructions() {
      assertThat(toCount(query, QUERY)).runsNoMoreInstructionsThan(102);
    }
  }

  @Nested
  @Order(3)
  @Claim("With a projection, the scan also builds each row anew; the offset then discards it.")
  class Projection {
    static final String QUERY = "SELECT id + 1 FROM t WHERE id BETWEEN 1 AND %s OFFSET 2000000";
    static QueryComparison query;

    @BeforeAll
    static void compare() {
      query = builds.compare(indexOnly(QUERY, RANGE).named("projection"));
    }

    @Test
    @DisplayName("For a projection, both builds give the same result by the same Index Only Scan")
    @Answer(
        "The results and the plans are the same. The scan takes"
            + " {projection, baseline: buffers} on the baseline, against"
            + " {projection, candidate: buffers} on the candidate.")
    void counters() {
      assertSameResultBySameScan(query);
    }

    @Test
    @DisplayName("Both builds project the same rows when no offset discards them")
    @Answer(
        "The rows are the same: {projection, shown, baseline: rows} on the baseline, and"
            + " {projection, shown, candidate: rows} on the candidate.")
    void rows() {
      assertThat(
              builds.compare(
                  indexOnly("SELECT id + 1 FROM t WHERE id BETWEEN 1 AND %s", RANGE / 100)
                      .named("projection, shown")))
          .hasSameResult();
    }

    @Test
    @DisplayName("On a projection, the candidate build is at most a quarter slower")
    @Timed
    void latency() {
      Story.note(WIDE_GATE);

      assertThat(query).isNoSlowerThanBy(25);
    }

    @Test
    @DisplayName(
        "On a projection, the candidate build's executor runs at most 2% more instructions")
    void instructions() {
      assertThat(toCount(query, QUERY)).runsNoMoreInstructionsThan(102);
    }
  }

  /** Callgrind is slow, so by default it counts a tenth of the range. */
  private static QueryComparison toCount(QueryComparison whole, String query) {
    return Settings.isFullScale()
        ? whole
        : builds.compare(indexOnly(query, RANGE / 10).named(whole.name() + ", a tenth"));
  }

  private static void assertSameResultBySameScan(QueryComparison query) {
    assertThat(query).hasSameResult().hasSamePlan();
    assertThat(query.baselinePlan()).usesIndexOnlyScan("t_pkey").hasHeapFetches(0);
    assertThat(query.candidatePlan())
        .hasHeapFetches(0)
        .hasBuffersAtMost(query.baselinePlan().buffers().orElseThrow());
  }
}
