package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.Pause;
import io.github.planfacts.base.jdbc.SetupErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** A database's address and credentials. Printing one never shows the password. */
record Endpoint(String host, int port, String database, Map<String, String> properties) {
  private static final int CONNECT_SECONDS = 10;

  static Endpoint loopback(int port, String password) {
    return new Endpoint(
        ServerDefaults.LOOPBACK,
        port,
        ServerDefaults.DATABASE,
        Map.of("user", ServerDefaults.USER, "password", password, "sslmode", "disable"));
  }

  Endpoint on(String otherDatabase) {
    return new Endpoint(host, port, otherDatabase, properties);
  }

  /** Sends the settings in the start-up packet, so that they survive RESET ALL and a rollback. */
  DataSource dataSource(Map<String, String> settings, Configuration configuration) {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setServerNames(new String[] {host});
    source.setPortNumbers(new int[] {port});
    source.setDatabaseName(database);
    source.setApplicationName("planfacts");
    source.setConnectTimeout(CONNECT_SECONDS);
    source.setSocketTimeout((int) configuration.networkTimeout().toSeconds());
    properties.forEach((name, value) -> setProperty(source, name, value));

    Map<String, String> all = new LinkedHashMap<>();
    all.put("statement_timeout", configuration.timeout().toSeconds() + "s");
    all.putAll(settings);
    StringBuilder options = new StringBuilder(Objects.toString(source.getOptions(), ""));
    all.forEach(
        (name, value) ->
            options.append(" -c ").append((name + "=" + value).replaceAll("[\\\\\\s]", "\\\\$0")));
    source.setOptions(options.toString().stripLeading());
    return source;
  }

  Connection connect(Map<String, String> settings, Configuration configuration) {
    try {
      return dataSource(settings, configuration).getConnection();
    } catch (SQLException e) {
      throw SetupErrors.of("Could not connect to " + this, e);
    }
  }

  /**
   * Waits while the server recovers, or its port refuses or drops connections, as one that Docker
   * forwards from a virtual machine does at first. Any other error, and the last one, is left to
   * the next caller.
   */
  void awaitAnswer(Duration limit, Configuration configuration) {
    Pause.until(limit, () -> answers(configuration));
  }

  private boolean answers(Configuration configuration) {
    try {
      dataSource(Map.of(), configuration).getConnection().close();
      return true;
    } catch (SQLException e) {
      return !String.valueOf(e.getSQLState()).matches("0800[136]|57P0[23]");
    }
  }

  private static void setProperty(PGSimpleDataSource source, String name, String value) {
    try {
      source.setProperty(name, value);
    } catch (SQLException e) {
      // The name is left out: it may be the tail of a password with an unescaped ampersand.
      throw new SetupException(
          "The server's URL has a parameter that pgjdbc does not know. Check their spelling, and"
              + " percent-encode the password.");
    }
  }

  @Override
  public String toString() {
    return properties.get("user") + "@" + host + ":" + port + "/" + database;
  }
}
