package io.github.planfacts.stories;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * Is the candidate build different from the baseline? Name yours with {@code -Dplanfacts.baseline}
 * and {@code -Dplanfacts.candidate}. The last lines of the output are a table for a mail.
 */
@PlanTest(
    source =
        "Matthias Dötsch, \"Perf: Specialize ExecIndexOnlyScan() like ExecSeqScan()\", pgsql-hackers, 14 October 2026")
@DisplayName("Comparing builds")
class BuildComparisonIT {
  private static final long RANGE = 1_000_000;
  private static BuildComparison builds;

  @BeforeAll
  static void startBuilds() {
    builds = BuildComparison.fromSettings("18.6", "19.0", BuildComparisonIT::seed);
  }

  private static void seed(DataSource database) {
    try (PgSession db = PgSession.open(database)) {
      db.execute(
          "CREATE TABLE t AS SELECT g AS id, g AS a, g AS b FROM (SELECT generate_series(1, 5000000) g) numbers");
      db.execute("ALTER TABLE t ADD PRIMARY KEY (id)");
      db.vacuum("t");
      db.execute("ANALYZE t");
    }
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
  class Count extends OnBothBuilds {
    Count() {
      super("count", "SELECT count(*) FROM t WHERE id BETWEEN 1 AND %s");
    }
  }

  @Nested
  @Order(2)
  @Claim("With a filter, the scan also evaluates an expression for each row.")
  class Filter extends OnBothBuilds {
    Filter() {
      super("filter", "SELECT count(*) FROM t WHERE id BETWEEN 1 AND %s AND id %% 3 = 0");
    }
  }

  @Nested
  @Order(3)
  @Claim("With a projection, the scan also builds each row anew; the offset then discards it.")
  class Projection extends OnBothBuilds {
    Projection() {
      super("projection", "SELECT id + 1 FROM t WHERE id BETWEEN 1 AND %s OFFSET 2000000");
    }
  }

  /** The gates catch a regression. A gain, as of the mail's patch, shows in the table. */
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class OnBothBuilds {
    private final String name;
    private final String template;
    private QueryComparison query;

    OnBothBuilds(String name, String template) {
      this.name = name;
      this.template = template;
    }

    private Sql over(long range) {
      return Sql.of(template.formatted(range))
          .with("enable_seqscan", "off")
          .with("enable_bitmapscan", "off")
          .with("max_parallel_workers_per_gather", "0")
          .with("jit", "off");
    }

    @BeforeAll
    void compare() {
      query = builds.compare(over(RANGE).named(name));
    }

    @Test
    @DisplayName("Both builds give the same result by the same Index Only Scan")
    void counters() {
      assertThat(query).hasSameResult().hasSamePlan();
      assertThat(query.baselinePlan()).usesIndexOnlyScan("t_pkey").hasHeapFetches(0);
      assertThat(query.candidatePlan())
          .hasHeapFetches(0)
          .hasBuffersAtMost(query.baselinePlan().buffers().orElseThrow());
    }

    @Test
    @DisplayName("The candidate is at most a quarter slower")
    void latency() {
      Story.note("Code layout alone moves latency by several percent, so this gate is wide.");

      assertThat(query).isNoSlowerThanBy(25);
    }

    @Test
    @DisplayName("The candidate's executor runs at most 2% more instructions")
    void instructions() {
      QueryComparison counted =
          Settings.isFullScale()
              ? query
              : builds.compare(over(RANGE / 10).named(name + ", a tenth"));

      assertThat(counted).runsNoMoreInstructionsThan(102);
    }
  }
}
