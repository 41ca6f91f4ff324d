package io.github.planfacts.server;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Config;
import io.github.planfacts.internal.Faults;
import java.sql.Connection;
import java.sql.SQLException;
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

  /** The settings go into the start-up packet, so they outlast RESET ALL and a rollback. */
  DataSource dataSource(Map<String, String> settings) {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setServerNames(new String[] {host});
    source.setPortNumbers(new int[] {port});
    source.setDatabaseName(database);
    source.setApplicationName("planfacts");
    source.setConnectTimeout(CONNECT_SECONDS);
    source.setSocketTimeout((int) Config.networkTimeout().toSeconds());
    properties.forEach((name, value) -> setProperty(source, name, value));

    Map<String, String> all = new LinkedHashMap<>();
    all.put("statement_timeout", Config.timeout().toSeconds() + "s");
    all.putAll(settings);
    StringBuilder options = new StringBuilder(Objects.toString(source.getOptions(), ""));
    all.forEach(
        (name, value) ->
            options.append(" -c ").append((name + "=" + value).replaceAll("[\\\\\\s]", "\\\\$0")));
    source.setOptions(options.toString().stripLeading());
    return source;
  }

  Connection connect(Map<String, String> settings) {
    try {
      return dataSource(settings).getConnection();
    } catch (SQLException e) {
      throw Faults.of("Could not connect to " + this, e);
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
