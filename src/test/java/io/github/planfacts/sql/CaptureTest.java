package io.github.planfacts.sql;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.TestServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Through a pool of one connection, as a role that may load auto_explain and as one that may not.
 */
@ParameterizedClass
@ValueSource(booleans = {true, false})
class CaptureTest extends OnItems {
  private static final String BY_ID = "SELECT * FROM t WHERE id = ?";

  @Parameter boolean superuser;
  private CapturingDataSource source;

  @BeforeEach
  void openPool() {
    String role = "app_" + database.name();
    db.execute(
        "CREATE ROLE %s LOGIN PASSWORD 'app' IN ROLE pg_read_all_data, pg_write_all_data"
            .formatted(role));
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(superuser ? database.dataSource() : TestServer.as(role, "app", database));
    pool.setMaximumPoolSize(1);
    source = CapturingDataSource.wrap(pool);
  }

  @AfterEach
  void closePool() throws IOException {
    source.close();
  }

  private interface Application {
    void run(Connection connection) throws SQLException;
  }

  private Capture capture(Application application) {
    return source.capture(() -> uncaptured(application));
  }

  private void uncaptured(Application application) throws SQLException {
    try (Connection connection = source.getConnection()) {
      application.run(connection);
    }
  }

  @Test
  void seesEachStatementWithItsTypedBinds() {
    Capture capture =
        capture(
            connection -> {
              Jdbc.execute(connection, "SET work_mem = '5MB'");
              try (PreparedStatement statement =
                  connection.prepareStatement("/* page */ SELECT * FROM t WHERE amount = ?")) {
                statement.setDouble(1, 7);
                statement.executeQuery().close();
              }
            });

    assertThat(capture).hasStatements(1);
    Fails.saying(
        () -> assertThat(capture).looksUpByIndex("t"),
        "7.0 by setDouble",
        "cast from numeric to double precision");
    assertThat(db.explain(capture.statements().get(0))).usesSeqScanOn("t");
    assertThat(capture.statements().get(0).toString()).contains("work_mem=5MB");
    Fails.saying(() -> assertThat(capture).hasNoSeqScanOn("tt"), "Did you mean t?");
  }

  @Test
  void seesTheGenericPlanThatTheApplicationGets() throws SQLException {
    String byStatus = "SELECT sum(k) FROM t WHERE status = ?";
    Application open = connection -> Jdbc.text(connection, byStatus, "open");
    assertThat(capture(open)).looksUpByIndex("t");

    for (int run = 0; run < 12; run++) {
      uncaptured(connection -> Jdbc.text(connection, byStatus, "done"));
    }

    Fails.saying(() -> assertThat(capture(open)).hasNoSeqScanOn("t"), "$1", "generic plan");
  }

  @Test
  void countsRepeatsAndTakesABatchAsOne() {
    Capture loop =
        capture(
            connection -> {
              for (int id = 1; id <= 3; id++) {
                Jdbc.text(connection, BY_ID, id);
              }
            });
    Capture batch =
        capture(
            connection -> {
              try (PreparedStatement update =
                  connection.prepareStatement("UPDATE t SET k = k + 1 WHERE id = ?")) {
                for (int id = 1; id <= 3; id++) {
                  update.setInt(1, id);
                  update.addBatch();
                }
                assertThat(update.executeBatch()).containsExactly(1, 1, 1);
              }
            });

    assertThat(loop).hasStatementsAtMost(3).repeatsNoStatementMoreThan(3).looksUpByIndex("t");
    Fails.saying(() -> assertThat(loop).repeatsNoStatementMoreThan(1), "3x  " + BY_ID);
    Fails.saying(() -> assertThat(loop).hasStatements(2), "there were 3");
    assertThat(batch).hasStatements(1).looksUpByIndex("t");
    assertThat(db.number("SELECT sum(k - id) FROM t")).as("Each effect happened once").isEqualTo(3);
  }

