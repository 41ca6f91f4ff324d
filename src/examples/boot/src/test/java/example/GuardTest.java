package example;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.PgSession;
import org.junit.jupiter.api.Test;

@PlanTest
class GuardTest {
  @Test
  void anEmailIsFoundByItsIndex(PgSession db, CapturingDataSource source) {
    db.execute(
        "CREATE TABLE customer AS SELECT 'c' || g AS email, 'C' AS name FROM generate_series(1, 50000) g");
    db.execute("CREATE INDEX ON customer (email)");
    db.execute("ANALYZE customer");

    Capture capture = source.capture(() -> new Customers(source).namesByEmail("c42"));

    assertThat(capture.statements()).hasSize(1);
    assertThat(capture).as("the search by email").looksUpByIndex("customer");
  }
}
