package io.github.planfacts.audit.waste;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.sql.catalog.TableFactsReader;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.postgresql.core.BaseConnection;

/** Asks a server. Each query that quotes the statement is rolled back. */
public record ServerQuestions(BaseConnection connection) implements DatabaseQuestions {
  private static final String SIZE =
      """
      SELECT coalesce(sum(pages), 0), coalesce(sum(greatest(reltuples, 0)), 0),
        coalesce(bool_or(reltuples < 0 OR relpages <> pages OR pg_stat_get_mod_since_analyze(oid) > 0), false),
        coalesce(sum(pg_relation_size(nullif(reltoastrelid, 0))), 0) / current_setting('block_size')::int
      FROM pg_class, LATERAL (SELECT pg_relation_size(oid) / current_setting('block_size')::int) AS size(pages)
      WHERE relkind IN ('r', 'm') AND oid = ANY (ARRAY(SELECT ?::oid UNION SELECT relid FROM pg_partition_tree(?::oid)))
      """;

  @Override
  public List<TableFacts> tables(Set<String> names, Set<String> schemas, Set<String> words)
      throws SQLException {
    return TableFactsReader.read(connection, names, schemas, words);
  }

  @Override
  public TableSize size(TableFacts table) throws SQLException {
    return Records.one(connection, TableSize.class, SIZE, table.rootOid(), table.rootOid());
  }

  @Override
  public Optional<List<Double>> numbers(String query) throws SQLException {
    return ask(
        query,
        row -> {
          List<Double> numbers = new ArrayList<>();
          for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
            numbers.add(row.getDouble(column));
          }
          return numbers;
        });
  }

  @Override
  public Optional<Double> estimate(String query) throws SQLException {
    return ask(
        "EXPLAIN (FORMAT JSON) " + query,
        row -> Plan.fromJson(row.getString(1)).root().estimate().rows());
  }

  private <T> Optional<T> ask(String query, Jdbc.RowReader<T> reader) throws SQLException {
    return Subtransaction.attempt(
        connection,
        () -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(query);
            return Jdbc.rowsOf(statement, reader).get(0);
          }
        });
  }
}
