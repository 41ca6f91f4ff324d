package io.github.planfacts.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.planfacts.SetupException;
import io.github.planfacts.sql.instructions.Callgrind;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.SharedServer;
import java.sql.Connection;
import java.sql.SQLException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;
import org.postgresql.core.BaseConnection;

/** Each test skips without valgrind. */
class CallgrindCheck extends OnItems {
  private static Sql upTo(int id) {
    return Sql.of(
            "SELECT count(*) -- ; \\\n\nFROM t WHERE id <= ? AND status <> ?;", id, "it's\n\n\\")
        .with("enable_seqscan", "off");
  }

  @Test
  void theCountRepeatsAndGrowsWithTheWork() {
    Instructions counts = db.instructions(upTo(5_000));
    long once = counts.warm();

    assertThat(counts.first()).isGreaterThan(once);
    assertThat(db.instructions(upTo(5_000)).warm())
        .isCloseTo(once, Percentage.withPercentage(0.01));
    assertThat(db.instructions(upTo(10_000)).warm())
        .isCloseTo(2 * once, Percentage.withPercentage(2));
    assertThat(db.number("SELECT count(*) FROM pg_ls_dir('.') f WHERE f ~ '^planfacts_copy'"))
        .isZero();
  }

  @Test
  void anErrorIsNoCountAndTheSessionsSettingsApply() {
    db.execute("SET work_mem = '1234kB'");

    assertFails(
        () -> db.instructions(Sql.of("SELECT (current_setting('work_mem') || k)::int FROM t")),
        "1234kB1");
  }

  @Test
  void soDoThoseOfTheDatabaseAndOfTheApplication() {
    db.execute("ALTER DATABASE " + database.name() + " SET work_mem = '1234kB'");

    try (PgSession later = PgSession.open(database.dataSource())) {
      later.execute("SET app.unit = 'apples'");
      Sql both =
          Sql.of(
              "SELECT (current_setting('work_mem') || current_setting('app.unit', true) || k)::int FROM t WHERE id = 1");
      assertFails(() -> later.instructions(both), "1234kBapples");
    }
  }

  @Test
  void whatWouldGoUncountedIsRefused() {
    assertFails(() -> db.instructions(Sql.of("WITH gone AS (DELETE FROM t) SELECT 1")), "CTE");
    db.execute("CREATE TEMPORARY TABLE t (id int, status text)");
    assertFails(() -> db.instructions(upTo(1)), "permanent");
  }

  @Test
  void aStatementThatWouldBeCutShortIsRefused() {
    assertFails(() -> db.instructions(Sql.of("SELECT count(*) -- all;\n\nFROM t")), "empty line");
  }

  @Test
  void aCountOfZeroIsAnError() throws SQLException {
    try (Connection connection = database.dataSource().getConnection()) {
      assertFails(
          () ->
              new Callgrind(connection.unwrap(BaseConnection.class), "no_such_symbol")
                  .count(upTo(1)),
          "counted none");
    }
  }

  @Test
  void aTableThatTheCopyWouldLoseIsRefused() {
    db.execute("CREATE UNLOGGED TABLE fleeting (k int)");

    assertFails(() -> db.instructions(upTo(1)), "fleeting");
  }

  @Test
  void nothingRunsBesideAServerThatIsNotOurs() {
    try (SharedServer shared = new SharedServer();
        PgSession owner = shared.asOwner()) {
      assertThatThrownBy(() -> owner.instructions(Sql.of("SELECT 1")))
          .isInstanceOf(TestAbortedException.class)
          .hasMessageContaining("that planfacts started");
    }
  }

  private static void assertFails(ThrowingCallable counting, String message) {
    Throwable thrown = catchThrowable(counting);
    if (thrown instanceof TestAbortedException skip) {
      throw skip;
    }
    assertThat(thrown).isInstanceOf(SetupException.class).hasMessageContaining(message);
  }
}
