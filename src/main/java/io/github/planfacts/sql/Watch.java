package io.github.planfacts.sql;

import io.github.planfacts.internal.standin.StandIn;
import io.github.planfacts.plan.Plan;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.PgStatement;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/**
 * Watches one execution on the application's own connection. auto_explain is on for just that
 * execution, and its messages are taken out before the application can see them.
 */
final class Watch {
  private static final Map<Connection, Optional<Map<String, String>>> LOADED =
      Collections.synchronizedMap(new WeakHashMap<>());
  private static final Map<String, String> SETTINGS =
      AutoExplain.settings(Map.of("log_nested_statements", "on", "log_timing", "off"));
  // Counters of a database without rows would pass any budget.
  private static final Map<String, String> WITHOUT_COUNTERS =
      AutoExplain.settings(
          Map.of("log_nested_statements", "on", "log_analyze", "off", "log_buffers", "off"));

  private static final String CANCELLED = "57014";

  private final PgStatement statement;
  private final BaseConnection connection;
  private final Sql first;
  private final List<Sql> parts;
  private final boolean inTransaction;
  private final boolean handsOff;
  private final Optional<Map<String, String>> settingsBefore;

  private Watch(PgStatement statement, BaseConnection connection, List<Sql> texts)
      throws SQLException {
    this.statement = statement;
    this.connection = connection;
    this.first = texts.get(0);
    this.parts = texts.stream().flatMap(text -> SqlText.split(text).stream()).toList();
    this.inTransaction = Scope.isInTransaction(connection);
    this.handsOff =
        parts.stream().map(StatementKind::of).anyMatch(StatementKind.TRANSACTION::equals);
    Optional<Map<String, String>> settings = handsOff ? Optional.empty() : autoExplainSettings();
    this.settingsBefore =
        settings.isPresent() ? Optional.of(set(settings.get()).before()) : Optional.empty();
  }

  /** Empty where it cannot be loaded. */
  private Optional<Map<String, String>> autoExplainSettings() throws SQLException {
    if (!LOADED.containsKey(connection)) {
      LOADED.put(
          connection,
          AutoExplain.load(connection)
              ? Optional.of(StandIn.isOne(connection) ? WITHOUT_COUNTERS : SETTINGS)
              : Optional.empty());
    }
    return LOADED.getOrDefault(connection, Optional.empty());
  }

  /**
   * In a transaction they are local, so that a failure takes them back with all else. The
   * application may have taken a lesser role, which may not change them.
   */
  private AutoExplain.Replaced set(Map<String, String> settings) throws SQLException {
    if ("on".equals(connection.getParameterStatus("is_superuser"))) {
      return AutoExplain.set(connection, settings, inTransaction);
    }
    return AutoExplain.setAsLoginRole(connection, settings, inTransaction);
  }

  /** Empty where the statement is bound to fail, and should do so with its own error. */
  static Optional<Watch> start(Statement wrapped, List<Sql> statements) throws SQLException {
    if (wrapped.isClosed()) {
      return Optional.empty();
    }
    PgStatement statement = wrapped.unwrap(PgStatement.class);
    BaseConnection connection = statement.getConnection().unwrap(BaseConnection.class);
    return connection.getTransactionState() == TransactionState.FAILED
        ? Optional.empty()
        : Optional.of(new Watch(statement, connection, statements));
  }

