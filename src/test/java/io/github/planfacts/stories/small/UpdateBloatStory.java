package io.github.planfacts.stories.small;

import static io.github.planfacts.assertions.PlanAssertions.assertThatFigure;
import static io.github.planfacts.stories.small.Figures.megabytes;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.junit.Story;
import io.github.planfacts.sql.PgSession;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "An UPDATE writes a new version of each row and leaves the old one, so updating every row"
        + " doubles the table. VACUUM gives back only empty pages at the end, and these are at the"
        + " start; but it lets the next UPDATE use them.")
abstract class UpdateBloatStory {
  private static final String UPDATE_ALL = "UPDATE orders SET amount = amount + 1";

  @Test
  @DisplayName("A table doubles once with VACUUM between updates, and grows again without")
  @Published(fact = "before: size", value = "202.5")
  @Published(fact = "after UPDATE: size", value = "404.7")
  @Published(fact = "after VACUUM: size", value = "404.7")
  @Published(fact = "after a second UPDATE: size", value = "404.7")
  void size(PgSession db) {
    db.execute("ALTER TABLE orders DROP CONSTRAINT orders_pkey");
    Story.note(
        "As in the source, these sizes include the table's maps of free space and visibility.");
    assertTable(db, "before", Orders.PAGES, 202.4);

    db.execute(UPDATE_ALL);
    assertTable(db, "after UPDATE", 49_383, 404.7);

    db.vacuum("orders");
    assertTable(db, "after VACUUM", 49_383, 404.7);

    db.execute(UPDATE_ALL);
    assertTable(db, "after a second UPDATE", 49_383, 404.7);

    db.execute(UPDATE_ALL);
    assertThatFigure("after a third, without VACUUM: pages", db.pages("orders"), "pages")
        .isAtLeast(74_000);
  }

  private static void assertTable(PgSession db, String when, long pages, double megabytes) {
    assertThatFigure(when + ": pages", db.pages("orders"), "pages").isEqualTo(pages);
    assertThatFigure(when + ": size", megabytes(db.number("SELECT pg_table_size('orders')")), "MB")
        .isEqualTo(megabytes);
  }
}
