package io.github.planfacts.server.script;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.text.Quoting;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Collects a script's ALTER DATABASE ... SET and RESET statements, and applies them when a session
 * ends. They affect only later sessions, and until then it may be unclear which of the databases
 * that they name is the script's own.
 */
final class DatabaseSettings {
  private static final Pattern CHANGES =
      Pattern.compile("ALTER DATABASE \\S+ (RESET|SET(?! TABLESPACE )) .+");
  // Any other setting could keep tests from connecting, writing or finishing.
  private static final String IS_HARMLESS =
      """
      SELECT coalesce((SELECT context = 'user' FROM pg_settings WHERE lower(name) = wanted), wanted ~ '[.]')
        AND wanted !~ '_timeout$|tablespaces?$|_libraries$|^default_transaction_read_only$'
      FROM (SELECT ?::text) AS setting(wanted)
      """;

  private final String ourDatabase;
  private final LoadNotices notices;
  private final Map<String, Map<String, ScriptStatement>> byDatabase = new HashMap<>();
  private final Map<String, ScriptStatement> applied = new HashMap<>();

  DatabaseSettings(String ourDatabase, LoadNotices notices) {
    this.ourDatabase = ourDatabase;
    this.notices = notices;
  }

  /** Records the statement and returns true if it sets or resets a database setting. */
  boolean collect(ScriptStatement statement) {
    if (!statement.is(CHANGES)) {
      return false;
    }
    List<String> tokens = statement.tokens();
    Map<String, ScriptStatement> settings =
        byDatabase.computeIfAbsent(
            ScriptStatement.unquoted(tokens.get(2)), name -> new LinkedHashMap<>());
    String name = ScriptStatement.unquoted(tokens.get(4)).toLowerCase(Locale.ROOT);
    if (tokens.size() > 6 && tokens.get(5).equals(".")) {
      name += "." + ScriptStatement.unquoted(tokens.get(6));
    }
    if (tokens.get(3).equalsIgnoreCase("SET")) {
      settings.put(name.equals("time") ? "timezone" : name, statement);
    } else if (name.equals("all")) {
      settings.clear();
    } else {
      settings.remove(name);
    }
    return true;
  }

  /** Replaces the settings applied earlier with those that the script gave its own database. */
  void apply(ScriptDatabase database, ScriptSession session) throws SQLException {
    Map<String, ScriptStatement> wanted = new LinkedHashMap<>();
    database.ownAmong(byDatabase.keySet()).map(byDatabase::get).ifPresent(wanted::putAll);
    wanted.putAll(byDatabase.getOrDefault(ourDatabase, Map.of()));
    String alter = "ALTER DATABASE " + Quoting.identifier(ourDatabase) + " ";
    for (String name : applied.keySet()) {
      session.execute(alter + "RESET " + Quoting.identifier(name));
    }
    applied.clear();
    for (Map.Entry<String, ScriptStatement> setting : wanted.entrySet()) {
      ScriptStatement statement = setting.getValue();
      try {
        if (Jdbc.text(session.connection(), IS_HARMLESS, setting.getKey()).equals("t")
            && session.attempt(alter + clause(statement), e -> "42501".equals(e.getSQLState()))) {
          applied.put(setting.getKey(), statement);
        }
      } catch (SQLException e) {
        throw ServerErrors.of(statement, statement.place(), e);
      }
    }
  }

  /**
   * Sets the time zone and date style on the session, because the driver sends its own values,
   * which override the database's.
   */
  void overrideDriver(ScriptSession session) throws SQLException {
    for (String name : List.of("timezone", "datestyle")) {
      ScriptStatement statement = applied.get(name);
      if (statement != null) {
        session.setKeepingIsoDates(clause(statement));
      }
    }
  }

  void reportUnapplied() {
    byDatabase.values().stream()
        .flatMap(settings -> settings.entrySet().stream())
        .filter(setting -> !applied.containsValue(setting.getValue()))
        .forEach(
            setting ->
                notices.passedOver(
                    "the database setting " + setting.getKey(), setting.getValue().place()));
  }

  /** Returns the statement's text from the word SET onward. */
  private static String clause(ScriptStatement statement) {
    int end = 0;
    for (String token : statement.tokens().subList(0, 3)) {
      end = statement.text().indexOf(token, end) + token.length();
    }
    return statement.text().substring(end);
  }
}
