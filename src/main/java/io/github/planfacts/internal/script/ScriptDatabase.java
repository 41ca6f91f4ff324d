package io.github.planfacts.internal.script;

import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Text;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The database that a script believes it fills, and that ours stands for. */
final class ScriptDatabase {
  private static final Pattern CREATES = Pattern.compile("CREATE DATABASE .+");
  private static final Pattern SETS =
      Pattern.compile("ALTER DATABASE \\S+ SET (?!TABLESPACE ).+ .+");
  private static final Pattern NAME_IN_ADDRESS =
      Pattern.compile("dbname\\s*=\\s*(?:'((?:[^'\\\\]|\\\\.)*+)'|([^\\s\"]+))|://[^/]*/([^?\"]+)");
  // These would keep tests from connecting, from writing or from finishing.
  private static final String IS_HARMLESS =
      """
      SELECT coalesce((SELECT context = 'user' FROM pg_settings WHERE lower(name) = wanted), wanted ~ '[.]')
        AND wanted !~ '_timeout$|tablespaces?$|_libraries$|^default_transaction_read_only$'
      FROM (SELECT ?::text) AS setting(wanted)
      """;

  private final Set<String> created = new HashSet<>();
  private Optional<String> connected = Optional.empty();
  private Optional<String> filled = Optional.empty();

  /** Only the name is read: a host or a user in the command is never used. */
  void connect(List<String> arguments) {
    arguments.stream()
        .filter(argument -> !argument.startsWith("-reuse-previous"))
        .findFirst()
        .filter(argument -> !argument.equals("-"))
        .ifPresent(argument -> connected = Optional.of(name(argument)));
  }

  private static String name(String argument) {
    Matcher address = NAME_IN_ADDRESS.matcher(argument);
    if (address.find()) {
      return address.group(address.group(1) != null ? 1 : address.group(2) != null ? 2 : 3);
    }
    // What is no plain name may hold a password.
    return argument.matches(".*(=|://).*") ? "another" : argument.replace("\"", "");
  }

  void notice(ScriptStatement statement) {
    if (statement.is(CREATES)) {
      created.add(ScriptStatement.unquoted(statement.tokens().get(2)));
    }
  }

  /** The statement is to run, and so belongs to the database that is connected. */
  void fill(ScriptStatement statement) {
    if (filled.isPresent() && !filled.equals(connected)) {
      throw statement.error(
          "the script fills two databases, %s and %s, and a dataset is one. Make a file of each."
              .formatted(filled.orElseThrow(), connected.orElse("")));
    }
    filled = connected;
  }

  /** Whether the statement gave the script's database a setting, which ours now has. */
  boolean takesSetting(ScriptStatement statement, ScriptSession session) throws SQLException {
    if (!statement.is(SETS) || !isOwn(ScriptStatement.unquoted(statement.tokens().get(2)))) {
      return false;
    }
    List<String> setting = statement.tokens().subList(4, statement.tokens().size());
    String name = ScriptStatement.unquoted(setting.get(0)).toLowerCase(Locale.ROOT);
    String wanted = setting.get(1).equals(".") ? name + "." : name;
    if (!Jdbc.text(session.connection(), IS_HARMLESS, wanted).equals("t")) {
      return false;
    }
    int afterName = statement.text().indexOf(statement.tokens().get(3), endOfName(statement));
    return session.attempt(
        "ALTER DATABASE %s %s"
            .formatted(
                Text.identifier(Jdbc.text(session.connection(), "SELECT current_database()")),
                statement.text().substring(afterName)),
        refused -> "42501".equals(refused.getSQLState()));
  }

  private static int endOfName(ScriptStatement statement) {
    int end = 0;
    for (String token : statement.tokens().subList(0, 3)) {
      end = statement.text().indexOf(token, end) + token.length();
    }
    return end;
  }

  private boolean isOwn(String name) {
    return created.isEmpty() ? connected.orElse(name).equals(name) : created.contains(name);
  }
}
