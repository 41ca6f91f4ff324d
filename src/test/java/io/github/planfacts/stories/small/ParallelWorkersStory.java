package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Story;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.List;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "The setting is a ceiling. The planner asks for one worker at 8 MB of table and one more each time"
        + " the size triples, so 202 MB gets three. Workers share the pages; they do not read fewer.")
abstract class ParallelWorkersStory {
  @Test
  @DisplayName("Allowed 0, 1, 2, 4 and 8 workers, the planner takes 0, 1, 2, 3 and 3")
  void counters(PgSession db) {
    Sql sum = Sql.of("SELECT sum(amount) FROM orders");
    db.rows(sum); // On 19 the first read also sets the visibility map.

    Story.note(
        "The source names this measurement but its text breaks off before it. No speed-up is claimed:"
            + " that depends on free cores.");
    for (int allowed : List.of(0, 1, 2, 4, 8)) {
      String name = allowed + " allowed";
      Plan plan =
          db.explainAnalyze(sum.with("max_parallel_workers_per_gather", "" + allowed).named(name));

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
  @DisplayName("The ceiling aside, workers follow the size of the table")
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
}
