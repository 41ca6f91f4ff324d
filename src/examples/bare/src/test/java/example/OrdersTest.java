package example;

import io.github.planfacts.guard.Guard;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import org.junit.jupiter.api.Test;

@PlanTest
class OrdersTest {
  @Test
  void aCustomersOrdersComeFromTheIndex(PgSession db) {
    db.execute("CREATE TABLE orders AS SELECT g AS customer FROM generate_series(1, 50000) g");
    db.execute("CREATE INDEX by_customer ON orders (customer)");
    db.execute("ANALYZE orders");
    Sql lookup = Sql.of("SELECT * FROM orders WHERE customer = ?", 42);

    Guard.of(db, lookup, plan -> plan.looksUpByIndex("orders")).holds().failsWithout("by_customer");
  }
}
