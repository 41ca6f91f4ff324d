package io.github.planfacts.sql.session;

import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads all the rows of an executed statement into memory. */
final class Rows {
  private Rows() {}

  static List<List<@Nullable Object>> asObjects(PreparedStatement executed) throws SQLException {
    return Jdbc.rowsOf(executed, row -> values(row, row::getObject));
  }

  static List<List<@Nullable String>> asText(PreparedStatement executed) throws SQLException {
    long changed = executed.getLargeUpdateCount();
    return changed < 0
        ? Jdbc.rowsOf(executed, row -> values(row, row::getString))
        : List.of(List.of(String.valueOf(changed)));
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
