package io.github.planfacts.base.jdbc;

import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.function.Failable;

/**
 * Reads rows as records, whose components take the columns in order. An array gives a list, or a
 * record in its turn. An optional is empty for a null or an empty array.
 */
public final class Records {
  private Records() {}

  public static <R extends Record> List<R> list(
      Connection connection, Class<R> type, String sql, Object... binds) throws SQLException {
    return of(type, Jdbc.list(connection, Records::columns, sql, binds));
  }

  /** Returns the first row. */
  public static <R extends Record> R one(
      Connection connection, Class<R> type, String sql, Object... binds) throws SQLException {
    return list(connection, type, sql, binds).get(0);
  }

  /** Returns the second column by the first. Of two rows with one key, the later counts. */
  public static Map<String, String> pairs(Connection connection, String sql, Object... binds)
      throws SQLException {
    Map<String, String> pairs = new LinkedHashMap<>();
    Jdbc.list(connection, row -> Map.entry(row.getString(1), row.getString(2)), sql, binds)
        .forEach(pair -> pairs.put(pair.getKey(), pair.getValue()));
    return pairs;
  }

  /** Reads rows that are lists already, such as JSON's arrays. */
  public static <R extends Record> List<R> of(Class<R> type, List<?> rows) {
    return rows.stream().map(readerOf(type)).map(type::cast).toList();
  }

  private static List<Object> columns(ResultSet row) throws SQLException {
    List<Object> values = new ArrayList<>();
    for (int index = 1; index <= row.getMetaData().getColumnCount(); index++) {
      Object value = row.getObject(index);
      values.add(
          value instanceof Array array
              ? Arrays.asList((Object[]) array.getArray())
              : Objects.requireNonNullElse(value, List.of()));
    }
    return values;
  }

  private static Function<Object, Object> readerOf(Type type) {
    if (type instanceof ParameterizedType generic) {
      Function<Object, Object> item = readerOf(generic.getActualTypeArguments()[0]);
      return generic.getRawType().equals(List.class)
          ? value -> ((List<?>) value).stream().map(item).toList()
          : value -> value.equals(List.of()) ? Optional.empty() : Optional.of(item.apply(value));
    }
    return switch (type.getTypeName()) {
      case "java.lang.String" -> Records::text;
      case "boolean" -> Boolean.class::cast;
      case "char" -> value -> text(value).charAt(0);
      case "int", "java.lang.Integer" -> value -> Integer.valueOf(text(value));
      case "long" -> value -> Long.valueOf(text(value));
      case "double" -> value -> Double.valueOf(text(value));
      default -> recordReaderOf((Class<?>) type);
    };
  }

  private static String text(Object value) {
    if (value instanceof List<?>) {
      throw new IllegalStateException("A null or an array is no single value: " + value);
    }
    return value.toString();
  }

  private static Function<Object, Object> recordReaderOf(Class<?> type) {
    List<RecordComponent> components = List.of(type.getRecordComponents());
    List<Function<Object, Object>> readers =
        components.stream().map(component -> readerOf(component.getGenericType())).toList();
    Class<?>[] types = components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new);
    Constructor<?> constructor = Failable.call(() -> type.getDeclaredConstructor(types));
    constructor.setAccessible(true);
    return row -> {
      List<?> values = (List<?>) row;
      Object[] arguments = new Object[values.size()];
      Arrays.setAll(arguments, at -> readers.get(at).apply(values.get(at)));
      return Failable.call(() -> constructor.newInstance(arguments));
    };
  }
}
