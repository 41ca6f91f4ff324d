package io.github.planfacts.audit;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.TestServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

class CaptureAuditTest extends OnItems {
  private static final String CHILD =
      "CREATE TABLE child AS SELECT id FROM t; ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES t ON DELETE CASCADE; ANALYZE child";

  private Capture capture(String statement, Object... binds) {
    return capture(database.dataSource(), statement, binds);
  }

  private static Capture capture(DataSource database, String statement, Object... binds) {
    CapturingDataSource source = CapturingDataSource.wrap(database);
    return source.capture(
        () -> {
          try (Connection connection = source.getConnection();
              PreparedStatement prepared =
                  Statements.prepare(connection, statement, List.of(binds))) {
            prepared.execute();
          }
        });
  }

  @Test
  void aWastefulStatementFailsWithItsFixAndAHealthyOnePasses() {
    assertThat(capture("SELECT * FROM t WHERE id = ?", 5)).hasNoFindings();
    assertThat(capture("INSERT INTO t SELECT -id FROM t WHERE id = ?", 5)).hasNoFindings();

    Fails.saying(
        () -> assertThat(capture("SELECT * FROM t WHERE k = ?", 5)).hasNoFindings(),
        "missing-index on public.t",
        "CREATE INDEX ON public.t (k);");
  }

  @Test
  void aChangeThatCannotBeRepeatedIsJudgedByItsOwnPlans() {
    db.execute(CHILD);

    Fails.saying(
        () -> assertThat(capture("DELETE FROM t WHERE id = ?", 5)).hasNoFindings(),
        "unindexed-foreign-key on public.child");
    Fails.saying(
        () -> assertThat(capture("INSERT INTO t SELECT -id FROM t WHERE k = ?", 6)).hasNoFindings(),
        "missing-index on public.t",
        "could not be run again");
  }

  @Test
  void aTableThatNoOtherConnectionSeesIsNoPass() {
    Capture capture =
        capture("CREATE TEMPORARY TABLE mine AS TABLE t; SELECT * FROM mine WHERE k = 5");

    assertThatThrownBy(() -> assertThat(capture).hasNoFindings())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("The table mine is temporary");
  }

  @Test
  void anEmptyCaptureFails() {
    Fails.saying(
        () -> assertThat(capture("SET jit = off")).hasNoFindings(), "the capture saw no statement");
  }

  @Test
  void aChangeWhoseTransactionIsStillOpenIsJudgedByItsOwnPlans() throws SQLException {
    db.execute(CHILD);
    CapturingDataSource source = CapturingDataSource.wrap(database.dataSource());
    try (Connection connection = source.getConnection()) {
      connection.setAutoCommit(false);
      Capture capture =
          source.capture(() -> Jdbc.execute(connection, "DELETE FROM t WHERE id = 5"));

      Fails.saying(
          () -> assertThat(capture).hasNoFindings(), "unindexed-foreign-key on public.child");
    }
  }

  @Test
  void aRoleThatTheCodeTookIsTakenAgain() throws SQLException {
    db.execute(
        "CREATE ROLE %s; GRANT SELECT ON t TO %<s; ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY mine ON t USING (k = 5)"
            .formatted(database.name()));
    CapturingDataSource source = CapturingDataSource.wrap(database.dataSource());
    try (Connection connection = source.getConnection()) {
      Jdbc.execute(connection, "SET ROLE " + database.name());
      Capture capture = source.capture(() -> Jdbc.execute(connection, "SELECT * FROM t"));

      Fails.saying(() -> assertThat(capture).hasNoFindings(), "on public.t");
    }
  }

  @Test
  void workThatAnOrdinaryRoleCannotSeeIsNoPass() {
    db.execute(
        CHILD
            + "; CREATE FUNCTION by_k(int) RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT id FROM t WHERE k = $1); END'"
            + "; CREATE PROCEDURE work() LANGUAGE sql AS 'SELECT by_k(1)'"
            + "; CREATE ROLE %s LOGIN PASSWORD 'app' IN ROLE pg_read_all_data, pg_write_all_data"
                .formatted(database.name()));
    DataSource ordinary = TestServer.as(database.name(), "app", database);

    for (String statement :
        List.of(
            "SELECT by_k(5)",
            "VALUES (by_k(5)), (by_k(6))",
            "DELETE FROM t WHERE id = 5",
            "CALL work()")) {
      assertThatThrownBy(() -> assertThat(capture(ordinary, statement)).hasNoFindings(), statement)
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("superuser with auto_explain can see");
    }
    db.execute("CREATE INDEX ON child (id); CREATE INDEX ON t (k)");
    assertThat(capture(ordinary, "DELETE FROM t WHERE id = 6")).hasNoFindings();
    assertThat(capture(ordinary, "SELECT by_k(7)")).hasNoFindings();
  }
}
