package io.github.planfacts.sql.explain;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.statement.Statements;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/** Has the server send each execution's plan to the client, as a message. */
public final class AutoExplain {
  /**
   * INFO reaches the client whatever its client_min_messages, and stays out of the server's log.
   */
  private static final Map<String, String> SETTINGS =
      Map.of(
          "log_level", "info",
          "log_format", "json",
          "log_analyze", "on",
          "log_buffers", "on",
          "log_verbose", "on",
          "log_settings", "on",
          "sample_rate", "1",
          "log_min_duration", "0");

  private static final String SET =
      "SELECT name, current_setting(name), set_config(name, value, ?) FROM unnest(?::text[], ?::text[]) AS wanted(name, value)";

  private AutoExplain() {}

  /** This is false if the role may not load it, or the server lacks it. */
  public static boolean load(BaseConnection connection) throws SQLException {
    return isSuperuser(connection)
        && Subtransaction.attempt(connection, () -> Jdbc.texts(connection, "LOAD 'auto_explain'"))
            .isPresent();
  }

  /** Only a superuser may load it or change its settings. SET ROLE changes the answer. */
  public static boolean isSuperuser(BaseConnection connection) {
    return "on".equals(connection.getParameterStatus("is_superuser"));
  }

  /** The settings that turn it on, with more of its own, all by their full names. */
  public static Map<String, String> settings(Map<String, String> more) {
    Map<String, String> all = new HashMap<>();
    SETTINGS.forEach((name, value) -> all.put("auto_explain." + name, value));
    more.forEach((name, value) -> all.put("auto_explain." + name, value));
    return all;
  }

  /**
   * The same as statements for this transaction or session. Unlike a query, they read no catalog,
   * and so do not warm a new session's caches.
   */
  public static List<String> statements(Map<String, String> more, boolean local) {
    return settings(more).entrySet().stream()
        .map(
            setting ->
                "SET %s%s = %s"
                    .formatted(
                        local ? "LOCAL " : "",
                        setting.getKey(),
                        Quoting.literal(setting.getValue())))
        .toList();
  }

  /**
   * The plan of a statement that has just run, out of its messages. It is empty unless the
   * statement ran as exactly one plan.
   */
  public static Optional<String> ownPlan(List<SQLWarning> messages) {
    List<String> plans = messages.stream().flatMap(message -> json(message).stream()).toList();
    if (plans.size() < 2) {
      return plans.stream().findFirst();
    }
    // A function that runs while the statement is planned sends its own plan, earlier.
    List<String> texts = plans.stream().map(json -> Plan.fromJson(json).queryText()).toList();
    int last = plans.size() - 1;
    return texts.indexOf(texts.get(last)) == last ? Optional.of(plans.get(last)) : Optional.empty();
  }

  /** What the settings were, and the messages that arrived meanwhile. */
  public record Replaced(Map<String, String> before, List<SQLWarning> messages) {}

  public static Replaced set(Connection connection, Map<String, String> settings, boolean local)
      throws SQLException {
    List<@Nullable Object> binds =
        List.of(
            local,
            settings.keySet().toArray(String[]::new),
            settings.values().toArray(String[]::new));
    try (PreparedStatement statement = Statements.prepare(connection, SET, binds)) {
      Map<String, String> before =
          Jdbc.list(statement, row -> Map.entry(row.getString(1), row.getString(2))).stream()
              .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
      return new Replaced(before, chain(statement.getWarnings()));
    }
  }

  /** The same for a superuser's session that has taken another role, which it keeps. */
  public static Replaced setAsLoginRole(
      BaseConnection connection, Map<String, String> settings, boolean local) throws SQLException {
    // This also begins the transaction that is due, and brings the plan of the last query in it.
    String role;
    List<SQLWarning> messages;
    try (Statement show = connection.createStatement()) {
      show.execute("SHOW role");
      role = Jdbc.rowsOf(show, row -> row.getString(1)).get(0);
      messages = chain(show.getWarnings());
    }
    try (Subtransaction scope = new Subtransaction(connection)) {
      Jdbc.execute(connection, "SET LOCAL ROLE NONE");
      Map<String, String> before = set(connection, settings, local).before();
      Jdbc.text(connection, "SELECT set_config('role', ?, true)", role);
      scope.keep();
      return new Replaced(before, messages);
    }
  }

  public static List<SQLWarning> chain(@Nullable SQLWarning first) {
    return Stream.iterate(first, Objects::nonNull, SQLWarning::getNextWarning).toList();
  }

  /** The JSON in a message, if that is a plan. */
  public static Optional<String> json(SQLWarning message) {
    return Optional.ofNullable(message.getMessage())
        .filter(text -> text.startsWith("duration: ") && text.contains("plan:\n{"))
        .map(text -> text.substring(text.indexOf('{')));
  }
}
