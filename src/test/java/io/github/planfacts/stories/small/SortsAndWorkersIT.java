package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;

import io.github.planfacts.Settings;
import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.lanes.Timed;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.skips.Needs;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.List;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Short lessons on sorts and parallel workers, under PostgreSQL's default planner settings. Run one
 * with {@code ./mvnw verify -DskipUnitTests -Dit.test='SortsAndWorkersIT$TopN'}.
 */
@PlanTest(
    dataset = Orders.class,
    sharedDatabase = true,
    version = Figures.VERSION,
    source = Figures.SOURCE)
@DisplayName("Small measurements: sorts and workers")
@Tag(Figures.TAG)
@Needs(gigabytes = 2)
class SortsAndWorkersIT {
  @Nested
  @Order(1)
  @Claim(
      "Under a LIMIT whose rows fit in work_mem, a sort keeps only the best rows so far, in a"
          + " small heap, and needs no disk. It still reads every row: only an index could spare that.")
  class TopN {
    private static Sql sorted(String ending) {
      return Sql.of("SELECT id, note FROM orders ORDER BY note " + ending)
          .with("max_parallel_workers_per_gather", "0");
    }

    final Sql topTen = sorted("LIMIT 10").named("top ten");
    // The last ten need the whole sort, and spare the client two million rows.
    final Sql whole = sorted("OFFSET " + (Orders.ROWS - 10)).named("whole sort");

    @Test
    @DisplayName(
        "A sort for the top ten of two million rows needs only kilobytes, and the whole sort"
            + " needs the disk")
    @Answer(
        "The top ten take {top ten: sort memory} of memory and write"
            + " {top ten: temp blocks written} to disk, against {whole sort: temp blocks written}"
            + " for the whole sort.")
    @Published(fact = "top ten: sort memory", value = "26")
    void counters(PgSession db) {
      Plan top = db.explainAnalyze(topTen);
      Plan all = db.explainAnalyze(whole);

      assertThat(top).hasSortMethod("top-N heapsort").doesNotSpill();
      assertThat(all).hasSortMethod("external merge").spillsToDisk();
      // Each plan is a Limit over a Sort over a Seq Scan.
      assertThatFigure(
              "top ten: sort memory",
              top.nodes().get(1).number("Sort Space Used").orElseThrow(),
              "kB")
          .isEqualTo(26);
      assertThatFigure("top ten: rows read", rowsRead(top), "rows").isEqualTo(Orders.ROWS);
      assertThatFigure("whole sort: rows read", rowsRead(all), "rows").isEqualTo(Orders.ROWS);
    }

    private static double rowsRead(Plan plan) {
      return plan.nodes().get(2).actualRows().orElseThrow();
    }

    @Test
    @DisplayName("A sort for the top ten rows is faster than the whole sort")
    @Answer(
        "The sort for the top ten is {top ten against whole sort: speed-up} as fast as the"
            + " whole sort.")
    @Published(fact = "top ten against whole sort: speed-up", value = "4.8")
    @Published(fact = "top ten: median", value = "119")
    @Published(fact = "whole sort: median", value = "571")
    @Timed
    void time(PgSession db) {
      assertThat(Timing.of(db, topTen, whole).faster("top ten", "whole sort")).holds();
    }
  }

  @Nested
  @Order(2)
  @Claim(
      "A sort that outgrows work_mem writes sorted runs to disk and merges them. More memory means fewer"
          + " merge passes, and only enough for every row means no disk at all.")
  class WorkMem {
    private static Plan sortWith(PgSession db, String workMem) {
      return db.explainAnalyze(
          Sql.of("SELECT * FROM orders ORDER BY note")
              .with("max_parallel_workers_per_gather", "0")
              .with("work_mem", workMem)
              .named(workMem));
    }

    private static double tempBlocks(Plan plan) {
      return plan.root().number("Temp Written Blocks").orElseThrow();
    }

