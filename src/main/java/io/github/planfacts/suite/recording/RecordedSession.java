package io.github.planfacts.suite.recording;

import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.sql.interceptor.Batch;
import io.github.planfacts.sql.interceptor.DriverCall;
import io.github.planfacts.sql.statement.RecordedBind;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** The server's session behind a recorded connection. It follows the session's transactions. */
final class RecordedSession {
  /** After these errors the statement has been planned, and may have done all its work. */
  private static final Pattern RAN_AND_FAILED = Pattern.compile("(2[13]|40|P0)...|57014|55P03");

  private final BaseConnection physical;
  private final RecordedDatabase database;
  private final SuiteRecorder recorder;
  private final SessionState state;
  private final boolean isLoan;
  private final AtomicBoolean isOpen = new AtomicBoolean(true);
  private volatile Object unit = new Object();

  /**
   * @param isLoan whether closing it only gives it back to a pool
   */
  RecordedSession(
      BaseConnection physical, RecordedDatabase database, SuiteRecorder recorder, boolean isLoan) {
    this.physical = physical;
    this.database = database;
    this.recorder = recorder;
    this.state = recorder.stateOf(physical);
    this.isLoan = isLoan;
    if (!isLoan) {
      recorder.opened(database.login());
    }
  }

  /** A statement with the binds of one execution. */
  record Sent(String text, boolean isPrepared, Collection<RecordedBind> binds) {}

  /** It keeps every execution, since a late one may have a value that changes the plan. */
  Batch newBatch() {
    List<Sent> statements = new ArrayList<>();
    return new Batch() {
      @Override
      public void addPlain(String text) {
        statements.add(new Sent(text, false, List.of()));
      }

      @Override
      public void addPrepared(String text, Collection<RecordedBind> binds) {
        statements.add(new Sent(text, true, List.copyOf(binds)));
      }

      @Override
      public @Nullable Object send(Optional<Statement> statement, DriverCall call)
          throws Throwable {
        return execute(statements, call);
      }
    };
  }

  /** Runs the statements as the application asked, and notes them. */
  private @Nullable Object execute(List<Sent> statements, DriverCall execution) throws Throwable {
    if (isIdle()) {
      // A transaction whose end was not seen was rolled back by its pool.
      state.rollback();
      // An open transaction may hold locks that the judge would wait for.
      statements.forEach(next -> recorder.beforeExecution(next.text()));
    }
    Object result;
    try {
      result = execution.run();
    } catch (SQLException e) {
      if (RAN_AND_FAILED.matcher(String.valueOf(e.getSQLState())).matches()) {
        note(statements, false);
      }
      state.setFailed(physical.getTransactionState() == TransactionState.FAILED);
      throw e;
    }
    note(statements, true);
    if (isIdle()) {
      state.commit();
      // Below a pool, nothing shows when the connection passes to another call.
      unit = isLoan ? unit : new Object();
    }
    return result;
  }

  /** A stream's frames on the stack would be taken for a loop of the application. */
  private void note(List<Sent> statements, boolean succeeded) {
    for (Sent sent : statements) {
      recorder.executed(
          new SuiteRecorder.Execution(database, physical, state, unit, sent, succeeded));
    }
  }

  /** Follows a method of {@link Connection} that has returned. */
  void called(String method, @Nullable Object argument, @Nullable Object result) {
    switch (method) {
      case "setSavepoint" -> state.savepoint(Objects.requireNonNull(result));
      case "setSchema" -> {
        state.setSchema((String) argument);
        if (isIdle()) {
          state.commit();
        }
      }
      case "commit", "rollback", "setAutoCommit" -> {
        if (argument instanceof Savepoint) {
          state.rollbackTo(argument);
        } else if (isIdle()) {
          if (method.equals("rollback")) {
            state.rollback();
          } else {
            state.commit();
          }
          unit = new Object();
        }
      }
      default -> {}
    }
  }

  /** A container may stop with its last connection, and an open transaction may hold locks. */
  @Nullable Object close(DriverCall closing) throws Throwable {
    boolean isLast = isOpen.getAndSet(false) && !isLoan && recorder.closes(database.login());
    boolean wasIdle = isIdle();
    if (isLast && wasIdle) {
      recorder.lastConnectionCloses();
    }
    Object result = closing.run();
    unit = new Object();
    if (isLast && !wasIdle) {
      recorder.lastConnectionCloses();
    }
    return result;
  }

  private boolean isIdle() {
    return Subtransaction.isIdle(physical);
  }
}
