package io.github.planfacts.server;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Pause;
import io.github.planfacts.base.jdbc.SetupErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/**
 * Crashes a server by killing one session of our own. The postmaster then ends every process
 * without a flush and recovers from the WAL, on the same port, locally and in a container alike.
 */
final class Crash {
  private Crash() {}

  static void andRecover(Host host, Configuration configuration) {
    Endpoint endpoint = host.endpoint();
    try (Connection victim = endpoint.connect(Map.of(), configuration);
        Connection witness = endpoint.connect(Map.of(), configuration)) {
      host.control().orElseThrow().kill(Jdbc.number(victim, "SELECT pg_backend_pid()"));
      // Until the witness is disconnected, a new connection could still reach the old processes.
      if (!Pause.until(configuration.timeout(), () -> !witness.isValid(0))) {
        throw new SQLException("the server did not notice");
      }
      endpoint.awaitAnswer(configuration.timeout(), configuration);
      endpoint.dataSource(Map.of(), configuration).getConnection().close();
    } catch (SQLException e) {
      throw SetupErrors.of("Could not crash and recover the server", e);
    }
  }
}
