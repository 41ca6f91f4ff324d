package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.standin.StandIn;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * A transaction, or a savepoint in the caller's, that is always rolled back. A statement's
 * conditions, and whatever it writes, last only as long as its scope.
 */
final class Scope implements AutoCloseable {
  private final Connection connection;
  private final List<String> endings = new ArrayList<>();

  private Scope(Connection connection) throws SQLException {
    this.connection = connection;
    boolean nested = isInTransaction(connection);
    Jdbc.execute(connection, nested ? "SAVEPOINT planfacts" : "BEGIN");
    endings.add(nested ? "ROLLBACK TO planfacts; RELEASE planfacts" : "ROLLBACK");
  }

  /** Work to do in a scope. */
  @FunctionalInterface
  interface Body<T> {
    T run(Scope scope) throws SQLException;
  }

  static <T> T run(Connection connection, Sql sql, Body<T> body) throws SQLException {
    Statements.single(sql);
    try (Scope scope = new Scope(connection)) {
      for (Map.Entry<String, String> setting : sql.settings().entrySet()) {
        Jdbc.text(
            connection, "SELECT set_config(?, ?, true)", setting.getKey(), setting.getValue());
      }
      for (String index : sql.hiddenIndexes()) {
        scope.briefly(Catalog.dropIndex(connection, index));
      }
      for (String table : sql.analyzedTables()) {
        scope.analyze(table);
      }
      return body.run(scope);
    }
  }

  /** While it waits for a lock, so does everyone behind it. */
  void briefly(String statement) throws SQLException {
    Jdbc.execute(
        connection,
        "SELECT set_config('lock_timeout', '5s', true) WHERE current_setting('lock_timeout') = '0';"
            + statement);
  }

  /** To anyone else, ANALYZE gives a warning and does nothing. */
  private void analyze(String table) throws SQLException {
    if (StandIn.isOne(connection)) {
      throw StandIn.refusalToUndo("ANALYZE");
    }
    String quoted = Catalog.resolve(connection, table);
    if (!Jdbc.isTrue(
        connection,
        "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = ?::regclass",
        quoted)) {
      throw new SetupException("Only its owner can analyze " + table + ". Connect as that role.");
    }
    briefly("ANALYZE " + quoted);
  }

  static boolean isInTransaction(Connection connection) throws SQLException {
    return !connection.getAutoCommit()
        || connection.unwrap(BaseConnection.class).getTransactionState() != TransactionState.IDLE;
  }

  Connection connection() {
    return connection;
  }

  /** For undoing what a rollback does not. */
  void afterRollback(String statement) {
    endings.add(statement);
  }

  @Override
  public void close() throws SQLException {
    for (String ending : endings) {
      Jdbc.execute(connection, ending);
    }
  }
}
