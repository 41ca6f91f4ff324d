package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Story;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "A sort that outgrows work_mem writes sorted runs to disk and merges them. More memory means fewer"
        + " merge passes, and only enough for every row means no disk at all.")
abstract class WorkMemStory {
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
  @DisplayName("At 4 MB the rows go to disk twice, at 64 MB once, and with enough never")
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
        "KiB");
  }
}
