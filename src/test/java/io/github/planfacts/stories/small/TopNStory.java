package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "Under a LIMIT whose rows fit in work_mem, a sort keeps only the best rows so far, in a"
        + " small heap, and needs no disk. It still reads every row: only an index could spare that.")
abstract class TopNStory {
  private static Sql sorted(String ending) {
    return Sql.of("SELECT id, note FROM orders ORDER BY note " + ending)
        .with("max_parallel_workers_per_gather", "0");
  }

  final Sql topTen = sorted("LIMIT 10").named("top ten");
  // The last ten need the whole sort, and spare the client two million rows.
  final Sql whole = sorted("OFFSET " + (Orders.ROWS - 10)).named("whole sort");

  @Test
  @DisplayName("The top ten of two million rows need kilobytes; the whole sort needs the disk")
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
            "KiB")
        .isEqualTo(26);
    assertThatFigure("top ten: rows read", rowsRead(top), "rows").isEqualTo(Orders.ROWS);
    assertThatFigure("whole sort: rows read", rowsRead(all), "rows").isEqualTo(Orders.ROWS);
  }

  private static double rowsRead(Plan plan) {
    return plan.nodes().get(2).actualRows().orElseThrow();
  }

  @Test
  @DisplayName("The top ten come faster than the whole sort")
  @Published(fact = "top ten against whole sort: speed-up", value = "4.8")
  @Published(fact = "top ten: median", value = "119")
  @Published(fact = "whole sort: median", value = "571")
  void time(PgSession db) {
    assertThat(Timing.of(db, topTen, whole).faster("top ten", "whole sort")).holds();
  }
}
