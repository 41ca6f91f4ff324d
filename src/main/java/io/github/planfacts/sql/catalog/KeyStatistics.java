package io.github.planfacts.sql.catalog;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.catalog.IndexSearch;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.postgresql.core.BaseConnection;

/**
 * Tells whether the planner had statistics for a search. A count of the table's rows does not tell,
 * since CREATE INDEX and VACUUM leave one too.
 */
final class KeyStatistics {
  /** The distinct values that the planner assumes without statistics. */
  private static final double DEFAULT_DISTINCT = 200;

  // pg_stats hides a column from a role that may not read all its rows.
  private static final String OF_COLUMN =
      """
      SELECT CASE WHEN EXISTS (SELECT FROM pg_stats WHERE schemaname = space AND tablename = relation AND attname = field)
        THEN 'present' WHEN row_security_active(id) OR NOT has_column_privilege(id, field, 'SELECT') THEN 'hidden' ELSE 'absent' END
      FROM (SELECT ?::name, ?::name, ?::name) AS wanted(space, relation, field),
        to_regclass(format('%I.%I', space, relation)) AS id
      """;
  private static final String OF_INDEX =
      "SELECT EXISTS (SELECT FROM pg_stats WHERE schemaname = ?::name AND tablename = ?::name)";

  private final BaseConnection connection;
  private final Estimates estimates;
  private final Map<List<String>, String> answered = new HashMap<>();

  KeyStatistics(BaseConnection connection, Estimates estimates) {
    this.connection = connection;
    this.estimates = estimates;
  }

  /** Whether the estimate of each of these conditions on an index's keys is only a default. */
  boolean areMissing(Relation table, Relation index, List<Clause> bounds) throws SQLException {
    if (table.presentRows().isEmpty()) {
      return true;
    }
    for (Clause bound : bounds) {
      if (covers(table, index, bound)) {
        return false;
      }
    }
    return true;
  }

  private boolean covers(Relation table, Relation index, Clause bound) throws SQLException {
    List<String> columns = bound.left().columns().distinct().toList();
    for (String column : columns) {
      if (!hasColumn(table, column)) {
        return false;
      }
    }
    if (columns.isEmpty() || bound.left().uncast() instanceof Expression.Column) {
      return true;
    }
    // An expression that was indexed after ANALYZE has no more values than its columns have.
    return distinct(table, columns) >= 1 / IndexSearch.SELECTIVE_SHARE
        || Jdbc.isTrue(connection, OF_INDEX, index.schema(), index.name());
  }

  private boolean hasColumn(Relation table, String column) throws SQLException {
    List<String> key = List.of(table.schema(), table.name(), column);
    String answer = answered.get(key);
    if (answer == null) {
      answer =
          Subtransaction.attempt(connection, () -> Jdbc.text(connection, OF_COLUMN, key.toArray()))
              .orElse("hidden");
      answered.put(key, answer);
    }
    return answer.equals("hidden")
        ? distinct(table, List.of(column)) != DEFAULT_DISTINCT
        : answer.equals("present");
  }

  private double distinct(Relation table, List<String> columns) throws SQLException {
    List<String> keys = columns.stream().map(Quoting::identifier).toList();
    return estimates.distinct(table, keys, List.of()).orElse(DEFAULT_DISTINCT);
  }
}
