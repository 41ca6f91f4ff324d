package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.small.Figures.assertSize;
import static io.github.planfacts.stories.small.Figures.warmPlan;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "BRIN keeps only the lowest and highest value of every 128 pages. On rows stored in"
        + " order, that tiny index narrows a day down to a range or two, close to what a B-tree"
        + " reads. On shuffled rows every range spans every day, and it rules nothing out.")
abstract class BrinStory {
  final Sql btree = oneDayOf("orders").withoutIndex("orders_brin").named("b-tree");
  final Sql brin = oneDayOf("orders").withoutIndex("orders_btree").named("BRIN");

  @BeforeAll
  static void createIndexes(PgSession db) {
    db.execute("CREATE INDEX orders_btree ON orders (created_at)");
    db.execute("CREATE INDEX orders_brin ON orders USING brin (created_at)");
  }

  /** Counting a column makes the B-tree visit the heap too, vacuumed or not. */
  private static Sql oneDayOf(String table) {
    return Sql.of(
            "SELECT count(amount) FROM "
                + table
                + " WHERE created_at >= '2025-03-01 UTC' AND created_at < '2025-03-02 UTC'")
        .with("max_parallel_workers_per_gather", "0");
  }

  @Test
  @DisplayName("On ordered rows, three pages do the work of 5,487")
  @Published(fact = "orders_btree: size", value = "44.9")
  @Published(fact = "orders_brin: size", value = "24")
  @Published(fact = "b-tree: buffers", value = "134")
  @Published(fact = "BRIN: buffers", value = "137")
  @Published(fact = "rows in the day", value = "8640")
  void ordered(PgSession db) {
    Plan byBtree = warmPlan(db, btree);
    Plan byBrin = warmPlan(db, brin);

    Story.note(
        "The published 137 buffers do not reproduce. This day lies within one range of 128 pages;"
            + " most days straddle two, and cost BRIN twice as much.");
    assertSize(db, "orders_btree", 5_487, 44.9);
    assertThatFigure("orders_brin: size", db.bytes("orders_brin") / 1024, "KiB").isEqualTo(24);
    assertThat(byBtree).usesIndex("orders_btree").hasBuffers(134);
    assertThat(byBrin).usesBitmapScan("orders_brin").hasBuffers(130);
    assertThatFigure("rows in the day", (Long) db.rows(brin).get(0).get(0), "rows")
        .isEqualTo(8_640);
  }

  @Test
  @DisplayName("On shuffled rows, it reads every page")
  void shuffled(PgSession db) {
    Orders.create(db, "shuffled", 1_236_067);
    db.execute("CREATE INDEX shuffled_brin ON shuffled USING brin (created_at)");
    db.execute("ANALYZE shuffled");

    // Forced, since the planner's own choice turns on the chance correlation in ANALYZE's sample.
    Plan forced =
        db.explainAnalyze(oneDayOf("shuffled").with("enable_seqscan", "off").named("shuffled"));

    assertThat(forced).usesBitmapScan("shuffled_brin").hasBuffersAtLeast(Orders.PAGES);
  }

  @Test
  @DisplayName("Both are timed; their ratio is reported, not gated")
  @Published(fact = "b-tree: median", value = "0.55")
  @Published(fact = "BRIN: median", value = "0.63")
  void time(PgSession db) {
    Timing timing = Timing.of(db, btree, brin);

    assertThat(timing.plan("b-tree")).usesIndex("orders_btree");
    assertThat(timing.plan("BRIN")).usesIndex("orders_brin");
    timing.report("b-tree", "BRIN");
  }
}
