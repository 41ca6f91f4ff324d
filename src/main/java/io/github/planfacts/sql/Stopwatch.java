package io.github.planfacts.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Times one execution as a client sees it: from sending it to having its last row. */
final class Stopwatch {
  private static final int DRIVER_WARM_UP_RUNS = 20_000;
  private static final Duration DRIVER_WARM_UP_LIMIT = Duration.ofSeconds(1);
  private static final AtomicBoolean DRIVER_IS_WARM = new AtomicBoolean();

  private Stopwatch() {}

  /** Until the JVM has compiled the driver, a short statement's time is mostly the driver's. */
  static void warmDriver(Connection connection) throws SQLException {
    if (DRIVER_IS_WARM.getAndSet(true)) {
      return;
    }
    Sql trivial = Sql.of("SELECT 1");
    long deadline = System.nanoTime() + DRIVER_WARM_UP_LIMIT.toNanos();
    for (int run = 0; run < DRIVER_WARM_UP_RUNS && System.nanoTime() - deadline < 0; run++) {
      time(connection, trivial);
    }
  }

  static Duration time(Connection connection, Sql sql) throws SQLException {
    try (PreparedStatement statement = Statements.prepare(connection, sql.text(), sql.binds())) {
      long start = System.nanoTime();
      if (statement.execute()) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          // With a fetch size, rows arrive only as they are asked for.
        }
      }
      return Duration.ofNanos(System.nanoTime() - start);
    }
  }
}
