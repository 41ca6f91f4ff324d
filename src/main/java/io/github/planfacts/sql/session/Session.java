package io.github.planfacts.sql.session;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.TableContent;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.standin.StandIn;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.explain.Explainer;
import io.github.planfacts.sql.explain.GenericPlanChoice;
import io.github.planfacts.sql.sizes.RealData;
import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.sql.sizes.Sizing;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.sql.trial.HiddenIndexes;
import io.github.planfacts.sql.trial.Trial;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.core.BaseConnection;

/**
 * The work behind a {@code PgSession}. Threads that share its connection take turns, so that none
 * finds itself inside another's trial. Any SQL error becomes a {@link SetupException}.
 */
public final class Session implements AutoCloseable {
  private final Connection connection;
  private final BaseConnection physical;
  private final int ownersNetworkTimeout;
  private final Explainer explainer;
  private final CopyOnOwnServer copy;
  private volatile @Nullable Boolean standIn;

  private Session(Connection connection, Configuration configuration) throws SQLException {
    if (!connection.isWrapperFor(PGConnection.class)) {
      connection.close();
      throw new SetupException("The DataSource must give connections of PostgreSQL's JDBC driver.");
    }
    this.connection = connection;
    this.physical = connection.unwrap(BaseConnection.class);
    this.explainer = new Explainer(physical);
    this.copy = new CopyOnOwnServer(physical, configuration);
    this.ownersNetworkTimeout = connection.getNetworkTimeout();
    if (ownersNetworkTimeout == 0) {
      connection.setNetworkTimeout(Runnable::run, (int) configuration.networkTimeout().toMillis());
    }
  }

  public static Session open(DataSource source, Configuration configuration) {
    try {
      return new Session(source.getConnection(), configuration);
    } catch (SQLException e) {
      throw SetupErrors.of("Could not open a session", e);
    }
  }

  /** A session that owns the connection from now on. */
  public static Session on(Connection connection, Configuration configuration) throws SQLException {
    return new Session(connection, configuration);
  }

  public void execute(Sql sql) {
    step(
        sql,
        () -> {
          try (PreparedStatement statement =
              Statements.prepare(connection, sql.text(), sql.binds())) {
            return statement.execute();
          }
        });
  }

  public List<List<@Nullable Object>> rows(Sql sql, EvidenceListener listener) {
    return read(sql, listener, Rows::asObjects);
  }

  public List<List<@Nullable String>> rowsAsText(Sql sql, EvidenceListener listener) {
    return read(sql, listener, Rows::asText);
  }

  private <T> T read(Sql sql, EvidenceListener listener, Trial.Reader<T> reader) {
    return step(
        sql,
        () -> Trial.ofExecution(connection, sql, listener, trial -> () -> trial.run(sql, reader)));
  }

  public Plan explain(Sql sql, EvidenceListener listener) {
    Plan plan = planning(sql, (db, placed) -> db.explainer.explain(placed, listener.keepsPlans()));
    sql.conditions().sizes().ifPresent(sizes -> tellOnce(sizes, PlanOrigin.notesOf(plan)));
    PlanOrigin.notesOf(plan).forEach(listener::onNote);
    return told(listener, plan);
  }

  public Plan analyze(Sql sql, EvidenceListener listener) {
    requireRows(sql, "EXPLAIN ANALYZE");
    return told(listener, step(sql, () -> explainer.analyze(sql, listener)));
  }

  /** Whether the server would ever switch the statement to this generic plan. */
  public boolean mayChoose(Sql sql, Plan generic) {
    return planning(
        sql,
        (db, placed) ->
            Trial.ofPlan(
                db.physical,
                placed,
                trial -> GenericPlanChoice.isPossible(trial, placed, generic)));
  }

  public boolean mayHideIndexes(Sql sql) {
    return sql.conditions().fakesSizes()
        || step(sql, () -> Trial.ofPlan(physical, sql, HiddenIndexes::arePossible));
  }

  @Override
  public void close() {
    try (connection;
        copy) {
      if (!connection.isClosed()) {
        connection.setNetworkTimeout(Runnable::run, ownersNetworkTimeout);
      }
    } catch (SQLException e) {
      throw SetupErrors.of("Could not close the session", e);
    }
  }

  /** Work on the driver's own connection. */
  @FunctionalInterface
  public interface Turn<T> {
    T take(BaseConnection connection) throws SQLException;
  }

  /** Lends the connection for many trials of one statement, while other threads wait. */
  public <T> T lend(Sql sql, Turn<T> turn) {
    return step(sql, () -> turn.take(physical));
  }

  /** The same without a line of progress, for a step that is timed. */
  <T> T lendQuietly(Sql sql, Turn<T> turn) {
    return inTurn(sql, () -> turn.take(physical));
  }

  /** Work with a statement in the session where it can be planned. */
  @FunctionalInterface
  public interface Planning<T> {
    T run(Session session, Sql placed) throws SQLException;
  }

  /** That is this session, unless the statement is at a size that this database cannot be given. */
  public <T> T planning(Sql sql, Planning<T> work) {
    Optional<SizeSource> sizes = sql.conditions().sizes();
    return step(
        sql,
        () -> {
          Optional<String> obstacle =
              sizes.isPresent() ? copy.obstacle(sizes.get()) : Optional.empty();
          if (obstacle.isEmpty()) {
            try {
              return work.run(this, sql);
            } catch (RealData.Found found) {
              // A table that was never analyzed shows its size only once a trial comes to it.
              obstacle = Optional.of(String.valueOf(found.getMessage()));
            }
          }
          CopyOnOwnServer.Place place = copy.placeFor(sql, sizes.orElseThrow(), obstacle.get());
          return work.run(place.session(), place.sql());
        });
  }

  /** A note on sizes goes with every plan, and is worth one line of the console. */
  public static void tellOnce(SizeSource sizes, List<String> notes) {
    notes.stream().filter(Sizing::isForTheConsole).filter(sizes.told()::add).forEach(Progress::say);
  }

  /** Refuses what would count or measure rows that the tables lack. */
  public void requireRows(Sql sql, String measurement) {
    Trial.requirePresentSize(sql);
    contentFor(sql).requireRows(Fact.name(sql.name(), measurement));
  }

  public TableContent contentFor(Sql sql) {
    Boolean known = standIn;
    if (known == null) {
      known = inTurn(sql, () -> Subtransaction.run(physical, () -> StandIn.isOne(physical)));
      standIn = known;
    }
    return sql.content(known);
  }

  private static Plan told(EvidenceListener listener, Plan plan) {
    listener.onPlan(plan);
    return plan;
  }

  private <T> T step(Sql sql, Jdbc.Call<T> call) {
    return Progress.during(() -> label(sql), () -> inTurn(sql, call));
  }

  private <T> T inTurn(Sql sql, Jdbc.Call<T> call) {
    synchronized (physical) {
      try {
        // A pool may have given the connection to someone else since this session was closed.
        if (connection.isClosed()) {
          throw new SQLException("This connection has been closed.", "08003");
        }
        return call.call();
      } catch (SQLException e) {
        throw SetupErrors.of("Could not run " + label(sql), e);
      }
    }
  }

  /** It has no binds, and no password that the SQL sets. */
  static String label(Sql sql) {
    return Fact.name(sql.name(), Text.brief(Passwords.masked(sql.text()), 120));
  }
}
