package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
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
    "INCLUDE copies a column into an index, so that a query on it need not visit the heap: 4"
        + " buffers instead of one for each row. But such an index cannot deduplicate its keys,"
        + " which here makes it three times the size.")
abstract class IncludeStory {
  final Sql total = Sql.of("SELECT sum(amount) FROM orders WHERE customer_id = ?", 4242);
  final Sql plain = total.withoutIndex("with_amount").named("plain");
  final Sql including = total.withoutIndex("key_only").named("INCLUDE");

  @BeforeAll
  static void createIndexes(PgSession db) {
    db.execute("CREATE INDEX key_only ON orders (customer_id)");
    db.execute("CREATE INDEX with_amount ON orders (customer_id) INCLUDE (amount)");
    db.vacuum("orders");
  }

  @Test
  @DisplayName("An included column spares 40 heap visits")
  @Published(fact = "key_only: size", value = "14.2")
  @Published(fact = "with_amount: size", value = "45.0")
  @Published(fact = "plain: buffers", value = "43")
  @Published(fact = "INCLUDE: buffers", value = "4")
  void counters(PgSession db) {
    Plan throughHeap = warmPlan(db, plain);
    Plan fromIndex = warmPlan(db, including);

    assertThat(throughHeap).usesIndex("key_only").hasBuffers(43);
    assertThat(fromIndex).usesIndexOnlyScan("with_amount").hasNoHeapFetches().hasBuffers(4);
    assertSize(db, "key_only", 1_734, 14.2);
    assertSize(db, "with_amount", 5_494, 45.0);
  }

  @Test
  @DisplayName("Both are timed; their ratio is reported, not gated")
  @Published(fact = "plain: median", value = "0.073")
  @Published(fact = "INCLUDE: median", value = "0.038")
  void time(PgSession db) {
    Timing timing = Timing.of(db, including, plain);

    Story.note(
        "The published times are the executor's alone; ours include planning and the round trip.");
    assertThat(timing.plan("plain")).usesIndex("key_only");
    assertThat(timing.plan("INCLUDE")).usesIndexOnlyScan("with_amount");
    timing.report("INCLUDE", "plain");
  }
}
