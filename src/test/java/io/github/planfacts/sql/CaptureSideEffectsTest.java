package io.github.planfacts.sql;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.sql.explain.AutoExplain;
import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Capturing must not change what the application does. */
@ParameterizedClass
@ValueSource(booleans = {true, false})
class CaptureSideEffectsTest extends OnCapturedPool {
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
        "autosave=always&cleanupSavepoints=true",
        "autosave=conservative",
        "prepareThreshold=-1",
        "prepareThreshold=-1&autosave=always&cleanupSavepoints=true",
        "preferQueryMode=simple"
      })
  void theDriversOptionsBreakNoTransaction(String options) throws SQLException {
    for (String option : options.split("&", -1)) {
      driver.setProperty(option.split("=", -1)[0], option.split("=", -1)[1]);
    }

    Capture capture =
        capture(
            connection -> {
              connection.setAutoCommit(false);
              Jdbc.execute(connection, "DELETE FROM t WHERE id = 1");
              Jdbc.text(connection, "SELECT set_config('role', ?, true)", "pg_read_all_data");
              assertThat(Jdbc.text(connection, BY_ID, 2)).isEqualTo("2");
              connection.commit();
            });

    assertThat(capture).hasStatements(3).looksUpByIndex("t");
    assertThat(db.number("SELECT count(*) FROM t")).isEqualTo(19_999);
    try (PgSession same = PgSession.open(source)) {
      same.execute("BEGIN; DELETE FROM t WHERE id = 2");
      assertThatThrownBy(() -> same.explainAnalyze("SELECT 1 / (k - 3) FROM t"))
          .hasMessageContaining("division by zero");
      same.explainAnalyze("DELETE FROM t");
      same.execute("COMMIT");
    }
    assertThat(db.number("SELECT count(*) FROM t")).isEqualTo(19_998);
  }

  @ParameterizedTest
  @ValueSource(strings = {"prepared", "plain", "one text"})
  void aLargeBatchDoesNotDeadlock(String form) {
    String insert = "INSERT INTO t (id, status) VALUES (%s, %s)";
    String large = "x".repeat(32_000);
    List<String> texts =
        IntStream.rangeClosed(1, 300)
            .mapToObj(id -> insert.formatted(-id, "'" + large + "'"))
            .toList();

    Capture capture =
        Assertions.assertTimeoutPreemptively(
            Duration.ofSeconds(60),
            () ->
                capture(
                    connection -> {
                      try (PreparedStatement prepared =
                              connection.prepareStatement(insert.formatted("?", "?"));
                          Statement plain = connection.createStatement()) {
                        for (int id = 1; id <= 300; id++) {
                          prepared.setInt(1, -id);
                          prepared.setString(2, large);
                          prepared.addBatch();
                          plain.addBatch(texts.get(id - 1));
                        }
                        switch (form) {
                          case "prepared" -> prepared.executeBatch();
                          case "plain" -> plain.executeBatch();
                          default -> plain.execute(String.join(";", texts));
                        }
                      }
                    }));

    assertThat(db.number("SELECT count(*) FROM t WHERE id < 0")).isEqualTo(300);
    assertThat(capture).hasStatements(1);
    assertThat(capture.blindSpots())
        .singleElement()
        .asString()
        .contains(superuser ? "over 64 kB" : "may not load");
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
}
