package io.github.planfacts.sql;

import io.github.planfacts.internal.Jdbc;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Executes a statement, and holds all its rows in memory. */
final class Rows {
  private Rows() {}

  static List<List<@Nullable Object>> asObjects(Connection connection, Sql sql)
      throws SQLException {
    try (PreparedStatement statement = Statements.prepare(connection, sql.text(), sql.binds())) {
      return Jdbc.list(statement, row -> values(row, row::getObject));
    }
  }

  static List<List<@Nullable String>> asText(Connection connection, Sql sql) throws SQLException {
    try (PreparedStatement statement = Statements.prepare(connection, sql.text(), sql.binds())) {
      List<List<@Nullable String>> rows = Jdbc.list(statement, row -> values(row, row::getString));
      long changed = statement.getLargeUpdateCount();
      return changed < 0 ? rows : List.of(List.of(String.valueOf(changed)));
    }
  }

  @FunctionalInterface
  private interface Column<T> {
    @Nullable T read(int index) throws SQLException;
  }

  private static <T> List<@Nullable T> values(ResultSet row, Column<T> column) throws SQLException {
    List<@Nullable T> values = new ArrayList<>();
    for (int index = 1; index <= row.getMetaData().getColumnCount(); index++) {
      values.add(column.read(index));
    }
    return Collections.unmodifiableList(values);
  }
}
