package io.github.planfacts.server.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.PGCopyOutputStream;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.Field;
import org.postgresql.core.NativeQuery;
import org.postgresql.core.Query;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandlerBase;
import org.postgresql.core.SqlCommand;
import org.postgresql.core.TransactionState;
import org.postgresql.core.Tuple;

/** The connection that a script runs on. */
public final class ScriptSession implements AutoCloseable {
  private static final int FLAGS =
      QueryExecutor.QUERY_ONESHOT
          | QueryExecutor.QUERY_SUPPRESS_BEGIN
          | QueryExecutor.QUERY_NO_BINARY_TRANSFER;

  private static final String NO_NOTICES = "SET client_min_messages = warning";
  // The server's log goes into reports, and a failed statement may hold a password.
  private static final String KEEP_ERRORS_OUT_OF_OUR_LOG =
      """
      SELECT set_config('log_min_messages', 'fatal', false)
      WHERE current_setting('planfacts.server', true) <> 'external' AND current_setting('is_superuser')::bool
      """;

  private final Connection connection;
  private final BaseConnection driver;
  private final boolean originalAutoCommit;
  private final Consumer<String> warnings;
  private final boolean isBulkLoad;

  /** In a bulk load, commits do not wait for the disk. */
  ScriptSession(DataSource source, boolean isBulkLoad, Consumer<String> warnings)
      throws SQLException {
    this.isBulkLoad = isBulkLoad;
    this.warnings = warnings;
    connection = source.getConnection();
    if (!connection.isWrapperFor(BaseConnection.class)) {
      connection.close();
      throw new SetupException("The DataSource must give connections of PostgreSQL's JDBC driver.");
    }
    driver = connection.unwrap(BaseConnection.class);
    originalAutoCommit = connection.getAutoCommit();
    connection.setAutoCommit(true);
    try {
      execute(
          NO_NOTICES, KEEP_ERRORS_OUT_OF_OUR_LOG, isBulkLoad ? "SET synchronous_commit = off" : "");
    } catch (SQLException e) {
      close();
      throw e;
    }
  }

  /**
   * Waits until every commit so far is on disk. Until then, VACUUM does not mark the pages that
   * they wrote as all-visible.
   */
  void flush() throws SQLException {
    if (isBulkLoad && !isInTransaction()) {
      // A commit waits for the disk only if its transaction wrote something.
      execute(
          "BEGIN READ WRITE",
          "SET LOCAL synchronous_commit = local",
          "SELECT pg_catalog.lo_unlink(pg_catalog.lo_create(0))",
          "COMMIT");
    }
  }

  public BaseConnection connection() {
    return driver;
  }

  boolean hasStandardStrings() {
    return driver.getStandardConformingStrings();
  }

  boolean isInTransaction() {
    return driver.getTransactionState() != TransactionState.IDLE;
  }

  /**
   * Runs statements without the driver's parser, which would split and rewrite them by its own
   * rules. The server then refuses a text that holds two statements, so none runs unchecked.
   */
  void execute(String... statements) throws SQLException {
    send(statements);
  }

  private Results send(String... statements) throws SQLException {
    Results results = sendAlone(statements);
    // In a transaction, a query's portal would hold its snapshot until the next. psql's does not.
    if (!isBulkLoad && isInTransaction()) {
      sendAlone("");
    }
    return results;
  }

  private Results sendAlone(String... statements) throws SQLException {
    QueryExecutor executor = driver.getQueryExecutor();
    Query query =
        executor.wrap(
            Arrays.stream(statements)
                .map(text -> new NativeQuery(text, new int[0], false, SqlCommand.BLANK))
                .toList());
    Results results = new Results();
    executor.execute(query, null, results, 0, 0, FLAGS);
    return results;
  }

  /**
   * Runs a SET of DateStyle and restores ISO output, because the driver closes a session with any
   * other output format. The day and month order for input stays as it was set.
   */
  void setKeepingIsoDates(String set) throws SQLException {
    execute(set, "SET DateStyle = ISO");
  }

  /** Runs statements in one trip, and returns the rows of the last that has any. */
  public Reply query(String... statements) throws SQLException {
    Results results = send(statements);
    return new Reply(
        results.columns,
        results.rows.stream().map(ScriptSession::asText).toList(),
        results.messages);
  }

  private static List<@Nullable String> asText(Tuple row) {
    List<@Nullable String> values = new ArrayList<>();
    for (int column = 0; column < row.fieldCount(); column++) {
      byte[] value = row.get(column);
      values.add(value == null ? null : new String(value, UTF_8));
    }
    return values;
  }

  /**
   * Runs a statement, and returns false if it fails with a tolerated error. The script's
   * transaction, if there is one, stays usable.
   */
  boolean attempt(String statement, Predicate<SQLException> tolerated) throws SQLException {
    boolean nested = isInTransaction();
    try {
      if (nested) {
        execute("SAVEPOINT planfacts", statement, "RELEASE planfacts");
      } else {
        execute(statement);
      }
      return true;
    } catch (SQLException e) {
      if (!tolerated.test(e)) {
        throw e;
      }
      if (nested) {
        execute("ROLLBACK TO planfacts", "RELEASE planfacts");
      }
      return false;
    }
  }

  void copy(String statement, IOConsumer<OutputStream> rows) throws SQLException {
    // The driver reads nothing while it writes, so a message for each row would stall both sides.
    execute("SET client_min_messages = error");
    PGCopyOutputStream stream = new PGCopyOutputStream(driver, statement, UnpackedFile.BUFFER);
    try {
      rows.accept(stream);
      stream.endCopy();
      execute(NO_NOTICES);
    } catch (IOException e) {
      throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e);
    } catch (SetupException unreadable) {
      // Dropping the connection ensures that the server keeps no rows. The driver's cancel request
      // could arrive too late.
      driver.getQueryExecutor().abort();
      throw unreadable;
    }
  }

  /** Resets the script's settings first, because the connection may go back to a pool. */
  @Override
  public void close() throws SQLException {
    try (connection) {
      if (!driver.isClosed()) {
        Jdbc.execute(
            connection,
            (isInTransaction() ? "ROLLBACK; " : "") + "RESET SESSION AUTHORIZATION; RESET ALL");
        connection.setAutoCommit(originalAutoCommit);
      }
    }
  }

  private final class Results extends ResultHandlerBase {
    final List<SQLWarning> messages = new ArrayList<>();
    List<String> columns = List.of();
    List<Tuple> rows = List.of();

    @Override
    public void handleResultRows(
        Query query, Field[] fields, List<Tuple> tuples, @Nullable ResultCursor cursor) {
      columns = Stream.of(fields).map(Field::getColumnLabel).toList();
      rows = tuples;
    }

    @Override
    public void handleWarning(SQLWarning warning) {
      if ("00000".equals(warning.getSQLState())) {
        messages.add(warning);
      } else {
        warnings.accept(String.valueOf(warning.getMessage()));
      }
    }
  }
}
