package io.github.planfacts.internal;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** The library's own small statements. */
public final class Jdbc {
  private Jdbc() {}

  /** Work that may throw what the driver throws. */
  @FunctionalInterface
  public interface Call<T> {
    T call() throws SQLException;
  }

  /** Reads the current row. */
  @FunctionalInterface
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  public static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public static <T> List<T> list(
      Connection connection, RowReader<T> reader, String sql, Object... binds) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < binds.length; i++) {
        statement.setObject(i + 1, binds[i]);
      }
      return list(statement, reader);
    }
  }

  public static <T> List<T> list(PreparedStatement statement, RowReader<T> reader)
      throws SQLException {
    // Not executeQuery, which takes a comment after the last semicolon for a second result.
    if (!statement.execute()) {
      return List.of();
    }
    try (ResultSet rows = statement.getResultSet()) {
      List<T> values = new ArrayList<>();
      while (rows.next()) {
        values.add(reader.read(rows));
      }
      return values;
    }
  }

  public static boolean isTrue(Connection connection, String sql, Object... binds)
      throws SQLException {
    return list(connection, row -> row.getBoolean(1), sql, binds).get(0);
  }

  /** The first column. */
  public static List<String> texts(Connection connection, String sql, Object... binds)
      throws SQLException {
    return list(connection, row -> row.getString(1), sql, binds);
  }

  /** The first column of the first row. */
  public static String text(Connection connection, String sql, Object... binds)
      throws SQLException {
    return texts(connection, sql, binds).get(0);
  }

  /** The same, which must be a whole number and not null. */
  public static long number(Connection connection, String sql, Object... binds)
      throws SQLException {
    return Long.parseLong(text(connection, sql, binds));
  }
}
