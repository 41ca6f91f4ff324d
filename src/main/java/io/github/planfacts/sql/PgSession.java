package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Config;
import io.github.planfacts.internal.Faults;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Progress;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Fact;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.internal.standin.StandIn;
import io.github.planfacts.plan.Plan;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * One connection, on which statements are run, explained and timed. It is for one thread at a time.
 *
 * <p>Whatever is explained, timed or read by {@link #rows} is rolled back, so none of its effects
 * stay, sequences aside. Any SQL error is a {@link SetupException}.
 */
public final class PgSession implements AutoCloseable {
  private final Connection connection;
  private final int ownersNetworkTimeout;
  private final Explainer explainer;
  private @Nullable Boolean standIn;

  private PgSession(Connection connection) throws SQLException {
    if (!connection.isWrapperFor(PGConnection.class)) {
      connection.close();
      throw new SetupException("The DataSource must give connections of PostgreSQL's JDBC driver.");
    }
    this.connection = connection;
    this.explainer = new Explainer(connection);
    this.ownersNetworkTimeout = connection.getNetworkTimeout();
    if (ownersNetworkTimeout == 0) {
      connection.setNetworkTimeout(Runnable::run, (int) Config.networkTimeout().toMillis());
    }
  }

  /** Takes a connection from any source of pgjdbc's, and leaves its auto-commit mode as it is. */
  public static PgSession open(DataSource source) {
    try {
      return new PgSession(source.getConnection());
    } catch (SQLException e) {
      throw Faults.of("Could not open a session", e);
    }
  }

  /** Runs SQL for its effect, which stays. Binds are as in {@link Sql#of}. */
  public void execute(String sql, @Nullable Object... binds) {
    Journal.record(journal -> journal.statement(sql));
    step(
        Sql.of(sql),
        () -> {
          try (PreparedStatement statement =
              Statements.prepare(connection, sql, Arrays.asList(binds))) {
            return statement.execute();
          }
        });
  }

  /** The rows of a query, each value as {@code getObject} gives it. All are held in memory. */
  public List<List<@Nullable Object>> rows(Sql sql) {
    return step(
        sql, () -> Caches.run(connection, sql, scope -> () -> Rows.asObjects(connection, sql)));
  }

  /**
   * The rows as the server writes them, which tells apart values that Java's types would not. A
   * change without RETURNING gives one row, with the number of rows that it changed.
   */
  public List<List<@Nullable String>> rowsAsText(Sql sql) {
    return step(
        sql, () -> Caches.run(connection, sql, scope -> () -> Rows.asText(connection, sql)));
  }

  /** The one whole number that a query gives. Anything else is an error, never rounded. */
  public long number(String sql, @Nullable Object... binds) {
    List<List<@Nullable Object>> rows = rows(Sql.of(sql, binds));
    String wrong =
        "Expected one whole number from %s, but got %s. For other values use rows."
            .formatted(
                Text.brief(sql, 200),
                Text.brief(rows.subList(0, Math.min(rows.size(), 3)).toString(), 200));
    if (rows.size() == 1
        && rows.get(0).size() == 1
        && rows.get(0).get(0) instanceof Number number) {
      try {
        return new BigDecimal(number.toString()).longValueExact();
      } catch (NumberFormatException | ArithmeticException e) {
        throw new SetupException(wrong, e);
      }
    }
    throw new SetupException(wrong);
  }

  /** The plan that the statement would get with these binds. Nothing is executed. */
  public Plan explain(String sql, @Nullable Object... binds) {
    return explain(Sql.of(sql, binds));
  }

  /** The plan that the statement would get. Nothing is executed. */
  public Plan explain(Sql sql) {
    return recordedPlan(sql, () -> explainer.explain(sql));
  }

  /** Executes the statement once, and gives its plan with rows, buffers and times. */
  public Plan explainAnalyze(String sql, @Nullable Object... binds) {
    return explainAnalyze(Sql.of(sql, binds));
  }

  /**
   * Executes the statement once, and gives its plan with rows, buffers and times. A session's first
   * scan of an index also reads catalog pages; for exact buffers, call {@link #rows} first.
   */
  public Plan explainAnalyze(Sql sql) {
    requireRows(sql, "EXPLAIN ANALYZE");
    return recordedPlan(sql, () -> explainer.analyze(sql));
  }

  /**
   * Times one execution, planning included, from the client.
   *
   * @param shown the plan that the time is to stand for
   * @throws SetupException if the statement now gets a plan of another shape
   */
  public Duration time(Sql sql, Plan shown) {
    requireRows(sql, "A timing");
    return attempt(
        sql,
        () -> {
          Stopwatch.warmDriver(connection);
          return Caches.run(
              connection,
              sql,
              scope -> {
                requireShape(sql, shown, explainer.shape(scope, sql));
                return () -> Stopwatch.time(connection, sql);
              });
        });
  }

  /**
   * The instructions that the executor spends on the statement, counted by callgrind in single-user
   * mode on a copy of the database. Planning is left out, but for any SQL that it runs, and binds
   * become literals. Skips the running test without valgrind, and unless planfacts started the
   * server, on Linux.
   */
  public Instructions instructions(Sql sql) {
    requireRows(sql, "Counting instructions");
    return step(sql, () -> new Callgrind(connection).count(sql));
  }

  /**
   * Runs VACUUM, again if it passed pages over, and checks that every page ends all-visible.
   *
   * @throws SetupException if it could not, naming the session that held it back
   */
  public void vacuum(String table) {
    Journal.record(journal -> journal.statement("VACUUM " + table));
    step(
        Sql.of("VACUUM " + table),
        () -> {
          Vacuum.toAllVisible(connection, table);
          return table;
        });
  }

  /** The pages in the main file of a table or index, now. */
  public long pages(String relation) {
    return bytes(relation) / number("SELECT current_setting('block_size')::int");
  }

  /** The size of the main file of a table or index, or of all its partitions, now. */
  public long bytes(String relation) {
    return attempt(Sql.of("the size of " + relation), () -> Catalog.bytes(connection, relation));
  }

  /**
   * Runs any action, on this session or on others, and tells what it cost the server. Other
   * sessions of this database are waited for until they have ended or, from PostgreSQL 15, been
   * idle for ten seconds, since only then have they reported their counters.
   */
  public Work work(Action action) {
    Sql reading = Sql.of("the server's counters");
    requireRows(reading, "Measuring work");
    Statistics before = step(reading, () -> Statistics.read(connection));
    Faults.run("the action", action::run);
    return new Work(before, step(reading, () -> Statistics.read(connection)));
  }

  /** Gives the connection back as it came. */
  @Override
  public void close() {
    try (connection) {
      if (!connection.isClosed()) {
        connection.setNetworkTimeout(Runnable::run, ownersNetworkTimeout);
      }
    } catch (SQLException e) {
      throw Faults.of("Could not close the session", e);
    }
  }

  private void requireRows(Sql sql, String measurement) {
    if (standIn == null) {
      standIn = attempt(sql, () -> StandIn.isOne(connection));
    }
    if (standIn) {
      throw StandIn.refusal(Fact.name(sql.name(), measurement));
    }
  }

  private static Plan recordedPlan(Sql sql, Jdbc.Call<Plan> explaining) {
    Plan plan = step(sql, explaining);
    Journal.record(journal -> journal.plan(plan));
    return plan;
  }

  private static void requireShape(Sql sql, Plan shown, String shape) {
    if (!shape.equals(shown.shape())) {
      throw new SetupException(
          "The plan of %s changed while it was being timed. Keep its tables, statistics and settings still.\nShown:\n%s\nNow:\n%s"
              .formatted(label(sql), shown.shape(), shape));
    }
  }

  private static <T> T step(Sql sql, Jdbc.Call<T> call) {
    return Progress.during(label(sql), () -> attempt(sql, call));
  }

  private static <T> T attempt(Sql sql, Jdbc.Call<T> call) {
    try {
      return call.call();
    } catch (SQLException e) {
      throw Faults.of("Could not run " + label(sql), e);
    }
  }

  /** Without binds, and without a password that the SQL sets. */
  private static String label(Sql sql) {
    return Fact.name(sql.name(), Text.brief(Text.withoutPasswords(sql.text()), 120));
  }
}
