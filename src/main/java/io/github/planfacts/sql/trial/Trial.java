package io.github.planfacts.sql.trial;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Pause;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.TableContent;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.server.standin.StandIn;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.cache.Caches;
import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.sql.statement.Statements;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.postgresql.core.BaseConnection;

/**
 * One try of a statement under its conditions. It is always rolled back, and if it can change
 * anything it cannot commit, even when another thread sends a COMMIT on its connection.
 */
public final class Trial {
  private static final int ATTEMPTS = 5;

  // A commit has to run a held cursor to its end, and this one fails. It needs no right, and works
  // in a read-only transaction too.
  private static final String BLOCK_COMMIT =
      "DECLARE planfacts_trial CURSOR WITH HOLD FOR SELECT ('A trial of planfacts cannot be committed. ' || pg_catalog.random())::int";

  /** This fails once the trial has been ended from outside, and so stops what is sent with it. */
  public static final String STILL_OPEN = "MOVE 0 IN planfacts_trial; ";

  // While a change waits for a lock, so does everyone behind it.
  private static final String SHORT_WAIT =
      "SELECT set_config('lock_timeout', '5s', true) WHERE current_setting('lock_timeout') = '0'; ";
  // At a size a trial lets go of all its locks instead of waiting, and starts again. So it is never
  // part of a deadlock for long enough to be found.
  private static final String NO_WAIT = "; SET LOCAL lock_timeout = 1";
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final Connection wrapped;
  private final BaseConnection connection;
  private final Sql sql;
  private final EvidenceListener listener;
  private final boolean blocksCommit;
  private final Deque<Undo> undo = new ArrayDeque<>();
  private final Set<String> afterRollback = new HashSet<>();
  private final WriteBan ban;
  private final FakedTables faked;

  /** Why the execution does not count, which is thrown if none does. */
  private Optional<SetupException> spoiled = Optional.empty();

  /** Work to do in a trial. */
  @FunctionalInterface
  public interface Body<T> {
    T run(Trial trial) throws SQLException;
  }

  /** Reads the result of a statement that has been executed. */
  @FunctionalInterface
  public interface Reader<T> {
    T read(PreparedStatement executed) throws SQLException;
  }

  @FunctionalInterface
  interface Undo extends AutoCloseable {
    @Override
    void close() throws SQLException;
  }

  private Trial(Connection wrapped, Sql sql, EvidenceListener listener, boolean blocksCommit)
      throws SQLException {
    this.wrapped = wrapped;
    this.connection = wrapped.unwrap(BaseConnection.class);
    this.ban = new WriteBan(connection);
    this.faked = new FakedTables(connection, sql, ban);
    this.sql = sql;
    this.listener = listener;
    this.blocksCommit = blocksCommit;
  }

  /** A trial in which the statement is only planned. */
  public static <T> T ofPlan(Connection connection, Sql sql, Body<T> body) throws SQLException {
    boolean writes = sql.conditions().write();
    long start = System.nanoTime();
    while (true) {
      try {
        return new Trial(connection, sql, EvidenceListener.NONE, writes).tryOnce(body);
      } catch (SQLException e) {
        if (!sql.conditions().fakesSizes()
            || !"55P03".equals(e.getSQLState())
            || System.nanoTime() - start > PATIENCE.toNanos()) {
          throw e;
        }
        Pause.of(Duration.ofMillis(new Random().nextInt(5, 60)));
      }
    }
  }

  /**
   * A trial in which the statement is executed. If that was disturbed, it is tried again.
   *
   * @param prepare does what must not be measured, and gives the execution itself
   */
  public static <T> T ofExecution(
      Connection connection, Sql sql, EvidenceListener listener, Body<Jdbc.Call<T>> prepare)
      throws SQLException {
    requirePresentSize(sql);
    for (int attempt = 1; ; attempt++) {
      Trial trial = new Trial(connection, sql, listener, true);
      T result = trial.tryOnce(open -> open.measured(prepare.run(open)));
      if (trial.spoiled.isEmpty()) {
        return result;
      }
      if (attempt == ATTEMPTS) {
        throw trial.spoiled.get();
      }
    }
  }

  public static void requirePresentSize(Sql sql) {
    Optional<SizeSource> sizes = sql.conditions().sizes();
    if (sizes.isPresent()) {
      throw new SetupException(
          Fact.name(
              sql.name(),
              "A statement at %s cannot be executed: its tables have production's size and none of its rows. Use explain, Guard.of or an audit."
                  .formatted(sizes.get().label())));
    }
    if (!sql.conditions().growth().isEmpty()) {
      throw new SetupException(
          Fact.name(sql.name(), "A grown table has no rows to run on. Use explain."));
    }
  }

