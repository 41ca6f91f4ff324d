package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import io.github.planfacts.SetupException;
import io.github.planfacts.assertions.PlanAssertions;
import io.github.planfacts.guard.Guard;
import io.github.planfacts.support.OnItems;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A trial cannot commit, whoever else uses its session or its connection. */
class SharedSessionTest extends OnItems {
  private static final Sql BY_AMOUNT = Sql.of("SELECT * FROM t WHERE amount = ?", 7);

  private void assertUntouched() {
    try (PgSession fresh = PgSession.open(database.dataSource())) {
      assertThat(fresh.explain(BY_AMOUNT).shape()).contains("t_amount");
      assertThat(fresh.number("SELECT count(*) FROM t")).isEqualTo(20_000);
    }
  }

  @Test
  void threadsThatShareASessionTakeTurns() {
    Runnable trials =
        () -> {
          for (int run = 0; run < 15; run++) {
            Guard.of(db, BY_AMOUNT, plan -> plan.looksUpByIndex("t"))
                .holds()
                .failsWithout("t_amount");
            assertThat(db.explain(BY_AMOUNT.withoutIndex("t_amount")).shape()).contains("Seq Scan");
            db.execute("SELECT 1");
          }
        };

    CompletableFuture.allOf(
            Stream.generate(
                    () -> CompletableFuture.runAsync(trials, task -> new Thread(task).start()))
                .limit(4)
                .toArray(CompletableFuture<?>[]::new))
        .join();

    assertUntouched();
  }

  /** A bind is set in the middle of the trial, and so can stand for another thread. */
  @ParameterizedTest
  @CsvSource({"COMMIT, true", "COMMIT, false", "ROLLBACK, true", "ROLLBACK, false"})
  void anEndFromOutsideCommitsNothingAndIsAnError(String ending, boolean autoCommit)
      throws SQLException {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setDataSource(database.dataSource());
      pool.setAutoCommit(autoCommit);
      pool.setMaximumPoolSize(1);
      Bind intruder =
          (statement, index) -> {
            statement.setInt(index, 7);

            try (Statement other = statement.getConnection().createStatement()) {
              other.execute(ending);
            } catch (SQLException refused) {
              assertThat(refused.getMessage()).contains("cannot be committed");
            }
          };
      try (PgSession shared = PgSession.open(pool)) {
        Throwable failure =
            catchThrowable(
                () ->
                    shared.explainAnalyze(
                        Sql.of("DELETE FROM t WHERE k = ?", intruder).withoutIndex("t_amount")));

        assertThat(failure).isInstanceOf(SetupException.class);
      }
      assertUntouched();
    }
  }

  @Test
  void aChangeOfRoleBetweenTwoExecutionsLosesNoCounter() {
    Sql scan = Sql.of("SELECT * FROM t WHERE k = 1");
    db.explainAnalyze(scan);

    PlanAssertions.assertThat(db.explainAnalyze(scan.with("role", "pg_read_all_data")))
        .hasRowsRemovedByFilter(19_999);
    db.execute("SET ROLE pg_read_all_data");
    PlanAssertions.assertThat(db.explainAnalyze(scan)).hasRowsRemovedByFilter(19_999);
  }
}
