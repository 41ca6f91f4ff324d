package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static io.github.planfacts.stories.small.Figures.assertSize;
import static io.github.planfacts.stories.small.Figures.warmPlan;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "A partial index holds only the rows that its predicate admits, so it is small. The planner uses"
        + " it only where it can prove that predicate from the query, at the time it plans.")
abstract class PartialIndexStory {
  @BeforeAll
  static void createIndexes(PgSession db) {
    db.execute("CREATE INDEX all_orders ON orders (customer_id)");
    db.execute("CREATE INDEX open_orders ON orders (customer_id) WHERE status = 'open'");
  }

  private static Sql openOrdersOf(int customer) {
    return Sql.of("SELECT * FROM orders WHERE customer_id = ? AND status = ?", customer, "open");
  }

  @Test
  @DisplayName("A twentieth of the rows takes a twentieth of the space")
  @Published(fact = "orders: size", value = "202.3")
  @Published(fact = "all_orders: size", value = "14.2")
  @Published(fact = "open_orders: size", value = "0.7")
  void size(PgSession db) {
    assertSize(db, "orders", Orders.PAGES, 202.3);
    assertSize(db, "all_orders", 1_734, 14.2);
    assertSize(db, "open_orders", 89, 0.7);
  }

  @Test
  @DisplayName("It saves the heap visits to rows that do not match, and no others")
  @Published(fact = "none open, full index: buffers", value = "43")
  @Published(fact = "none open, partial index: buffers", value = "2")
  void buffers(PgSession db) {
    Sql noneOpen = openOrdersOf(4242);
    Sql allOpen = openOrdersOf(4240);
    Plan noneFull =
        warmPlan(db, noneOpen.withoutIndex("open_orders").named("none open, full index"));
    Plan nonePartial = warmPlan(db, noneOpen.named("none open, partial index"));
    Plan allFull = warmPlan(db, allOpen.withoutIndex("open_orders").named("all open, full index"));
    Plan allPartial = warmPlan(db, allOpen.named("all open, partial index"));

    Story.note(
        "The published 2 buffers mislead: here they are the cost of finding nothing. For a customer"
            + " whose 40 orders are open, the partial index saves one buffer of 43.");
    assertThat(noneFull).usesIndex("all_orders").hasRows(0).hasBuffers(43);
    assertThat(nonePartial).usesIndex("open_orders").hasRows(0).hasBuffers(2);
    assertThat(allFull).usesIndex("all_orders").hasRows(40).hasBuffers(43);
    assertThat(allPartial).usesIndex("open_orders").hasRows(40).hasBuffers(42);
  }

  @Test
  @DisplayName("It is unused without its predicate, and under a generic plan")
  void unused(PgSession db) {
    Sql bound = openOrdersOf(4240).withoutIndex("all_orders");
    Sql anyStatus =
        Sql.of("SELECT * FROM orders WHERE customer_id = ?", 4240).withoutIndex("all_orders");
    Sql literal =
        Sql.of("SELECT * FROM orders WHERE customer_id = ? AND status = 'open'", 4240)
            .withoutIndex("all_orders");

    Story.note(
        "A generic plan is made without the binds, so it cannot know that the status is 'open'."
            + " Writing the status into the SQL cures that.");
    assertThat(db.explain(bound.named("custom plan"))).usesIndex("open_orders");
    assertThat(db.explain(anyStatus.named("no predicate"))).usesSeqScanOn("orders");
    assertThat(db.explain(generic(bound).named("generic plan"))).usesSeqScanOn("orders");
    assertThat(db.explain(generic(literal).named("generic plan, literal")))
        .usesIndex("open_orders");
  }

  private static Sql generic(Sql sql) {
    return sql.with("plan_cache_mode", "force_generic_plan");
  }
}
