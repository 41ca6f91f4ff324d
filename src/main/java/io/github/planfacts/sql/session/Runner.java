package io.github.planfacts.sql.session;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.explain.Explainer;
import io.github.planfacts.sql.trial.Trial;
import java.sql.SQLException;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ways in which a measurement runs a statement on a session, beside those that users have. */
public final class Runner {
  private static final Set<String> NEEDS_OWN_TRANSACTION = Set.of("25001", "2D000");
  private static final String HAS_WRITTEN = "SELECT pg_current_xact_id_if_assigned() IS NOT NULL";
  private static final String COMMIT_SETTINGS =
      "SELECT name, current_setting(name) FROM unnest('{synchronous_commit,commit_delay,commit_siblings,fsync,wal_sync_method}'::text[]) AS name";

  /** One plan of a simple statement takes so few microseconds that a single time is too coarse. */
  private static final double LEAST_PLANNING_MILLIS = 2;

  private static final int MOST_PLANS = 25;

  private final Session session;
  private final Sql sql;

  /**
   * What an execution gave before it was rolled back.
   *
   * @param rows as the server writes them. A change without RETURNING gives the number of its rows.
   * @param wrote whether there was something to commit
   */
  public record Tryout(List<List<@Nullable String>> rows, boolean wrote) {}

  public Runner(Session session, Sql sql) {
    this.session = session;
    this.sql = sql;
  }

  /**
   * Runs it and rolls it back. This is empty for one that cannot run in a transaction, such as
   * VACUUM.
   */
  public Optional<Tryout> tryOut(EvidenceListener listener) {
    return session.lend(
        sql,
        connection -> {
          try {
            return Optional.of(
                Trial.ofExecution(
                    connection,
                    sql,
                    listener,
                    trial ->
                        () -> {
                          boolean hadWritten = Jdbc.isTrue(connection, HAS_WRITTEN);
                          return new Tryout(
                              trial.run(sql, Rows::asText),
                              !hadWritten && Jdbc.isTrue(connection, HAS_WRITTEN));
                        }));
          } catch (SQLException e) {
            if (!NEEDS_OWN_TRANSACTION.contains(String.valueOf(e.getSQLState()))) {
              throw e;
            }
            return Optional.empty();
          }
        });
  }

  /** Runs it for good, and gives its rows. */
  public List<List<@Nullable String>> commit() {
    return session.lend(sql, connection -> Committed.run(connection, sql, () -> {}, Rows::asText));
  }

  /**
   * Times one execution that is rolled back, planning included.
   *
   * @param shown the plan that the time is to stand for, if the statement has one
   * @throws SetupException if the statement now gets a plan of another shape
   */
  public Duration time(Optional<Plan> shown, EvidenceListener listener) {
    return timed(shown, listener, trial -> Stopwatch.time(trial, sql));
  }

  /** The same, but the execution is stopped at the limit, and then has no time. */
  public Optional<Duration> timeWithin(Duration limit, Plan shown, EvidenceListener listener) {
    return timed(Optional.of(shown), listener, trial -> Stopwatch.timeWithin(limit, trial, sql));
  }

  private <T> T timed(Optional<Plan> shown, EvidenceListener listener, Trial.Body<T> execution) {
    session.requireRows(sql, "A timing");
    return session.lendQuietly(
        sql,
        connection -> {
          Stopwatch.warmDriver(connection);
          return Trial.ofExecution(
              connection,
              sql,
              listener,
              trial -> {
                requireShape(trial, shown);
                return () -> execution.run(trial);
              });
        });
  }

  /** The same for an execution that commits, and whose effects stay. */
  public Duration timeCommitted(Optional<Plan> shown) {
    session.requireRows(sql, "A timing");
    return session.lendQuietly(
        sql,
        connection -> {
          Stopwatch.warmDriver(connection);
          Trial.ofPlan(connection, sql, trial -> requireShape(trial, shown));
          return Stopwatch.timeCommitted(connection, sql);
        });
  }

  /** The server's own time for planning it, as the mean of a few plans. */
  public double planningMillis() {
    return session.lendQuietly(
        sql,
        connection ->
            Trial.ofPlan(
                connection,
                sql,
                trial -> {
                  DoubleSummaryStatistics times = new DoubleSummaryStatistics();
                  Explainer explainer = new Explainer(connection);
                  while (times.getSum() < LEAST_PLANNING_MILLIS && times.getCount() < MOST_PLANS) {
                    // EXPLAIN rounds to microseconds, and a ratio needs more than 0.
                    times.accept(Math.max(explainer.planningMillis(trial, sql), 0.0005));
                  }
                  return times.getAverage();
                }));
  }

  /** The settings that would act at its commit. */
  public Map<String, String> commitSettings() {
    return session.lend(
        sql,
        connection ->
            Trial.ofPlan(connection, sql, trial -> Records.pairs(connection, COMMIT_SETTINGS)));
  }

  private Trial requireShape(Trial trial, Optional<Plan> shown) throws SQLException {
    if (shown.isPresent()) {
      String shape = new Explainer(trial.connection()).shape(trial, sql);
      if (!shape.equals(shown.get().shape())) {
        throw new SetupException(
            "The plan of %s changed while it was being timed. Keep its tables, statistics and settings still.\nShown:\n%s\nNow:\n%s"
                .formatted(Session.label(sql), shown.get().shape(), shape));
      }
    }
    return trial;
  }
}
