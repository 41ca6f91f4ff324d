package io.github.planfacts.suite.recording;

import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.postgresql.core.BaseConnection;

/**
 * All that it takes to open a session like the application's. It holds a password, so it is never
 * shown.
 *
 * @param url that of PostgreSQL's own driver, below any pool or wrapper
 * @param setUp the statements that a pool runs on each new connection
 */
public record Login(String url, Map<String, String> properties, List<String> setUp) {
  /** Testcontainers' password for a URL that names none. */
  private static final String OF_A_CONTAINER = "test";

  /** The login behind a connection that was asked for with this URL and these properties. */
  public static Login of(
      BaseConnection physical, String givenUrl, Map<String, String> given, List<String> setUp)
      throws SQLException {
    Map<String, String> properties = new HashMap<>(given);
    properties.put("user", physical.getQueryExecutor().getUser());
    properties.putIfAbsent("loginTimeout", "10");
    if (givenUrl.contains(":tc:")) {
      properties.put("password", OF_A_CONTAINER);
    }
    return new Login(physical.getMetaData().getURL(), Map.copyOf(properties), setUp);
  }

  public static Map<String, String> texts(Map<?, ?> properties) {
    Map<String, String> texts = new HashMap<>();
    if (properties instanceof Properties withDefaults) {
      withDefaults
          .stringPropertyNames()
          .forEach(name -> texts.put(name, withDefaults.getProperty(name)));
    }
    properties.forEach((name, value) -> texts.put(String.valueOf(name), String.valueOf(value)));
    return texts;
  }

  /** Whether the connection is to this login's database, as its user. */
  public boolean isOf(BaseConnection physical) throws SQLException {
    return url.equals(physical.getMetaData().getURL())
        && physical.getQueryExecutor().getUser().equals(properties.get("user"));
  }

  /** Opens a connection that no pool knows of. Its set-up may make settings, and nothing else. */
  Connection connect() throws SQLException {
    Properties all = new Properties();
    // The audit asks the catalog the same long questions again and again.
    all.put("prepareThreshold", "1");
    all.putAll(properties);
    Connection connection = Objects.requireNonNull(new org.postgresql.Driver().connect(url, all));
    try {
      for (String statement : setUp) {
        Jdbc.execute(connection, "BEGIN READ ONLY; " + statement + "\n; COMMIT");
      }
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public String toString() {
    return "a login";
  }
}
