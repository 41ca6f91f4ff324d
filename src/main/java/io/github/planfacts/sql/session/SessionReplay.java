package io.github.planfacts.sql.session;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.lexer.Tokens;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The statements that give another session this one's settings and prepared statements. */
public final class SessionReplay {
  private static final String SETTINGS =
      """
      SELECT format('SELECT set_config(%L, %L, false)', name, current_setting(name)) FROM pg_settings
      WHERE context IN ('user', 'superuser') AND name !~ '^transaction_|_timeout$|_preload_libraries$'
        AND source IN ('command line', 'configuration file', 'client', 'session',
                       'global', 'database', 'user', 'database user')
      """;

  // pg_settings omits an application's custom settings, so this looks for their names in the
  // statement, functions and rules.
  private static final String CUSTOM_SETTINGS =
      """
      SELECT DISTINCT format('SELECT set_config(%L, %L, false)', name[1], current_setting(name[1]))
      FROM (SELECT ? UNION ALL SELECT concat(prosrc, pg_get_function_sqlbody(oid)) FROM pg_proc WHERE oid >= 16384
            UNION ALL SELECT pg_get_ruledef(oid) FROM pg_rewrite WHERE oid >= 16384
            UNION ALL SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
            UNION ALL SELECT concat(pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid)) FROM pg_policy
            UNION ALL SELECT statement FROM pg_prepared_statements WHERE from_sql) AS code(text),
        regexp_matches(text, $$'([a-zA-Z_][a-zA-Z0-9_]*[.][a-zA-Z0-9_.]+)'$$, 'g') AS name
      WHERE current_setting(name[1], true) IS NOT NULL AND name[1] NOT IN (SELECT s.name FROM pg_settings s)
      """;
  private static final String PREPARED =
      "SELECT statement FROM pg_prepared_statements WHERE from_sql AND name = ?";
  private static final String ROLE =
      "SELECT format('SET ROLE %I', current_user) WHERE current_user <> session_user";

  private SessionReplay() {}

  /** Gives those that this statement may depend on. */
  public static List<String> of(Connection connection, String statement) throws SQLException {
    List<String> replay = new ArrayList<>(Jdbc.texts(connection, SETTINGS));
    replay.addAll(Jdbc.texts(connection, CUSTOM_SETTINGS, statement));
    Tokens tokens = Tokens.of(statement);
    replay.addAll(
        Jdbc.texts(
            connection, PREPARED, tokens.get(tokens.find(0, Set.of("execute")) + 1).value()));
    replay.addAll(Jdbc.texts(connection, ROLE));
    return replay;
  }
}
