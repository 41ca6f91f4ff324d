package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.measure.Variant;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.stories.VisibilityMap;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Claim(
    "An index does not know which rows are visible. So a plan that says Index Only Scan still asks the"
        + " heap about every row, until VACUUM has marked the row's page all-visible.")
abstract class IndexOnlyScanStory {
  // With workers, the buffers vary from run to run.
  final Sql range =
      Sql.of("SELECT count(*) FROM orders WHERE id BETWEEN ? AND ?", 1_000_000, 1_200_000)
          .with("max_parallel_workers_per_gather", "0");

  @Test
  @Order(1) // The other test vacuums too.
  @DisplayName("The same plan makes 200,001 heap fetches before VACUUM, and none after")
  @Published(fact = "before VACUUM: heap fetches", value = "200001")
  @Published(fact = "before VACUUM: buffers", value = "1917")
  @Published(fact = "after VACUUM: heap fetches", value = "0")
  @Published(fact = "after VACUUM: buffers", value = "553")
  void counters(PgSession db, PostgresServer server) {
    db.rows(range);
    VisibilityMap.requireEmpty(db, server, "orders");
    Plan before = db.explainAnalyze(range.named("before VACUUM"));
    db.vacuum("orders");
    Plan after = db.explainAnalyze(range.named("after VACUUM"));

    Story.note(
        "The published 1,917 buffers do not reproduce: at 81 rows a page, these rows alone lie on"
            + " 2,470 pages. The source does not give its query, so its 553 is not ours either.");
    // 549 index pages, and then either every heap page or one page of the visibility map.
    assertThat(before)
        .usesIndexOnlyScan("orders_pkey")
        .hasHeapFetches(200_001)
        .hasBuffers(549 + 2_470);
    assertThat(after).usesIndexOnlyScan("orders_pkey").hasNoHeapFetches().hasBuffers(549 + 1);
  }

  @Test
  @DisplayName("Both are timed; their ratio is reported, not gated")
  @Published(fact = "before VACUUM: median", value = "7.1")
  @Published(fact = "after VACUUM: median", value = "4.4")
  void time(PgSession db, PostgresServer server) throws Exception {
    Action unmark = () -> VisibilityMap.clear(db, server, "orders");
    Timing timing =
        Timing.of(
            Variant.of(db, range.named("after VACUUM")).after(() -> db.vacuum("orders")),
            Variant.of(db, range.named("before VACUUM")).after(unmark));

    unmark.run();
    assertThat(db.explainAnalyze(range.named("after the reset"))).hasHeapFetches(200_001);
    timing.report("after VACUUM", "before VACUUM");
  }
}
