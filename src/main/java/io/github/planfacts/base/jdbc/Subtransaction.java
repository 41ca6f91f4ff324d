package io.github.planfacts.base.jdbc;

import java.sql.SQLException;
import java.util.Optional;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.AutoSave;

/**
 * A transaction, or a savepoint in the caller's, that is always rolled back. An error inside it
 * leaves the caller's transaction usable.
 */
public final class Subtransaction implements AutoCloseable {
  private final BaseConnection connection;
  private final boolean nested;
  private final AutoSave autosave;

  public Subtransaction(BaseConnection connection) throws SQLException {
    this.connection = connection;
    this.nested = !isIdle(connection);
    this.autosave = connection.getAutosave();
    // When the driver releases a savepoint of its own, it releases all later ones too. Older
    // drivers put one even around a SAVEPOINT.
    connection.setAutosave(AutoSave.NEVER);
    try {
      connection.execSQLUpdate(nested ? "SAVEPOINT planfacts" : "BEGIN");
    } catch (SQLException e) {
      connection.setAutosave(autosave);
      throw e;
    }
  }

  public static <T> T run(BaseConnection connection, Jdbc.Call<T> work) throws SQLException {
    Subtransaction scope = new Subtransaction(connection);
    try (scope) {
      return work.call();
    }
  }

  /**
   * Runs the work and rolls it back. Returns an empty value if it fails with an SQL error, but
   * still throws if the connection was lost.
   */
  public static <T> Optional<T> attempt(BaseConnection connection, Jdbc.Call<T> work)
      throws SQLException {
    try {
      return Optional.of(run(connection, work));
    } catch (SQLException refused) {
      if (connection.isClosed()) {
        throw refused;
      }
      return Optional.empty();
    }
  }

  public static boolean isIdle(BaseConnection connection) {
    return connection.getTransactionState() == TransactionState.IDLE;
  }

  /** Whether the connection's next statement would be part of a longer transaction. */
  public static boolean isInTransaction(BaseConnection connection) throws SQLException {
    return !connection.getAutoCommit() || !isIdle(connection);
  }

  /**
   * Keeps the work so far and starts a new transaction or savepoint. Use it only for our own
   * changes, never for a measured statement, which must be rolled back.
   */
  public void keep() throws SQLException {
    connection.execSQLUpdate(nested ? "RELEASE planfacts; SAVEPOINT planfacts" : "COMMIT; BEGIN");
  }

  @Override
  public void close() throws SQLException {
    try {
      if (isIdle(connection)) {
        throw new SQLException(
            "something else ended the transaction that planfacts was using. Give each thread a connection of its own.");
      }
      // These are sent separately, because the driver may parse both first, and a failed
      // transaction refuses RELEASE.
      connection.execSQLUpdate(nested ? "ROLLBACK TO planfacts" : "ROLLBACK");
      if (nested) {
        connection.execSQLUpdate("RELEASE planfacts");
      }
    } finally {
      connection.setAutosave(autosave);
    }
  }
}
