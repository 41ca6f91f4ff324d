package io.github.planfacts.base.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Helpers that run the library's own small statements. */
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
    // executeQuery would take a comment after the last semicolon for a second result.
    statement.execute();
    return rowsOf(statement, reader);
  }

  /** Returns the rows of an executed statement, or an empty list if it gave an update count. */
  public static <T> List<T> rowsOf(Statement executed, RowReader<T> reader) throws SQLException {
    try (ResultSet rows = executed.getResultSet()) {
      List<T> values = new ArrayList<>();
      while (rows != null && rows.next()) {
        values.add(reader.read(rows));
      }
      return values;
    }
  }

  public static boolean isTrue(Connection connection, String sql, Object... binds)
      throws SQLException {
    return list(connection, row -> row.getBoolean(1), sql, binds).get(0);
  }

  /** Returns the first column of every row. */
  public static List<String> texts(Connection connection, String sql, Object... binds)
      throws SQLException {
    return list(connection, row -> row.getString(1), sql, binds);
  }

  /** Returns the first column of the first row. */
  public static String text(Connection connection, String sql, Object... binds)
      throws SQLException {
    return texts(connection, sql, binds).get(0);
  }

  /** Returns the first column of the first row, which must be a whole number and not null. */
  public static long number(Connection connection, String sql, Object... binds)
      throws SQLException {
    return Long.parseLong(text(connection, sql, binds));
  }
}
