package io.github.planfacts.server;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Pause;
import io.github.planfacts.base.jdbc.SetupErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;

/**
 * Crashes a server by killing one session of our own. The postmaster then ends every process
 * without a flush and recovers from the WAL, on the same port, locally and in a container alike.
 */
final class Crash {
  private static final Duration POLL = Duration.ofMillis(20);

  private Crash() {}

  static void andRecover(Host host, Configuration configuration) {
    long deadline = System.nanoTime() + configuration.timeout().toNanos();
    try (Connection victim = host.endpoint().connect(Map.of(), configuration);
        Connection witness = host.endpoint().connect(Map.of(), configuration)) {
      host.kill(Jdbc.number(victim, "SELECT pg_backend_pid()"));
      // Until the witness is disconnected, a new connection could still reach the old processes.
      while (witness.isValid(0)) {
        if (System.nanoTime() - deadline > 0) {
          throw new SQLException("the server did not notice");
        }
        Pause.of(POLL);
      }
      awaitRecovery(host, configuration, deadline);
    } catch (SQLException e) {
      throw SetupErrors.of("Could not crash and recover the server", e);
    }
  }

  private static void awaitRecovery(Host host, Configuration configuration, long deadline)
      throws SQLException {
    while (true) {
      try {
        host.endpoint().dataSource(Map.of(), configuration).getConnection().close();
        return;
      } catch (SQLException recovering) {
        if (System.nanoTime() - deadline > 0) {
          throw recovering;
        }
        Pause.of(POLL.multipliedBy(5));
      }
    }
  }
}