  private <T> T tryOnce(Body<T> body) throws SQLException {
    Statements.single(sql);
    undo.push(new Subtransaction(connection)::close);
    Undo all = this::undoAll;
    try (all) {
      if (blocksCommit) {
        Jdbc.execute(connection, BLOCK_COMMIT + (sql.conditions().fakesSizes() ? NO_WAIT : ""));
      }
      sql.conditions().apply(this);
      if (sql.conditions().fakesSizes()) {
        faked.begin(this);
      }
      return body.run(this);
    } catch (SQLException e) {
      ban.explain(e);
      throw e;
    }
  }

  /** Relations are put in their cache states right before the execution. Counters then prove it. */
  private <T> T measured(Jdbc.Call<T> execution) throws SQLException {
    if (sql.conditions().evictions().isEmpty()) {
      return execution.call();
    }
    EventTriggers.mute(this); // An eviction may create its extensions.
    Caches caches = new Caches(connection, sql, sql.conditions().evictions());
    Jdbc.Call<?> rehearsal = () -> run(sql, executed -> Jdbc.rowsOf(executed, row -> 0));
    Caches.Attempt<T> attempt =
        caches.attempt(execution, () -> Subtransaction.run(connection, rehearsal));
    attempt.proof().tell(listener, sql.name());
    spoiled =
        attempt
            .proof()
            .flaw()
            .map(
                flaw ->
                    caches.refusal(
                        "in the last of %s attempts, %s.\n%s"
                            .formatted(ATTEMPTS, flaw.what(), flaw.remedy())));
    return attempt.result();
  }

  /** Takes every step, whatever the earlier ones threw. */
  private void undoAll() throws SQLException {
    if (!undo.isEmpty()) {
      Undo rest = this::undoAll;
      try (rest) {
        undo.pop().close();
      }
    }
  }

  /** The driver's own connection, for the library's statements. A capture does not see them. */
  public BaseConnection connection() {
    return connection;
  }

  /** Executes the user's statement, or an EXPLAIN of it, and reads its result. */
  public <T> T run(Sql statement, Reader<T> reader) throws SQLException {
    return run(statement, () -> {}, reader);
  }

  /** The same, with a step that comes right before the statement is sent. */
  public <T> T run(Sql statement, Runnable atStart, Reader<T> reader) throws SQLException {
    boolean checked =
        blocksCommit
            && (Subtransaction.isIdle(connection)
                || !Tokens.of(statement.text()).isAny(0, "select", "table", "values", "show"));
    try (PreparedStatement prepared =
        Statements.prepare(
            wrapped, (checked ? STILL_OPEN : "") + statement.text(), statement.binds())) {
      atStart.run();
      prepared.execute();
      if (checked) {
        prepared.getMoreResults();
      }
      return reader.read(prepared);
    }
  }

  /** Proves from the plan that the conditions took effect, where only a plan can show that. */
  public Plan proved(Plan plan) {
    HiddenIndexes.prove(plan, sql.conditions().hidden());
    return plan;
  }

  /**
   * Gives a plan that was made at a size the words that say so.
   *
   * @param replan gives the statement's shape again
   */
  public Plan labelled(Plan plan, Jdbc.Call<String> replan) throws SQLException {
    return faked.labelled(plan, replan);
  }

  TableContent content() throws SQLException {
    return sql.content(StandIn.isOne(connection));
  }

  /** Adds a statement that undoes what a rollback does not. */
  public void afterRollback(String statement) {
    afterRollback.add(statement);
    undo.addLast(() -> connection.execSQLUpdate(statement));
  }

  public boolean runsAfterRollback(String statement) {
    return afterRollback.contains(statement);
  }

  /** Adds a step to take while the trial still has its locks. The last one added comes first. */
  void beforeRollback(Undo step) {
    undo.push(step);
  }

  /** Sends a change that a condition makes, without waiting long for a lock. */
  void change(String statement) throws SQLException {
    Jdbc.execute(connection, STILL_OPEN + SHORT_WAIT + statement);
  }

  /** The same for a change that would set off event triggers. */
  void changeSchema(String statement) throws SQLException {
    EventTriggers.mute(this);
    change(statement);
  }

  Sql sql() {
    return sql;
  }
}