    @Test
    @DisplayName(
        "A sort writes about twice as much to disk with 4 MB of work_mem as with 64 MB, and nothing with enough")
    @Answer(
        "The sort writes {4MB: temp blocks written} to disk with work_mem=4MB, against"
            + " {64MB: temp blocks written} with work_mem=64MB. It writes none once it may keep"
            + " {memory of the sort that fits} in memory.")
    void counters(PgSession db, PostgresServer server) {
      Plan small = sortWith(db, "4MB");
      Plan medium = sortWith(db, "64MB");
      Plan large = sortWith(db, "256MB");

      Story.note("The source's text breaks off before its figures for this measurement.");
      assertThat(small).hasSortMethod("external merge").spillsToDisk();
      assertThat(medium).hasSortMethod("external merge").spillsToDisk();
      // Before the balanced merge, some rows went to disk a third time.
      boolean balanced = server.has(Capability.BALANCED_MERGE);
      assertThatFigure(
              "temp blocks at 4MB over those at 64MB", tempBlocks(small) / tempBlocks(medium), "x")
          .isBetween(balanced ? 1.9 : 2.1, balanced ? 2.1 : 2.4);
      Plan enough = large;
      if (!server.has(Capability.COMPACT_SORTS)) {
        Story.note("This version spends more memory on each row, so 256 MB is not enough.");
        assertThat(large).spillsToDisk();
        enough = sortWith(db, "512MB");
      }
      assertThat(enough).hasSortMethod("quicksort").doesNotSpill();
      Story.report(
          "memory of the sort that fits",
          enough.root().number("Sort Space Used").orElseThrow(),
          "kB");
    }

    /** Each sort is repeated, so by default it has a twentieth of the rows and of the memory. */
    private static Sql timedSort(int megabytes) {
      long share = Settings.isFullScale() ? 1 : 20;
      long rows = Orders.ROWS / share;
      return Sql.of("SELECT * FROM orders WHERE id <= %s ORDER BY note OFFSET %<s".formatted(rows))
          .with("max_parallel_workers_per_gather", "0")
          .with("work_mem", megabytes * 1024L / share + "kB")
          .named(megabytes + "MB");
    }

    @Test
    @DisplayName(
        "The times of a sort under three sizes of work_mem, of which only the largest avoids the disk")
    @Answer(
        "With the middle work_mem the sort is {64MB against 4MB: speed-up} as fast as with"
            + " the least, and in memory it is {256MB against 4MB: speed-up} as fast. These ratios"
            + " are reported, and only the use of the disk is asserted.")
    @Timed
    void time(PgSession db, PostgresServer server) {
      int enough = server.has(Capability.COMPACT_SORTS) ? 256 : 512;
      Timing timing = Timing.of(db, timedSort(4), timedSort(64), timedSort(enough));

      Story.note(
          "No winner is claimed: small runs fit the processor's caches, and temporary files may never reach the disk."
              + (Settings.isFullScale()
                  ? ""
                  : " Timed on a twentieth of the rows and of each work_mem."));
      assertThat(db.explainAnalyze(timedSort(4))).spillsToDisk();
      assertThat(db.explainAnalyze(timedSort(64))).spillsToDisk();
      assertThat(db.explainAnalyze(timedSort(enough))).doesNotSpill();
      timing.report("64MB", "4MB");
      timing.report(enough + "MB", "4MB");
    }
  }

