package io.github.planfacts.stories.small;

import static io.github.planfacts.stories.small.Figures.assertSize;

import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.Published;
import io.github.planfacts.sql.PgSession;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

@Claim(
    "A B-tree stores a repeated key once, with a list of its rows. That makes an index on a column of"
        + " repeats a third of the size, whether it has two values or 50,000. Unique keys gain nothing.")
abstract class DeduplicationStory {
  @Test
  @DisplayName("Without deduplication, repeats take as much room as unique keys")
  @Published(fact = "status_on: size", value = "13.9")
  @Published(fact = "status_off: size", value = "45.0")
  @Published(fact = "customer_on: size", value = "14.2")
  @Published(fact = "customer_off: size", value = "45.0")
  @Published(fact = "orders_pkey: size", value = "44.9")
  void size(PgSession db) {
    db.execute("CREATE INDEX status_on ON orders (status)");
    db.execute("CREATE INDEX status_off ON orders (status) WITH (deduplicate_items = off)");
    db.execute("CREATE INDEX customer_on ON orders (customer_id)");
    db.execute("CREATE INDEX customer_off ON orders (customer_id) WITH (deduplicate_items = off)");
    db.execute("CREATE UNIQUE INDEX id_off ON orders (id) WITH (deduplicate_items = off)");

    assertSize(db, "status_on", 1_695, 13.9);
    assertSize(db, "status_off", 5_494, 45.0);
    assertSize(db, "customer_on", 1_734, 14.2);
    assertSize(db, "customer_off", 5_494, 45.0);
    assertSize(db, "orders_pkey", 5_487, 44.9);
    assertSize(db, "id_off", 5_487, 44.9);
  }
}
