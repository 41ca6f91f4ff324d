package io.github.planfacts.sql;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.support.Fails;
import java.io.Writer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;
import org.postgresql.jdbc.PgConnection;

/** A statement that takes another way to the server must not slip past a capture's assertions. */
@ParameterizedClass
@ValueSource(booleans = {true, false})
class CaptureDetoursTest extends OnCapturedPool {
  private static final String BY_K = "SELECT * FROM t WHERE k = 7";

  @Test
  void aConnectionThatIsReachedAnotherWayIsCaptured() {
    Capture capture =
        capture(
            connection -> {
              Jdbc.execute(connection.unwrap(Connection.class), BY_K);
              Jdbc.execute(connection.getMetaData().getConnection(), BY_K);
              try (Statement statement = connection.createStatement()) {
                Jdbc.execute(statement.executeQuery(BY_K).getStatement().getConnection(), BY_K);
              }
            });

    assertThat(capture).hasStatements(4);
  }

  @Test
  void anUnwrappedStatementIsCapturedWithItsBinds() {
    Capture capture =
        capture(
            connection -> {
              try (PreparedStatement statement = connection.prepareStatement(BY_ID)) {
                statement.setInt(1, 7);
                ((PreparedStatement) statement.unwrap(PGStatement.class)).execute();
              }
            });

    assertThat(capture).hasStatements(1).looksUpByIndex("t");
  }

  @Test
  void aQueryAfterAnEmptyStatementOrUnderExplainAnalyzeIsCaptured() {
    Capture capture =
        capture(
            connection -> {
              Jdbc.execute(connection, "; " + BY_K);
              Jdbc.execute(connection, "EXPLAIN ANALYZE " + BY_K);
              Jdbc.execute(connection, "EXPLAIN " + BY_K);
            });

    assertThat(capture).hasStatements(2);
  }

  @Test
  void everyStatementOfABatchIsAudited() {
    Capture capture =
        capture(
            connection -> {
              try (Statement statement = connection.createStatement()) {
                statement.addBatch("UPDATE t SET k = k WHERE id = 7");
                statement.addBatch("UPDATE t SET k = k WHERE k = 7");
                statement.executeBatch();
              }
            });

    Fails.saying(() -> assertThat(capture).hasNoFindings(), "missing-index on public.t");
  }

  @Test
  void aConnectionThatIsUnwrappedToAClassIsABlindSpot() {
    Capture capture =
        capture(connection -> Jdbc.execute(connection.unwrap(PgConnection.class), BY_K));

    assertThat(capture.blindSpots()).singleElement().asString().contains("unwrapped to a class");
  }

  @Test
  void aBatchThatWasFilledBeforeTheBlockIsCaptured() throws SQLException {
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      statement.addBatch("DELETE FROM t WHERE id = 7");

      assertThat(source.capture(statement::executeBatch)).hasStatements(1).looksUpByIndex("t");
    }
  }

  @Test
  void aQueryInACopyIsCountedAndHasNoPlanToPass() {
    Capture capture =
        source.capture(
            () -> {
              try (Connection connection = source.getConnection()) {
                Jdbc.execute(connection, "SELECT * FROM t WHERE id = 7");
                connection
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY (" + BY_K + ") TO STDOUT", Writer.nullWriter());
              }
            });

    assertThat(capture).hasStatements(2);
    assertThatThrownBy(() -> assertThat(capture).hasNoSeqScanOn("t"))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("the driver's COPY");
  }
}
