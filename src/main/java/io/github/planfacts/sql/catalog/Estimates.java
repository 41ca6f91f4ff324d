package io.github.planfacts.sql.catalog;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.nodes.ExpressionList;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;

/** Asks the planner about parts of a plan's conditions. Nothing is executed. */
final class Estimates {
  private static final int FIRST_VERSION_TO_SKIP = 18;

  // A role is often given a partitioned table, and not its partitions.
  private static final String READABLE =
      """
      SELECT CASE WHEN has_any_column_privilege(id, 'SELECT') THEN '' ELSE coalesce(pg_partition_root(id)::text, '') END
      FROM (SELECT ?::regclass) AS wanted(id)
      """;

  private final BaseConnection connection;
  private final Map<String, Optional<Plan>> answered = new HashMap<>();

  Estimates(BaseConnection connection) {
    this.connection = connection;
  }

  /** The rows of the table that pass the clauses and the predicate, which may be empty. */
  OptionalDouble rows(Relation table, List<Clause> clauses, String predicate) throws SQLException {
    Optional<Double> own =
        rowsOf("SELECT FROM " + where("ONLY " + table.quoted(), clauses, predicate));
    if (own.isPresent()) {
      return OptionalDouble.of(own.get());
    }
    Optional<String> root = readableRoot(table);
    if (root.isEmpty()) {
      return OptionalDouble.empty();
    }
    Optional<Double> some = rowsOf("SELECT FROM " + where(root.get(), clauses, predicate));
    Optional<Double> all = rowsOf("SELECT FROM " + root.get());
    return some.isPresent() && all.isPresent()
        ? OptionalDouble.of(table.presentRows().orElseThrow() * some.get() / Math.max(all.get(), 1))
        : OptionalDouble.empty();
  }

  /** By the planner's own rule, skipping pays while there are no more searches than pages. */
  boolean canSkip(Relation table, List<String> keys, List<Clause> bounds, long indexPages)
      throws SQLException {
    if (connection.getMetaData().getDatabaseMajorVersion() < FIRST_VERSION_TO_SKIP
        || table.presentRows().isEmpty()) {
      return false;
    }
    return distinct(table, keys, bounds).filter(count -> count <= indexPages).isPresent();
  }

  /** How many different values the keys have in the rows that pass the clauses. */
  Optional<Double> distinct(Relation table, List<String> keys, List<Clause> clauses)
      throws SQLException {
    String distinct = "SELECT DISTINCT " + String.join(", ", keys) + " FROM ";
    Optional<Double> own = rowsOf(distinct + where("ONLY " + table.quoted(), clauses, ""));
    Optional<String> root = own.isEmpty() ? readableRoot(table) : Optional.empty();
    return root.isEmpty() ? own : rowsOf(distinct + where(root.get(), clauses, ""));
  }

  /** An index's keys as a plan prints them. */
  Optional<List<String>> asPlanned(Relation table, List<String> keys) throws SQLException {
    return explain("SELECT " + String.join(", ", keys) + " FROM ONLY " + table.quoted())
        .map(plan -> ExpressionList.OUTPUT.of(plan.root()))
        .filter(output -> output.size() == keys.size());
  }

  private Optional<String> readableRoot(Relation table) throws SQLException {
    return Subtransaction.attempt(connection, () -> Jdbc.text(connection, READABLE, table.quoted()))
        .filter(root -> !root.isEmpty());
  }

  private static String where(String table, List<Clause> clauses, String predicate) {
    return Stream.concat(
            clauses.stream().map(clause -> standingAlone(clause, table)),
            Stream.of(predicate.isEmpty() ? "true" : predicate))
        .collect(Collectors.joining(") AND (", table + " WHERE (", ")"));
  }

  /** A sub-select of the key's own type stands for a value that the planner did not know. */
  private static String standingAlone(Clause clause, String table) {
    if (!clause.tree().hasUnknownValue()) {
      return clause.sql();
    }
    String key = clause.leftSql();
    String anyValue =
        "(SELECT %s FROM %s LIMIT 1)"
            .formatted(key.startsWith("ROW(") ? key.substring(4, key.length() - 1) : key, table);
    return key
        + " "
        + clause.operator()
        + " "
        + (clause.operator().endsWith("ANY") ? "(ARRAY" + anyValue + ")" : anyValue);
  }

  private Optional<Double> rowsOf(String query) throws SQLException {
    return explain(query).map(plan -> plan.root().estimate().rows());
  }

  private Optional<Plan> explain(String query) throws SQLException {
    if (!answered.containsKey(query)) {
      Optional<Plan> plan =
          Subtransaction.attempt(
              connection,
              () -> {
                try (Statement statement = connection.createStatement()) {
                  statement.setEscapeProcessing(false);
                  statement.execute("EXPLAIN (FORMAT JSON, VERBOSE) " + query);
                  return Plan.fromJson(Jdbc.rowsOf(statement, row -> row.getString(1)).get(0));
                }
              });
      answered.put(query, plan);
    }
    return answered.getOrDefault(query, Optional.empty());
  }
}