  @Nested
  @Order(3)
  @Claim(
      "max_parallel_workers_per_gather is only a ceiling. The planner asks for one worker"
          + " at 8 MB of table and one more each time the size triples, so this table of 193 MB"
          + " gets three. Workers share the pages; they do not read fewer.")
  class ParallelWorkers {
    @Test
    @DisplayName("Allowed 0, 1, 2, 4 and 8 parallel workers, the planner takes 0, 1, 2, 3 and 3")
    @Answer(
        "Allowed eight, the planner takes {8 allowed: workers planned}. With them the scan"
            + " takes {8 allowed: buffers}, against {0 allowed: buffers} without any.")
    void counters(PgSession db) {
      Sql sum = Sql.of("SELECT sum(amount) FROM orders");
      db.rows(sum); // On 19 the first read also sets the visibility map.

      Story.note(
          "The source names this measurement but its text breaks off before it. No speed-up is claimed:"
              + " that depends on free cores.");
      for (int allowed : List.of(0, 1, 2, 4, 8)) {
        String name = allowed + " allowed";
        Plan plan =
            db.explainAnalyze(
                sum.with("max_parallel_workers_per_gather", "" + allowed).named(name));

        double launched =
            plan.nodes().stream()
                .mapToDouble(node -> node.number("Workers Launched").orElse(0))
                .sum();
        Story.report(name + ": workers launched", launched, "workers");
        assertThat(plan)
            .usesSeqScanOn("orders")
            .hasWorkersPlanned(Math.min(allowed, 3))
            .hasBuffers(Orders.PAGES);
      }
    }

    @Test
    @DisplayName("Below the ceiling, the number of parallel workers follows the size of the table")
    @Answer(
        "Each time that the table triples against min_parallel_table_scan_size, the planner"
            + " takes more: {from 216MB: workers planned}, then {from 72MB: workers planned},"
            + " {from 24MB: workers planned} and {from 8MB: workers planned}.")
    void bySize(PgSession db) {
      // Tripling the threshold is the same as shrinking the table to a third.
      List<String> thresholds = List.of("216MB", "72MB", "24MB", "8MB");
      for (int workers = 0; workers < thresholds.size(); workers++) {
        Sql sum =
            Sql.of("SELECT sum(amount) FROM orders")
                .with("max_parallel_workers_per_gather", "8")
                .with("min_parallel_table_scan_size", thresholds.get(workers));
        assertThat(db.explain(sum.named("from " + thresholds.get(workers))))
            .hasWorkersPlanned(workers);
      }
    }

    private static Sql sumOf(String table, int workers) {
      return Sql.of("SELECT sum(amount) FROM " + table)
          .with("max_parallel_workers_per_gather", "" + workers)
          .named(workers + " allowed");
    }

    @Test
    @DisplayName("The time of a sum with parallel workers, against none")
    @Answer(
        "With one worker the sum is {1 allowed against 0 allowed: speed-up} as fast as with"
            + " none. That ratio is reported, and only the number of workers is asserted.")
    @Timed
    void time(PgSession db) {
      List<Integer> ceilings = Settings.isFullScale() ? List.of(0, 1, 2, 4, 8) : List.of(0, 1);
      Timing timing =
          Timing.of(
              db, ceilings.stream().map(allowed -> sumOf("orders", allowed)).toArray(Sql[]::new));

      Story.note("No speed-up is claimed: that depends on free cores.");
      assertThat(timing.plan("0 allowed")).hasWorkersPlanned(0);
      for (int allowed : ceilings.subList(1, ceilings.size())) {
        assertThat(timing.plan(allowed + " allowed")).hasWorkersPlanned(Math.min(allowed, 3));
        timing.report(allowed + " allowed", "0 allowed");
      }
    }

    @Test
    @DisplayName(
        "A parallel worker takes time to start, so a sum of a small table is faster without one")
    @Answer(
        "The sum of a small table is {0 allowed against 1 allowed: speed-up} as fast without"
            + " a worker as with one.")
    @Timed
    void smallTable(PgSession db) {
      db.execute("CREATE TABLE few AS SELECT * FROM orders WHERE id <= 1000");
      Sql forced =
          sumOf("few", 1)
              .with("min_parallel_table_scan_size", "0")
              .with("parallel_setup_cost", "0")
              .with("parallel_tuple_cost", "0");
      Timing timing = Timing.of(db, sumOf("few", 0), forced);

      assertThat(timing.plan("1 allowed")).hasWorkersPlanned(1);
      assertThat(timing.faster("0 allowed", "1 allowed")).holds();
    }
  }
}