  @Test
  void everyPlanOnATableIsJudged() {
    Capture capture =
        capture(
            connection ->
                Jdbc.execute(
                    connection,
                    "SELECT * FROM t WHERE id = 1; SELECT 1 FROM t WHERE k = 1 AND status <> '?'"));

    assertThat(capture.plans()).hasSize(2);
    Fails.saying(() -> assertThat(capture).hasNoSeqScanOn("t"), "k = 1");
  }

  @Test
  void seesInsideFunctionsAndCascadesOrSaysThatItCannot() {
    db.execute(
        """
        CREATE TABLE child AS SELECT id FROM t; ANALYZE child;
        ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES t ON DELETE CASCADE;
        CREATE FUNCTION total() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT sum(id) FROM child); END'
        """);
    Application call =
        connection -> {
          try (CallableStatement total = connection.prepareCall("{? = call total()}")) {
            total.registerOutParameter(1, Types.BIGINT);
            total.execute();
            assertThat(total.getLong(1)).isPositive();
          }
        };

    for (Application application :
        List.<Application>of(
            call,
            connection -> Jdbc.text(connection, "SELECT total()"),
            connection -> Jdbc.execute(connection, "DELETE FROM t WHERE id = 1"))) {
      Capture capture = capture(application);
      Fails.saying(
          () -> assertThat(capture).hasNoSeqScanOn("child"),
          superuser ? "a Seq Scan on child" : "cannot see statements inside");
    }
  }

