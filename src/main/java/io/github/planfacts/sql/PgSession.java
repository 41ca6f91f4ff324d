package io.github.planfacts.sql;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.PgDriver;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.sql.catalog.Catalog;
import io.github.planfacts.sql.counters.Statistics;
import io.github.planfacts.sql.instructions.Callgrind;
import io.github.planfacts.sql.session.Session;
import io.github.planfacts.sql.session.Vacuum;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One connection, on which statements are run, explained and timed. Threads that share it take
 * turns.
 *
 * <p>Whatever is explained, timed or read by {@link #rows} is rolled back, so none of its effects
 * stay, sequences aside. Any SQL error is a {@link SetupException}.
 */
public final class PgSession implements AutoCloseable {
  private final Session session;

  private PgSession(Session session) {
    this.session = session;
  }

  /** Takes a connection from any source of pgjdbc's, and leaves its auto-commit mode as it is. */
  public static PgSession open(DataSource source) {
    PgDriver.require();
    return new PgSession(Session.open(source, Configuration.read()));
  }

  /** A session on a connection that stays its owner's, so it must not be closed. */
  @Internal
  public static PgSession borrowing(Connection connection) throws SQLException {
    return new PgSession(Session.on(connection, Configuration.read()));
  }

  /** Runs SQL for its effect, which stays. Binds are as in {@link Sql#of}. */
  public void execute(String sql, @Nullable Object... binds) {
    CurrentTest.listener().onStatement(sql);
    session.execute(Sql.of(sql, binds));
  }

  /** The rows of a query, each value as {@code getObject} gives it. All are held in memory. */
  public List<List<@Nullable Object>> rows(Sql sql) {
    return session.rows(sql, CurrentTest.listener());
  }

  /**
   * The rows as the server writes them, which tells apart values that Java's types would not. A
   * change without RETURNING gives one row, with the number of rows that it changed.
   */
  @Internal
  public List<List<@Nullable String>> rowsAsText(Sql sql) {
    return session.rowsAsText(sql, CurrentTest.listener());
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
    return session.explain(sql, CurrentTest.listener());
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
    return session.analyze(sql, CurrentTest.listener());
  }

  /**
   * The instructions that the planner and the executor spend on the statement, counted by callgrind
   * in single-user mode on a copy of the database. Binds become literals. Skips the running test
   * without valgrind, and unless planfacts started the server, on Linux.
   *
   * <p>The session's settings carry over. A custom one such as {@code app.tenant} does so only if
   * the statement, a function, a view, a default or a policy spells out its name.
   */
  public Instructions instructions(Sql sql) {
    session.requireRows(sql, "Counting instructions");
    return session.lend(sql, connection -> new Callgrind(connection).count(sql));
  }

  /**
   * Runs VACUUM, again if it passed pages over, and checks that every page ends all-visible.
   *
   * @throws SetupException if it could not, naming the session that held it back
   */
  public void vacuum(String table) {
    Sql vacuum = Sql.of("VACUUM " + table);
    CurrentTest.listener().onStatement(vacuum.text());
    session.requireRows(vacuum, "VACUUM");
    session.lend(
        vacuum,
        connection -> {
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
    return session.lend(
        Sql.of("the size of " + relation),
        connection -> Subtransaction.run(connection, () -> Catalog.bytes(connection, relation)));
  }

  /**
   * Runs any action, on this session or on others, and tells what it cost the server. Other
   * sessions of this database are waited for until they have ended or, from PostgreSQL 15, been
   * idle for ten seconds, since only then have they reported their counters.
   */
  public Work work(Action action) {
    Sql reading = Sql.of("the server's counters");
    session.requireRows(reading, "Measuring work");
    Statistics before = session.lend(reading, Statistics::read);
    SetupErrors.run("the action", action::run);
    return new Work(before, session.lend(reading, Statistics::read));
  }

  /** Gives the connection back as it came. */
  @Override
  public void close() {
    session.close();
  }

  @Internal
  public Session session() {
    return session;
  }
}
