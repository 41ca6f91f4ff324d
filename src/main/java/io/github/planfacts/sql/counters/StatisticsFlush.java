package io.github.planfacts.sql.counters;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Pause;
import io.github.planfacts.base.jdbc.Subtransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.postgresql.core.BaseConnection;

/**
 * Waits until all sessions have reported their counters, which they do with a delay. The current
 * session can be made to report. Another session is known to have reported once it has ended or,
 * from PostgreSQL 15 on, has been idle for ten seconds.
 */
final class StatisticsFlush {
  private static final Duration WAIT_LIMIT = Duration.ofSeconds(15);
  // PostgreSQL 14 sends counters at most every 500 ms, and its collector takes a moment more.
  private static final Duration COLLECTOR_INTERVAL = Duration.ofMillis(600);
  private static final String UNREPORTED =
      """
      SELECT format('pid %s, %s', pid, coalesce(state, 'of another role')) FROM pg_stat_activity
      WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
        AND (? AND state = 'idle' AND state_change < now() - interval '10.5 s') IS NOT TRUE
      """;

  private StatisticsFlush() {}

  static void await(BaseConnection connection) throws SQLException {
    if (Subtransaction.isInTransaction(connection)) {
      throw new SetupException(
          "Work cannot be measured inside a transaction, whose counters are reported only at its"
              + " end. Use auto-commit, and end any transaction within the action.");
    }
    boolean canForce =
        Jdbc.isTrue(connection, "SELECT to_regproc('pg_stat_force_next_flush') IS NOT NULL");
    awaitOthers(connection, canForce);
    if (canForce) {
      Jdbc.execute(connection, "SELECT pg_stat_force_next_flush()");
    } else {
      Pause.of(COLLECTOR_INTERVAL);
      Jdbc.execute(connection, "SELECT FROM pg_class LIMIT 1");
      Pause.of(COLLECTOR_INTERVAL);
    }
  }

  private static void awaitOthers(Connection connection, boolean idleReports) throws SQLException {
    long start = System.nanoTime();
    while (true) {
      List<String> others = Jdbc.texts(connection, UNREPORTED, idleReports);
      if (others.isEmpty()) {
        return;
      }
      if (System.nanoTime() - start > WAIT_LIMIT.toNanos()) {
        throw new SetupException(
            "Work cannot be measured while another session (%s) may hold back its counters. Close it."
                .formatted(others.get(0)));
      }
      Pause.of(Duration.ofMillis(20));
    }
  }
}