  @Test
  void aTransactionAndACursorGoOnAsWithoutIt() {
    Capture capture =
        capture(
            connection -> {
              connection.setAutoCommit(false);
              Jdbc.execute(connection, "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE");
              Jdbc.execute(connection, "DELETE FROM t WHERE id = 1");
              try (PreparedStatement cursor =
                  connection.prepareStatement(
                      "SELECT id FROM t WHERE id <= 6 AND '{}'::jsonb ?? 'a' IS FALSE")) {
                cursor.setFetchSize(2);
                assertThat(Jdbc.list(cursor, row -> row.getInt(1)))
                    .containsExactlyInAnyOrder(2, 3, 4, 5, 6);
              }
              assertThat(Jdbc.text(connection, BY_ID, 2)).isEqualTo("2");
              assertThat(Jdbc.text(connection, "SHOW transaction_isolation"))
                  .isEqualTo("serializable");
              connection.rollback();
            });

    assertThat(capture).hasStatements(3).looksUpByIndex("t");
    assertThat(capture.plans()).hasSize(3);
    assertThat(db.number("SELECT count(*) FROM t")).isEqualTo(20_000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theApplicationSeesItsOwnErrorsWarningsAndKeysAlone(boolean autoCommit) throws SQLException {
    db.execute("CREATE TABLE files (id serial, content bytea)");
    Application application =
        connection -> {
          connection.setAutoCommit(autoCommit);
          try (Statement plain = connection.createStatement();
              PreparedStatement insert =
                  connection.prepareStatement(
                      "INSERT INTO files (content) VALUES (?)", new String[] {"id"})) {
            insert.setBinaryStream(1, new ByteArrayInputStream(new byte[] {1, 2}));
            insert.executeUpdate();
            assertThat(insert.getGeneratedKeys().next()).isTrue();
            assertThat((Object) insert.getWarnings()).isNull();
            assertThat(Jdbc.text(connection, "SELECT max(length(content)) FROM files"))
                .isEqualTo("2");
            plain.execute("DO 'BEGIN PERFORM count(*) FROM t; RAISE WARNING ''mine''; END'");
            assertThat(AutoExplain.chain(plain.getWarnings()))
                .extracting(SQLWarning::getMessage)
                .containsExactly("mine");
            assertThatThrownBy(() -> plain.execute("SELECT 1 / (k - 1) FROM t"))
                .hasMessageContaining("division by zero");
            if (!autoCommit) {
              assertThatThrownBy(() -> plain.execute("SELECT 1"))
                  .hasMessageContaining("transaction is aborted");
              connection.rollback();
            }
            assertThat((Object) connection.getWarnings()).isNull();
          }
        };

    assertThat(capture(application)).hasStatements(4);
    uncaptured(application); // On the same connection, so nothing may linger.
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aChangeOfRoleLosesNothing(boolean autoCommit) throws SQLException {
    Capture capture =
        capture(
            connection -> {
              connection.setAutoCommit(autoCommit);
              Jdbc.execute(connection, "DELETE FROM t WHERE id = 1");
              Jdbc.text(
                  connection, "SELECT set_config('role', 'pg_read_all_data', ?)", !autoCommit);
              assertThat(Jdbc.text(connection, "SELECT current_user FROM t WHERE id = 2"))
                  .isEqualTo("pg_read_all_data");
              connection.setAutoCommit(true);
              assertThat(Jdbc.text(connection, "SHOW role"))
                  .isEqualTo(autoCommit ? "pg_read_all_data" : "none");
            });

    assertThat(capture).hasStatements(3).looksUpByIndex("t");
    assertThat(capture.plans()).hasSize(3);
    assertThat(db.number("SELECT count(*) FROM t")).isEqualTo(19_999);
    assertNoPlansLinger();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; SELECT * FROM t; COMMIT",
        "LOCK t IN ACCESS SHARE MODE; SELECT * FROM t; COMMIT",
        "SELECT 1; COMMIT; SELECT * FROM t; ROLLBACK"
      })
  void aCallThatControlsItsTransactionIsLeftAloneAndNeverPasses(String text) throws SQLException {
    Capture capture =
        capture(
            connection -> {
              Jdbc.text(connection, BY_ID, 1);
              connection.setAutoCommit(false);
              Jdbc.execute(connection, text);
              connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            });

    assertThat(capture).hasStatements(2);
    assertThatThrownBy(() -> assertThat(capture).looksUpByIndex("t"))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("controls the transaction");
    assertNoPlansLinger();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/* a /* b */ c */ SELECT * FROM t WHERE k = 5",
        "DECLARE held CURSOR WITH HOLD FOR SELECT * FROM t WHERE k = 5",
        "CREATE TEMP TABLE z AS SELECT * FROM t WHERE k = 5",
        "SELECT * INTO TEMP z FROM t WHERE k = 5",
        "SET enable_indexscan = off; SET enable_bitmapscan = off; SELECT * FROM t WHERE id = 5; RESET enable_indexscan"
      })
  void noScanSlipsPast(String text) {
    Capture capture =
        capture(
            connection -> {
              Jdbc.text(connection, BY_ID, 1);
              Jdbc.execute(connection, text);
            });

    assertThatThrownBy(() -> assertThat(capture).looksUpByIndex("t"))
        .hasMessageMatching(
            superuser ? "(?s).*a Seq Scan on t.*" : "(?s).*(a Seq Scan on t|has no plan for).*");
  }

  private void assertNoPlansLinger() throws SQLException {
    uncaptured(
        connection -> {
          try (Statement later = connection.createStatement()) {
            later.execute("SELECT 1");
            assertThat((Object) later.getWarnings()).isNull();
          }
        });
  }

  @Test
  void otherThreadsAreLeftOutUnlessAskedFor() {
    Action elsewhere =
        () -> {
          FutureTask<Object> task =
              new FutureTask<>(
                  () -> {
                    uncaptured(connection -> Jdbc.text(connection, BY_ID, 1));
                    return this;
                  });
          new Thread(task).start();
          task.get();
        };

    Fails.saying(
        () -> assertThat(source.capture(elsewhere)).hasStatementsAtMost(5),
        "saw no statement",
        "Other threads ran 1");
    assertThat(source.captureAllThreads(elsewhere)).hasStatements(1);
  }
}
