package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.audit.Audit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A long list of row values on a primary key finds one row for each, and wastes nothing. */
class RowListsTest extends OnSmallShop {
  @Test
  void isNoFinding() {
    db.execute(
        "CREATE TABLE lines (order_id bigint, line int, text text, PRIMARY KEY (order_id, line))");
    String list =
        IntStream.range(0, 3_000)
            .mapToObj(n -> "(" + n + ", " + n % 3 + ")")
            .collect(Collectors.joining(", "));
    Sql sql =
        Sql.of(
            "SELECT * FROM lines WHERE (order_id, line) IN ("
                + list
                + ") ORDER BY order_id LIMIT 100");

    assertThat(Audit.of(db).findings(sql.at(Sizes.assumed()))).isEmpty();
  }
}
