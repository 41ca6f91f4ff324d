package io.github.planfacts.sql.session;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.server.ownership.DatabaseMark;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.sql.trial.Trial;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.postgresql.core.BaseConnection;

/**
 * Runs a statement as a client would, so that it commits and its effects stay. That is allowed only
 * in a database that planfacts made.
 */
final class Committed {
  private static final String SET =
      "SELECT coalesce(current_setting(name, true), ''), set_config(name, ?, false) FROM (SELECT ?::text) AS setting(name)";

  private Committed() {}

  /** The step comes right before the statement is sent. */
  static <T> T run(BaseConnection connection, Sql sql, Runnable atStart, Trial.Reader<T> reader)
      throws SQLException {
    Statements.single(sql);
    if (Subtransaction.isInTransaction(connection)
        || !DatabaseMark.isOn(connection)
        || !sql.conditions().areSettingsAlone()) {
      throw new SetupException(
          Fact.name(
              sql.name(),
              "This statement cannot be rolled back. So it needs a database that planfacts made, a session outside any transaction, and no condition but settings. Elsewhere, time it as an action."));
    }
    Map<String, String> before = new LinkedHashMap<>();
    try (PreparedStatement statement = Statements.prepare(connection, sql.text(), sql.binds())) {
      for (Map.Entry<String, String> setting : sql.conditions().settings().entrySet()) {
        before.put(
            setting.getKey(), Jdbc.text(connection, SET, setting.getValue(), setting.getKey()));
      }
      atStart.run();
      statement.execute();
      return reader.read(statement);
    } finally {
      for (Map.Entry<String, String> setting :
          connection.isClosed() ? Set.<Map.Entry<String, String>>of() : before.entrySet()) {
        Jdbc.text(connection, SET, setting.getValue(), setting.getKey());
      }
    }
  }
}
