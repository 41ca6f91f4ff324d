package io.github.planfacts.suite.hooks;

import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.suite.recording.Login;
import io.github.planfacts.suite.recording.RecordedDatabase;
import io.github.planfacts.suite.recording.RecordingConnection;
import io.github.planfacts.suite.recording.SuiteRecorder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.postgresql.core.BaseConnection;

/** The connections that one data source has given to the application. */
final class Loans {
  private final DataSource source;
  private final SuiteRecorder recorder;
  private final IdentityHashMap<Connection, Connection> wrappers = new IdentityHashMap<>();
  private final Map<List<Object>, RecordedDatabase> databases = new ConcurrentHashMap<>();

  Loans(DataSource source, SuiteRecorder recorder) {
    this.source = source;
    this.recorder = recorder;
  }

  /**
   * A source that gives the same connection again still does.
   *
   * @param login the arguments of {@code getConnection}
   */
  synchronized Connection recorded(Connection connection, Object[] login) {
    forgetClosed();
    Map<String, String> given =
        login.length == 2 && login[1] instanceof String password
            ? Map.of("password", password)
            : Map.of();
    return wrappers.computeIfAbsent(
        connection,
        any ->
            RecordingConnection.wrap(
                connection,
                physical -> databaseOf(physical, given),
                recorder,
                !(connection instanceof BaseConnection)));
  }

  private RecordedDatabase databaseOf(BaseConnection physical, Map<String, String> given)
      throws SQLException {
    List<Object> key =
        List.of(physical.getMetaData().getURL(), physical.getQueryExecutor().getUser());
    RecordedDatabase known = databases.get(key);
    if (known == null) {
      known = new RecordedDatabase(DataSources.loginOf(source, physical, given), this::lend);
      databases.put(key, known);
    }
    return known;
  }

  /**
   * Once all that it gave is closed, a source neither waits for a connection nor gives one that is
   * in use. One that shares a single connection never gets there.
   */
  private Optional<Connection> lend(Login login) throws SQLException {
    synchronized (this) {
      forgetClosed();
      if (!wrappers.isEmpty()) {
        return Optional.empty();
      }
    }
    Connection connection = source.getConnection();
    if (connection.isWrapperFor(BaseConnection.class)) {
      BaseConnection physical = connection.unwrap(BaseConnection.class);
      if (login.isOf(physical) && Subtransaction.isIdle(physical)) {
        return Optional.of(connection);
      }
    }
    connection.close();
    return Optional.empty();
  }

  private void forgetClosed() {
    wrappers.keySet().removeIf(Loans::isClosed);
  }

  private static boolean isClosed(Connection connection) {
    try {
      return connection.isClosed();
    } catch (SQLException e) {
      return true;
    }
  }
}
