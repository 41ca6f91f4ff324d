package io.github.planfacts.sql.session;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.trial.Trial;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.postgresql.core.BaseConnection;
import org.postgresql.util.PSQLState;

/** Times one execution as a client sees it: from sending it to having its last row. */
final class Stopwatch {
  private static final AtomicBoolean DRIVER_IS_WARM = new AtomicBoolean();
  private static final int DRIVER_WARM_UP_RUNS = 20_000;
  private static final Duration DRIVER_WARM_UP_LIMIT = Duration.ofSeconds(1);

  private Stopwatch() {}

  /** Until the JVM has compiled the driver, a short statement's time is mostly the driver's. */
  static void warmDriver(Connection connection) throws SQLException {
    if (DRIVER_IS_WARM.getAndSet(true)) {
      return;
    }
    Sql trivial = Sql.of("SELECT 1");
    long deadline = System.nanoTime() + DRIVER_WARM_UP_LIMIT.toNanos();
    Trial.ofPlan(
        connection,
        trivial,
        trial -> {
          for (int run = 0; run < DRIVER_WARM_UP_RUNS && System.nanoTime() - deadline < 0; run++) {
            time(trial, trivial);
          }
          return trial;
        });
  }

  static Duration time(Trial trial, Sql sql) throws SQLException {
    AtomicLong start = new AtomicLong();
    return trial.run(sql, () -> start.set(System.nanoTime()), since(start));
  }

  /** This is empty if the server stopped the statement at the limit, which ends the trial. */
  static Optional<Duration> timeWithin(Duration limit, Trial trial, Sql sql) throws SQLException {
    Jdbc.execute(trial.connection(), "SET LOCAL statement_timeout = " + limit.toMillis());
    long start = System.nanoTime();
    try {
      return Optional.of(time(trial, sql));
    } catch (SQLException e) {
      boolean cancelled = PSQLState.QUERY_CANCELED.getState().equals(e.getSQLState());
      if (!cancelled || System.nanoTime() - start < limit.toNanos()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** The server answers only after the commit, so that is part of the time. */
  static Duration timeCommitted(BaseConnection connection, Sql sql) throws SQLException {
    AtomicLong start = new AtomicLong();
    return Committed.run(connection, sql, () -> start.set(System.nanoTime()), since(start));
  }

  private static Trial.Reader<Duration> since(AtomicLong start) {
    return executed -> {
      ResultSet rows = executed.getResultSet();
      while (rows != null && rows.next()) {
        // With a fetch size, rows arrive only as they are asked for.
      }
      return Duration.ofNanos(System.nanoTime() - start.get());
    };
  }
}
