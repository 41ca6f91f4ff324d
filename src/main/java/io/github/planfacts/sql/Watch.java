package io.github.planfacts.sql;

import io.github.planfacts.internal.Jdbc;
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
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.NativeQuery;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.PgStatement;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/**
 * Watches one execution on the application's own connection. auto_explain is on for just that
 * execution, and its messages are taken out before the application can see them.
 */
final class Watch {
  private static final Map<Connection, Boolean> LOADED =
      Collections.synchronizedMap(new WeakHashMap<>());
  private static final Map<String, String> SETTINGS =
      AutoExplain.settings(Map.of("log_nested_statements", "on", "log_timing", "off"));
  private static final Pattern EXPLAINABLE =
      Pattern.compile(
          "(?i)[\\s(]*(SELECT|INSERT|UPDATE|DELETE|MERGE|WITH|VALUES|TABLE|EXECUTE)\\b");
  private static final String RAN_GENERIC =
      "SELECT count(*) FROM pg_prepared_statements WHERE starts_with(statement, ?) AND generic_plans > 0";

  private final PgStatement statement;
  private final BaseConnection connection;
  private final List<Sql> statements;
  private final boolean inTransaction;
  private final Optional<Map<String, String>> settingsBefore;

  private Watch(PgStatement statement, BaseConnection connection, List<Sql> statements)
      throws SQLException {
    this.statement = statement;
    this.connection = connection;
    this.statements = statements;
    this.inTransaction = Scope.isInTransaction(connection);
    if (!LOADED.containsKey(connection)) {
      LOADED.put(connection, AutoExplain.load(connection));
    }
    // In a transaction they are local, so that a failure takes them back with all else.
    this.settingsBefore =
        LOADED.getOrDefault(connection, false)
                && "on".equals(connection.getParameterStatus("is_superuser"))
            ? Optional.of(AutoExplain.set(connection, SETTINGS, inTransaction).before())
            : Optional.empty();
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
  Capture.Execution end(boolean succeeded) throws SQLException {
    List<SQLWarning> messages =
        settingsBefore.isPresent() ? disarm(settingsBefore.get()) : List.of();
    List<Plan> plans = new ArrayList<>();
    if (succeeded) {
      plans.addAll(sentPlans(messages));
      // A cursor's plan is sent only once it is closed.
      if (messages.stream().allMatch(Watch::isNested)) {
        plans.addAll(explainedPlans());
      }
    }
    return new Capture.Execution(withSettingsOf(plans), plans, settingsBefore.isPresent());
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
      messages.addAll(
          AutoExplain.chain(AutoExplain.set(connection, before, inTransaction).messages()));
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
      Sql sql = alone && !isNested(messages.get(i)) ? statements.get(0) : Sql.of(queryText(plan));
      context.describe(plan, sql, Explainer.rendered(plan), json.get(i));
    }
    return plans;
  }

  private static String queryText(Plan plan) {
    return String.valueOf(plan.properties().get("Query Text"));
  }

  /** Each in a savepoint, and generic if the driver's prepared statement has run that way. */
  private List<Plan> explainedPlans() throws SQLException {
    List<Plan> plans = new ArrayList<>();
    for (Sql sql : statements) {
      for (Sql part : parts(sql)) {
        if (EXPLAINABLE.matcher(Statements.uncommented(part.text())).lookingAt()) {
          boolean generic =
              !part.binds().isEmpty()
                  && !Jdbc.text(connection, RAN_GENERIC, Statements.single(part)).equals("0");
          plans.add(new Explainer(connection).explain(generic ? part.withGenericPlan() : part));
        }
      }
    }
    return plans;
  }

  /** A text may hold several statements, each with its share of the binds. */
  private static List<Sql> parts(Sql sql) throws SQLException {
    List<NativeQuery> queries = Statements.split(sql.text());
    if (queries.size() == 1) {
      return List.of(sql);
    }
    List<Sql> parts = new ArrayList<>();
    int used = 0;
    for (NativeQuery query : queries) {
      StringBuilder text = new StringBuilder(query.nativeSql);
      for (int i = query.bindPositions.length; i > 0; i--) {
        int start = query.bindPositions[i - 1];
        text.replace(start, start + NativeQuery.bindName(i).length(), "?");
      }
      parts.add(
          Sql.of(
              text.toString(),
              sql.binds().subList(used, used + query.bindPositions.length).toArray()));
      used += query.bindPositions.length;
    }
    return parts;
  }

  /** The outermost plan comes last, and has the session's settings rather than a function's. */
  private Sql withSettingsOf(List<Plan> plans) {
    Sql sql = statements.get(0);
    if (!plans.isEmpty()
        && plans.get(plans.size() - 1).properties().get("Settings") instanceof Map<?, ?> settings) {
      for (Map.Entry<?, ?> setting : settings.entrySet()) {
        sql = sql.with(setting.getKey().toString(), setting.getValue().toString());
      }
    }
    return sql;
  }
}