  /** A statement that failed counts, and has no plan. */
  Capture.Execution end(@Nullable Throwable failure) throws SQLException {
    if (handsOff) {
      return unseen("it shares its call with a statement that controls the transaction");
    }
    List<SQLWarning> messages =
        settingsBefore.isPresent() ? disarm(settingsBefore.get()) : List.of();
    if (failure instanceof SQLException refusal && CANCELLED.equals(refusal.getSQLState())) {
      return unseen("it was cancelled");
    }
    List<Plan> plans = new ArrayList<>();
    Optional<String> gap = Optional.empty();
    if (failure == null) {
      plans.addAll(sentPlans(messages));
      // A cursor's plan is sent only once it is closed.
      boolean cursor =
          parts.stream().map(StatementKind::of).anyMatch(StatementKind.QUERY::equals)
              && messages.stream().allMatch(Watch::isNested);
      if (settingsBefore.isEmpty() || cursor) {
        Afterwards explained = Afterwards.explain(connection, parts);
        plans.addAll(explained.plans());
        gap = explained.gap();
      }
    }
    return new Capture.Execution(withSettingsOf(plans), plans, settingsBefore.isPresent(), gap);
  }

  private Capture.Execution unseen(String why) {
    return new Capture.Execution(first, List.of(), true, Optional.of(why));
  }

  /**
   * Gives the messages that are plans. In a transaction, a query's comes with the next statement.
   */
  private List<SQLWarning> disarm(Map<String, String> before) throws SQLException {
    List<SQLWarning> own =
        statement.isClosed() ? List.of() : AutoExplain.chain(statement.getWarnings());
    List<SQLWarning> messages = new ArrayList<>(own);
    if (own.stream().anyMatch(message -> AutoExplain.json(message).isPresent())) {
      statement.clearWarnings();
      own.stream()
          .filter(message -> AutoExplain.json(message).isEmpty())
          .forEach(message -> statement.addWarning(unchained(message)));
    }
    TransactionState state = connection.getTransactionState();
    if (!connection.isClosed()
        && (inTransaction ? state == TransactionState.OPEN : state != TransactionState.FAILED)) {
      messages.addAll(set(before).messages());
    }
    return messages.stream().filter(message -> AutoExplain.json(message).isPresent()).toList();
  }

  private static SQLWarning unchained(SQLWarning message) {
    return details(message)
        .<SQLWarning>map(PSQLWarning::new)
        .orElseGet(() -> new SQLWarning(message.getMessage(), message.getSQLState()));
  }

  private static Optional<ServerErrorMessage> details(SQLWarning message) {
    return message instanceof PSQLWarning sent
        ? Optional.ofNullable(sent.getServerErrorMessage())
        : Optional.empty();
  }

  private static boolean isNested(SQLWarning message) {
    return details(message)
        .map(ServerErrorMessage::getWhere)
        .filter(where -> !where.matches("(?s)(unnamed )?portal .*"))
        .isPresent();
  }

  private List<Plan> sentPlans(List<SQLWarning> messages) throws SQLException {
    if (messages.isEmpty()) {
      return List.of();
    }
    List<String> json =
        messages.stream().map(message -> AutoExplain.json(message).orElseThrow()).toList();
    List<Plan> plans = json.stream().map(Plan::fromJson).toList();
    String texts =
        plans.stream().map(Watch::queryText).distinct().collect(Collectors.joining("\n"));
    PlanContext context = PlanContext.of(connection, plans, texts);
    boolean alone = messages.stream().filter(message -> !isNested(message)).count() == 1;
    for (int i = 0; i < plans.size(); i++) {
      Plan plan = plans.get(i);
      Sql sql =
          alone && parts.size() == 1 && !isNested(messages.get(i))
              ? first
              : Sql.of(queryText(plan));
      context.describe(plan, sql, Explainer.rendered(plan), json.get(i));
    }
    return plans;
  }

  private static String queryText(Plan plan) {
    return String.valueOf(plan.properties().get("Query Text"));
  }

  /** The outermost plan comes last, and has the session's settings rather than a function's. */
  private Sql withSettingsOf(List<Plan> plans) {
    Sql sql = first;
    if (!plans.isEmpty()
        && plans.get(plans.size() - 1).properties().get("Settings") instanceof Map<?, ?> settings) {
      for (Map.Entry<?, ?> setting : settings.entrySet()) {
        sql = sql.with(setting.getKey().toString(), setting.getValue().toString());
      }
    }
    return sql;
  }
}
