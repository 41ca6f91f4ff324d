package io.github.planfacts.sql.trial;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.Statements;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.AutoSave;

/**
 * A trial without conditions, sent in one piece together with its own rollback. Nothing can come
 * between the two, so it cannot commit either, and it costs one round trip.
 */
public final class SingleTrip {
  private SingleTrip() {}

  /** The driver's own savepoints would be lost in the rollback. */
  public static boolean suits(BaseConnection connection, Sql sql) {
    return sql.conditions().all().isEmpty()
        && connection.getAutosave() == AutoSave.NEVER
        && connection.getTransactionState() != TransactionState.FAILED;
  }

  /** Returns the first value of each statement that gives rows. */
  public static List<String> run(
      BaseConnection connection, String statements, List<@Nullable Object> binds)
      throws SQLException {
    boolean nested = !Subtransaction.isIdle(connection);
    if (nested) {
      // The driver may parse every statement before it runs the first, and an error then would end
      // the caller's transaction.
      connection.execSQLUpdate("SAVEPOINT planfacts");
    }
    String begin = !nested && connection.getAutoCommit() ? "BEGIN; " : "";
    String rollback = nested ? "ROLLBACK TO planfacts; RELEASE planfacts" : "ROLLBACK";
    // The driver may name these statements, since EXPLAIN plans for its binds every time.
    try (PreparedStatement prepared =
        connection.prepareStatement(begin + statements + "\n; " + rollback)) {
      Statements.bind(prepared, binds);
      List<String> values = new ArrayList<>();
      for (boolean hasRows = prepared.execute();
          hasRows || prepared.getUpdateCount() != -1;
          hasRows = prepared.getMoreResults()) {
        Jdbc.rowsOf(prepared, row -> row.getString(1)).stream().limit(1).forEach(values::add);
      }
      return values;
    } catch (SQLException e) {
      if (!Subtransaction.isIdle(connection) && !connection.isClosed()) {
        for (String step : rollback.split("; ", -1)) {
          connection.execSQLUpdate(step);
        }
      }
      throw e;
    }
  }
}
