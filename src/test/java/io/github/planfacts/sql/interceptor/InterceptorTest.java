package io.github.planfacts.sql.interceptor;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.suite.recording.Login;
import io.github.planfacts.suite.recording.RecordedDatabase;
import io.github.planfacts.suite.recording.RecordingConnection;
import io.github.planfacts.suite.recording.SuiteRecorder;
import io.github.planfacts.support.OnItems;
import java.io.Writer;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;
import org.postgresql.core.BaseConnection;
import org.springframework.jdbc.datasource.ConnectionProxy;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/** A capture and the audit of a suite hear the same, however the application uses JDBC. */
@ParameterizedClass
@EnumSource
class InterceptorTest extends OnItems {
  private static final String BY_K = "SELECT * FROM t WHERE k = 7";

  enum Listener {
    CAPTURE,
    SUITE
  }

  private interface Application {
    void run(Connection connection) throws Exception;
  }

  /**
   * @param others how many statements the audit saw, and took for the test's own
   */
  private record Heard(List<Sql> statements, long others) {
    long count() {
      return statements.size() + others;
    }

    List<String> binds() {
      assertThat(statements).hasSize(1);
      return statements.get(0).binds().stream().map(String::valueOf).toList();
    }
  }

  @Parameter Listener listener;

  private Heard hear(Application application) throws Exception {
    return hear(database.dataSource(), application);
  }

  private Heard hear(DataSource source, Application application) throws Exception {
    if (listener == Listener.CAPTURE) {
      CapturingDataSource capturing = CapturingDataSource.wrap(source);
      try (Connection connection = capturing.getConnection()) {
        return new Heard(
            capturing.captureAllThreads(() -> application.run(connection)).statements(), 0);
      }
    }
    SuiteRecorder recorder = new SuiteRecorder(() -> {});
    RecordingConnection.Origin origin =
        physical ->
            new RecordedDatabase(
                Login.of(physical, "", Map.of(), List.of()), login -> Optional.empty());
    try (Connection connection =
        RecordingConnection.wrap(
            source.getConnection(),
            origin,
            recorder,
            source instanceof LazyConnectionDataSourceProxy)) {
      application.run(connection);
    }
    return new Heard(
        Stream.generate(recorder::next)
            .takeWhile(Optional::isPresent)
            .map(next -> next.orElseThrow().sql())
            .toList(),
        recorder.others());
  }

  /** The audit keeps no statement of a test, so this one runs with no test on its stack. */
  private static void asTheApplication(Callable<?> execution) throws Exception {
    FutureTask<?> task = new FutureTask<>(execution);
    new Thread(task).start();
    task.get();
  }

  @Test
  void anInOutParameterKeepsItsValue() throws Exception {
    db.execute("CREATE FUNCTION echo(INOUT word text) LANGUAGE sql AS 'SELECT word'");

    Heard heard =
        hear(
            connection -> {
              try (CallableStatement call = connection.prepareCall("{call echo(?)}")) {
                call.setString(1, "a");
                call.registerOutParameter(1, Types.VARCHAR);
                asTheApplication(call::execute);
                assertThat(call.getString(1)).isEqualTo("a");
              }
            });

    assertThat(heard.binds()).containsExactly("a by setString");
  }

  @Test
  void aClearedParameterLosesItsValue() throws Exception {
    Heard heard =
        hear(
            connection -> {
              try (CallableStatement call = connection.prepareCall("{? = call upper(?)}")) {
                call.setString(1, "cleared");
                call.clearParameters();
                call.registerOutParameter(1, Types.VARCHAR);
                call.setString(2, "a");
                asTheApplication(call::execute);
                assertThat(call.getString(1)).isEqualTo("A");
              }
            });

    assertThat(heard.binds()).containsExactly("null by registerOutParameter", "a by setString");
  }

  @Test
  void aBatchIsSentOnceAndWithoutWhatWasCleared() throws Exception {
    Heard heard =
        hear(
            connection -> {
              try (PreparedStatement change =
                  connection.prepareStatement("DELETE FROM t WHERE id = ?")) {
                change.setInt(1, 1);
                change.addBatch();
                change.clearBatch();
                change.setInt(1, 2);
                change.addBatch();
                change.setInt(1, 3);
                asTheApplication(change::executeLargeBatch);
                change.executeBatch();
              }
            });

    assertThat(heard.binds()).containsExactly("2 by setInt");
    assertThat(heard.count()).isOne();
  }

  @Test
  void theDriversInterfacesStayAndLeadToNoUnheardStatement() throws Exception {
    Heard heard =
        hear(
            connection -> {
              ((BaseConnection) connection).execSQLQuery(BY_K).close();
              ((PGConnection) connection)
                  .getCopyAPI()
                  .copyOut("COPY (" + BY_K + ") TO STDOUT", Writer.nullWriter());
              try (Statement statement = connection.createStatement()) {
                assertThat(statement).isInstanceOf(PGStatement.class);
              }
            });

    assertThat(heard.count()).isEqualTo(2);
  }

  @Test
  void eachWayBackLeadsToTheSameObject() throws Exception {
    hear(
        connection -> {
          assertThat(connection.getMetaData().getConnection()).isSameAs(connection);
          try (Statement statement = connection.createStatement()) {
            assertThat(statement.executeQuery(BY_K).getStatement()).isSameAs(statement);
            assertThat(statement.getConnection()).isSameAs(connection);
          }
        });
  }

  @Test
  void theConnectionInsideAnotherIsHeard() throws Exception {
    Heard heard =
        hear(
            new LazyConnectionDataSourceProxy(database.dataSource()),
            connection -> {
              for (Connection inner :
                  List.of(
                      ((ConnectionProxy) connection).getTargetConnection(),
                      connection.unwrap(BaseConnection.class))) {
                try (Statement statement = inner.createStatement()) {
                  statement.execute(BY_K);
                }
              }
            });

    assertThat(heard.count()).isEqualTo(2);
  }
}
