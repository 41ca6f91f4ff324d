package io.github.planfacts.sql;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.assertions.CaptureAssert;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.support.Fails;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(booleans = {true, false})
class CaptureTest extends OnCapturedPool {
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

  @Test
  void aCaptureThatLacksAPlanMatchesNoBaseline() {
    Capture capture =
        capture(
            connection -> {
              Jdbc.text(connection, BY_ID, 1);
              Jdbc.execute(connection, "BEGIN; SELECT * FROM t; COMMIT");
            });

    assertThatThrownBy(() -> assertThat(capture).matchesBaseline("incomplete"))
        .hasMessageContaining("has no plan for");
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

  @Test
  void aCountThatMayLackAnotherThreadsStatementsNeverPasses() throws SQLException {
    Capture partial =
        source.capture(
            () -> {
              uncaptured(connection -> Jdbc.text(connection, BY_ID, 1));
              onAnotherThread(
                  () ->
                      uncaptured(
                          connection -> Jdbc.text(connection, "SELECT * FROM t WHERE k = 1")));
            });
    Capture beside =
        source.capture(
            () -> {
              uncaptured(connection -> Jdbc.text(connection, BY_ID, 1));
              onAnotherThread(
                  () ->
                      assertThat(capture(connection -> Jdbc.text(connection, BY_ID, 2)))
                          .hasStatements(1));
            });

    for (Consumer<CaptureAssert> claim :
        List.<Consumer<CaptureAssert>>of(
            all -> all.hasStatements(1),
            all -> all.hasStatementsAtMost(1),
            all -> all.repeatsNoStatementMoreThan(1),
            all -> all.looksUpByIndex("t"))) {
      assertThatThrownBy(() -> claim.accept(assertThat(partial)))
          .isInstanceOf(SetupException.class)
          .hasMessageContainingAll("cannot tell", "captureAllThreads");
      claim.accept(assertThat(beside));
    }
  }

  private static void onAnotherThread(Action action) throws Exception {
    FutureTask<Action> task =
        new FutureTask<>(
            () -> {
              action.run();
              return action;
            });
    new Thread(task).start();
    task.get();
  }

  @Test
  void aStatementIsJudgedAgainstTheTableThatItRead() throws SQLException {
    db.execute(
        "CREATE SCHEMA other; CREATE TABLE other.t AS TABLE t; CREATE INDEX ON other.t (k); ANALYZE other.t");

    Capture capture =
        capture(
            connection -> {
              Jdbc.text(connection, "SELECT * FROM t WHERE k = ?", 5);
              connection.setSchema("other");
            });
    Capture moving =
        capture(
            connection -> {
              connection.setSchema("public");
              Jdbc.text(
                  connection,
                  "SELECT set_config('search_path', 'other', false) FROM t WHERE k = 5");
            });

    db.execute("SET search_path = other");
    for (Capture each : List.of(capture, moving)) {
      Fails.saying(() -> assertThat(each).looksUpByIndex("t"), "a Seq Scan on t");
      assertThat(db.explain(each.statements().get(0))).usesSeqScanOn("public.t");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id = %s",
        "id = %s - 2 /* trace %<s */",
        "status = 'it''s %s'",
        "status = $x$%s$x$",
        "id IN (1%2$s)",
        "amount > -%s.5e1",
        "k = %3$s"
      })
  void repeatsAreSeenThroughInlinedLiterals(String condition) {
    Capture loop =
        capture(
            connection -> {
              for (int id = 1; id <= 3; id++) {
                Jdbc.execute(
                    connection,
                    "SELECT k AS k1 FROM t WHERE "
                        + condition.formatted(id, ", 2".repeat(id), id == 1 ? "NULL" : id));
              }
              Jdbc.execute(
                  connection, "SELECT k AS k2 FROM t WHERE " + condition.formatted(1, "", 1));
            });

    assertThat(loop).repeatsNoStatementMoreThan(3);
    Fails.saying(() -> assertThat(loop).repeatsNoStatementMoreThan(2), "3x  SELECT k AS k1");
  }

  @Test
  void aStatementThatWasPreparedBeforeTheCaptureIsSeen() throws SQLException {
    uncaptured(
        connection -> {
          try (PreparedStatement early = connection.prepareStatement(BY_ID)) {
            early.setInt(1, 7);

            assertThat(source.capture(early::executeQuery)).hasStatements(1).looksUpByIndex("t");
            assertThat(early.getConnection()).isSameAs(connection).isEqualTo(connection);
          }
        });
  }
}
