package io.github.planfacts.internal.script;

import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Text;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What ALTER DATABASE sets. It counts from the next session on, and only then is it known whose it
 * is, so it is kept until a session ends.
 */
final class DatabaseSettings {
  private static final Pattern CHANGES =
      Pattern.compile("ALTER DATABASE \\S+ (RESET|SET(?! TABLESPACE )) .+");
  // The others would keep tests from connecting, from writing or from finishing.
  private static final String IS_HARMLESS =
      """
      SELECT coalesce((SELECT context = 'user' FROM pg_settings WHERE lower(name) = wanted), wanted ~ '[.]')
        AND wanted !~ '_timeout$|tablespaces?$|_libraries$|^default_transaction_read_only$'
      FROM (SELECT ?::text) AS setting(wanted)
      """;

  private final String ours;
  private final Remarks remarks;
  private final Map<String, Map<String, ScriptStatement>> byDatabase = new HashMap<>();
  private final Map<String, ScriptStatement> applied = new HashMap<>();

  DatabaseSettings(String ours, Remarks remarks) {
    this.ours = ours;
    this.remarks = remarks;
  }

  /** Whether the statement is one of these. */
  boolean keeps(ScriptStatement statement) {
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

  /** Gives our database the settings of the script's own, in place of those that it got before. */
  void apply(ScriptDatabase database, ScriptSession session) throws SQLException {
    Map<String, ScriptStatement> wanted = new LinkedHashMap<>();
    database.ownAmong(byDatabase.keySet()).map(byDatabase::get).ifPresent(wanted::putAll);
    wanted.putAll(byDatabase.getOrDefault(ours, Map.of()));
    String alter = "ALTER DATABASE " + Text.identifier(ours) + " ";
    for (String name : applied.keySet()) {
      session.execute(alter + "RESET " + Text.identifier(name));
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

  /** The driver brings a time zone and a date style of its own, which win over a database's. */
  void overrideDriver(ScriptSession session) throws SQLException {
    for (String name : List.of("timezone", "datestyle")) {
      ScriptStatement statement = applied.get(name);
      if (statement != null) {
        session.setKeepingIsoDates(clause(statement));
      }
    }
  }

  void tellTheRest() {
    byDatabase.values().stream()
        .flatMap(settings -> settings.entrySet().stream())
        .filter(setting -> !applied.containsValue(setting.getValue()))
        .forEach(
            setting ->
                remarks.passedOver(
                    "the database setting " + setting.getKey(), setting.getValue().place()));
  }

  /** From SET on. */
  private static String clause(ScriptStatement statement) {
    int end = 0;
    for (String token : statement.tokens().subList(0, 3)) {
      end = statement.text().indexOf(token, end) + token.length();
    }
    return statement.text().substring(end);
  }
}
