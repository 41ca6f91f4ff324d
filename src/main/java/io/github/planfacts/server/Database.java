package io.github.planfacts.server;

import io.github.planfacts.base.config.Configuration;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.sql.DataSource;

/** A database of its own on a server. Closing it drops it. */
public final class Database implements AutoCloseable {
  private final Endpoint endpoint;
  private final String serverKind;
  private final Runnable drop;

  Database(Endpoint endpoint, String serverKind, Runnable drop) {
    this.endpoint = endpoint;
    this.serverKind = serverKind;
    this.drop = drop;
  }

  /** Its name on the server. */
  public String name() {
    return endpoint.database();
  }

  /** Opens a new connection on each call, with {@code planfacts.settings} applied. */
  public DataSource dataSource() {
    return dataSource(Map.of());
  }

  /** The same with more session settings. Where both name one, {@code planfacts.settings} wins. */
  public DataSource dataSource(Map<String, String> settings) {
    Map<String, String> all = new LinkedHashMap<>(settings);
    Configuration configuration = Configuration.read();
    all.putAll(configuration.sessionSettings());
    // Failure messages read it back, since a session knows nothing of its server's host.
    all.put("planfacts.server", serverKind);
    return endpoint.dataSource(all, configuration);
  }

  @Override
  public void close() {
    drop.run();
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}
