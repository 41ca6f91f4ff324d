package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.json.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The first rows of the test database's tables, as text. Each table is read once, if at all. */
final class RowsAtHand {
  private static final int MOST_ROWS = 100;

  /** With fewer rows than this, a column's values say nothing of it. */
  private static final int FEWEST_ROWS = 5;

  private final Connection connection;
  private final Map<Long, List<Map<?, ?>>> byRoot = new HashMap<>();

  /** A column's values, without its nulls. */
  record Sample(int rows, List<String> values) {
    static final Sample NONE = new Sample(0, List.of());

    long distinct() {
      return values.stream().distinct().count();
    }

    boolean repeatsFewValues() {
      return values.size() >= FEWEST_ROWS && 2 * distinct() <= values.size();
    }

    boolean neverRepeats() {
      return values.size() >= FEWEST_ROWS && distinct() == values.size();
    }

    /** Whether most of the rows have one value, and it is another than this. */
    boolean mostlyDiffersFrom(String value) {
      return repeatsFewValues()
          && values.stream()
              .anyMatch(
                  other ->
                      !other.equals(value)
                          && 2 * Collections.frequency(values, other) > values.size());
    }

    OptionalDouble nulls() {
      return rows < FEWEST_ROWS
          ? OptionalDouble.empty()
          : OptionalDouble.of(1 - (double) values.size() / rows);
    }
  }

  RowsAtHand(Connection connection) {
    this.connection = connection;
  }

  Sample of(TestTable table, TestTable.Column column) throws SQLException {
    if (!byRoot.containsKey(table.root().oid())) {
      String values =
          table.columns().stream()
              .map(own -> "left(%s::text, 500) AS %<s".formatted(Quoting.identifier(own.name())))
              .collect(Collectors.joining(", "));
      String query =
          "SELECT row_to_json(sample.*) FROM (SELECT %s FROM %s LIMIT %s) AS sample"
              .formatted(values, table.root().name().quoted(), MOST_ROWS);
      byRoot.put(
          table.root().oid(),
          table.root().isReadable()
              ? Jdbc.list(connection, row -> (Map<?, ?>) Json.read(row.getString(1)).value(), query)
              : List.of());
    }
    List<Map<?, ?>> rows = byRoot.getOrDefault(table.root().oid(), List.of());
    return new Sample(
        rows.size(),
        rows.stream()
            .flatMap(row -> Stream.ofNullable(row.get(column.name())))
            .map(Object::toString)
            .toList());
  }
}
