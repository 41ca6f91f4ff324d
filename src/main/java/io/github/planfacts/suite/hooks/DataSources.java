package io.github.planfacts.suite.hooks;

import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.suite.recording.Login;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/** Looks into data sources of any make, which have no common way to tell their settings. */
final class DataSources {
  private static final int DEEPEST = 8;

  /** Any other URL may lead to PostgreSQL, as those of Testcontainers' pgvector do. */
  private static final Pattern NOT_OURS =
      Pattern.compile(
          "jdbc:([\\w-]+:)*?(planfacts|h2|hsqldb|derby|sqlite|duckdb|mysql|mariadb|oracle|sqlserver|db2|firebirdsql|clickhouse):.*");

  private DataSources() {}

  /** Whether it is for another database, or for the audit's driver, which records by itself. */
  static boolean isNotOurs(DataSource source) {
    return url(source).filter(NOT_OURS.asMatchPredicate()).isPresent();
  }

  /** How to log in as this connection did, which came from the source or from one inside it. */
  static Login loginOf(DataSource source, BaseConnection physical, Map<String, String> given)
      throws SQLException {
    String url = physical.getMetaData().getURL();
    String user = physical.getQueryExecutor().getUser();
    List<DataSource> path =
        paths(source, DEEPEST)
            .filter(
                next ->
                    !given.isEmpty() || properties(next).getOrDefault("user", user).equals(user))
            // A plain URL of another database means another password.
            .filter(next -> url(next).equals(url) || !url(next).startsWith("jdbc:postgresql:"))
            .min(Comparator.comparing(next -> !url(next).equals(url)))
            .orElse(List.of());
    Map<String, String> properties = properties(path);
    properties.putAll(given);
    return Login.of(physical, url(path), properties, setUp(path));
  }

  /** Each way from this source to one with no other inside it. */
  private static Stream<List<DataSource>> paths(DataSource source, int depth) {
    List<DataSource> inner = depth == 0 || url(source).isPresent() ? List.of() : inside(source);
    return inner.isEmpty()
        ? Stream.of(List.of(source))
        : inner.stream()
            .flatMap(next -> paths(next, depth - 1))
            .map(rest -> Stream.concat(Stream.of(source), rest.stream()).toList());
  }

  private static String url(List<DataSource> path) {
    return path.isEmpty() ? "" : url(path.get(path.size() - 1)).orElse("");
  }

  private static Optional<String> url(DataSource source) {
    return answers(source, "getJdbcUrl", "getUrl", "getURL").map(String::valueOf).findFirst();
  }

  /** A pool's own user and password win over those of the source that it draws on. */
  private static Map<String, String> properties(List<DataSource> path) {
    Map<String, String> all = new HashMap<>();
    for (DataSource source : path) {
      // Tomcat's pool tells its password only in its properties.
      Object own = answers(source, "getPoolProperties").findFirst().orElse(source);
      answers(own, "getUsername", "getUser").forEach(user -> all.putIfAbsent("user", "" + user));
      answers(own, "getPassword").forEach(word -> all.putIfAbsent("password", "" + word));
      answers(own, "getDataSourceProperties", "getConnectionProperties", "getDbProperties")
          .forEach(
              more -> {
                if (more instanceof Map<?, ?> values) {
                  Login.texts(values).forEach(all::putIfAbsent);
                }
              });
    }
    return all;
  }

  private static List<String> setUp(List<DataSource> path) {
    List<String> statements = new ArrayList<>();
    for (DataSource source : path) {
      answers(source, "getSchema", "getDefaultSchema")
          .forEach(
              schema -> statements.add("SET search_path = " + Quoting.identifier("" + schema)));
      answers(source, "getConnectionInitSql", "getInitSQL", "getConnectionInitSqls")
          .flatMap(sql -> sql instanceof Collection<?> all ? all.stream() : Stream.of(sql))
          .forEach(sql -> statements.add(String.valueOf(sql)));
    }
    return List.copyOf(statements);
  }

  /** What those of the getters that it has give, unless that is null or blank. */
  private static Stream<Object> answers(Object source, String... getters) {
    List<Object> answers = new ArrayList<>();
    for (String name : getters) {
      try {
        Method getter = source.getClass().getMethod(name);
        Object answer = getter.trySetAccessible() ? getter.invoke(source) : null;
        if (answer != null && !(answer instanceof String text && text.isBlank())) {
          answers.add(answer);
        }
      } catch (ReflectiveOperationException ignored) {
        // It may have the next getter.
      }
    }
    return answers.stream();
  }

  /** The data sources in its fields, by themselves or in a map or a collection. */
  static List<DataSource> inside(DataSource source) {
    return fields(source)
        .flatMap(field -> in(source, field))
        .filter(inner -> inner != source)
        .distinct()
        .toList();
  }

  static Stream<DataSource> in(DataSource source, Field field) {
    Object value = read(source, field);
    Object[] values =
        value instanceof Map<?, ?> map
            ? map.values().toArray()
            : value instanceof Collection<?> all ? all.toArray() : new Object[] {value};
    return Stream.of(values).filter(DataSource.class::isInstance).map(DataSource.class::cast);
  }

  /** Its own fields, as far as they can be read. */
  static Stream<Field> fields(DataSource source) {
    return FieldUtils.getAllFieldsList(source.getClass()).stream()
        .filter(field -> !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible());
  }

  static @Nullable Object read(Object owner, Field field) {
    return Failable.get(() -> field.get(owner));
  }
}
