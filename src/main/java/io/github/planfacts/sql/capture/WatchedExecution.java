package io.github.planfacts.sql.capture;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.explain.AutoExplain;
import io.github.planfacts.sql.statement.StatementKind;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.PgStatement;
import org.postgresql.jdbc.PreferQueryMode;

/**
 * One execution on the application's own connection. auto_explain is on for just that execution,
 * and its messages are taken out before the application can see them.
 */
final class WatchedExecution {
  private static final String CANCELLED = "57014";
  private static final String NO_RIGHT =
      "The capture cannot see statements inside functions and triggers, nor counters: the role may not load auto_explain.";
  private static final String TOO_LARGE =
      "The capture cannot see statements inside functions and triggers, nor counters, for a batch that sends over 64 kB at once. Use a smaller batch to see them.";
  private static final String SEARCH_PATH =
      "SELECT array_to_string(ARRAY(SELECT quote_ident(name) FROM unnest(current_schemas(false)) AS name), ', ')";

  private final BaseConnection connection;
  private final Sql first;
  private final List<Sql> parts;
  private final List<StatementKind> kinds;
  private final boolean inTransaction;
  private final boolean handsOff;
  private final String searchPath;
  private final Optional<String> blindSpot;
  private final Optional<Armed> armed;

  /** The settings as they were before auto_explain was turned on, and where its plans go. */
  private record Armed(Map<String, String> settingsBefore, PlanInbox inbox) {}

  private record Identity(String searchPath, String role) {}

  private WatchedExecution(
      PgStatement statement,
      BaseConnection connection,
      CapturedBatch batch,
      Sql first,
      List<Sql> parts,
      AutoExplainSessions sessions)
      throws SQLException {
    this.connection = connection;
    this.first = first;
    this.parts = parts;
    this.kinds = parts.stream().map(StatementKind::of).toList();
    this.inTransaction = Subtransaction.isInTransaction(connection);
    this.handsOff = kinds.contains(StatementKind.TRANSACTION);
    this.searchPath = handsOff ? "" : Jdbc.text(connection, SEARCH_PATH);
    Optional<Map<String, String>> settings =
        handsOff ? Optional.empty() : sessions.settingsFor(connection);
    boolean sendsOnlyBinds =
        statement.getPrepareThreshold() != 0
            && !connection.getQueryExecutor().isReWriteBatchedInsertsEnabled()
            && connection.getPreferQueryMode() != PreferQueryMode.SIMPLE;
    if (settings.isEmpty() || batch.mayDeadlockOnPlans(parts.size(), sendsOnlyBinds)) {
      this.blindSpot = Optional.of(settings.isEmpty() ? NO_RIGHT : TOO_LARGE);
      this.armed = Optional.empty();
    } else {
      this.blindSpot = Optional.empty();
      PlanInbox inbox = new PlanInbox(statement);
      this.armed = Optional.of(new Armed(set(settings.get()).before(), inbox));
    }
  }

  /** This is empty where the statement is bound to fail, and should do so with its own error. */
  static Optional<WatchedExecution> start(
      Statement wrapped,
      CapturedBatch batch,
      Sql first,
      List<Sql> parts,
      AutoExplainSessions sessions)
      throws SQLException {
    if (wrapped.isClosed()) {
      return Optional.empty();
    }
    PgStatement statement = wrapped.unwrap(PgStatement.class);
    BaseConnection connection = statement.getConnection().unwrap(BaseConnection.class);
    return connection.getTransactionState() == TransactionState.FAILED
        ? Optional.empty()
        : Optional.of(new WatchedExecution(statement, connection, batch, first, parts, sessions));
  }

  void drain() {
    armed.ifPresent(on -> on.inbox().drain());
  }

  /** A statement that failed counts, and has no plan. */
  Captured.Execution end(@Nullable Throwable failure) throws SQLException {
    if (handsOff) {
      return unseen("it shares its call with a statement that controls the transaction");
    }
    List<PlanInbox.Message> messages = armed.isPresent() ? disarm(armed.get()) : List.of();
    if (failure instanceof SQLException refusal && CANCELLED.equals(refusal.getSQLState())) {
      return unseen("it was cancelled");
    }
    if (failure != null) {
      return new Captured.Execution(
          first.with("search_path", searchPath),
          List.of(),
          blindSpot,
          Optional.empty(),
          Optional.empty());
    }
    return Subtransaction.run(connection, () -> described(messages));
  }

  Captured.Execution unseen(String why) {
    return Captured.Execution.unseen(first, why);
  }

  private Captured.Execution described(List<PlanInbox.Message> messages) throws SQLException {
    Identity now =
        Records.one(connection, Identity.class, SEARCH_PATH + ", current_setting('role')");
    if (!now.searchPath().equals(searchPath)) {
      Jdbc.text(connection, "SELECT set_config('search_path', ?, true)", searchPath);
    }
    CapturedPlans plans = new CapturedPlans(connection);
    plans.addSent(messages, parts.size() == 1 ? Optional.of(first) : Optional.empty());
    // A cursor's plan is sent only once it is closed.
    boolean cursor =
        kinds.contains(StatementKind.QUERY)
            && messages.stream().allMatch(PlanInbox.Message::nested);
    Optional<String> gap =
        armed.isEmpty() || cursor ? plans.addExplained(parts, kinds) : Optional.empty();
    // With its search path, the statement reads the same tables whatever a later session's is.
    Sql statement = first;
    for (Map.Entry<String, String> setting : plans.sessionSettings().entrySet()) {
      statement = statement.with(setting.getKey(), setting.getValue());
    }
    return new Captured.Execution(
        statement.with("search_path", searchPath),
        plans.all(),
        blindSpot,
        gap,
        Optional.of(now.role()).filter(role -> !role.equals("none")));
  }

  /** In a transaction, a query's plan comes with the next statement. */
  private List<PlanInbox.Message> disarm(Armed on) throws SQLException {
    on.inbox().close();
    TransactionState state = connection.getTransactionState();
    if (!connection.isClosed()
        && (inTransaction ? state == TransactionState.OPEN : state != TransactionState.FAILED)) {
      on.inbox().add(set(on.settingsBefore()).messages());
    }
    return on.inbox().messages();
  }

  /**
   * In a transaction the settings are local, so that a failure takes them back with all else. The
   * application may have taken a lesser role, which may not change them.
   */
  private AutoExplain.Replaced set(Map<String, String> settings) throws SQLException {
    return AutoExplain.isSuperuser(connection)
        ? AutoExplain.set(connection, settings, inTransaction)
        : AutoExplain.setAsLoginRole(connection, settings, inTransaction);
  }
}
