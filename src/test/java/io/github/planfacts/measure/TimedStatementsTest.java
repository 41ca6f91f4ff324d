package io.github.planfacts.measure;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.OnItems;
import io.github.planfacts.support.SharedServer;
import org.junit.jupiter.api.Test;

/** Timings of statements that have no plan, or whose commit matters. */
class TimedStatementsTest extends OnItems {
  private static final Sql VACUUM = Sql.of("VACUUM t");

  @Test
  void createIndexIsTimedAndRolledBack() {
    Timing timing =
        Timing.of(
            db,
            Sql.of("CREATE INDEX made ON t (id) WHERE id < 0").named("empty"),
            Sql.of("CREATE INDEX made ON t (md5(repeat(k::text, 500)))").named("hashed"));

    assertThat(timing.faster("empty", "hashed", 2)).holds();
    assertThat(db.number("SELECT count(*) FROM pg_class WHERE relname = 'made'")).isZero();
  }

  @Test
  void vacuumIsTimedAfterItsResetAndUnderItsSettings() {
    Action bloat = () -> db.execute("UPDATE t SET k = k + 1 WHERE id <= 2000");
    Sql throttled = VACUUM.with("vacuum_cost_delay", "4").with("vacuum_cost_limit", "10");

    Timing timing =
        Timing.of(
            Variant.of(db, VACUUM.named("free")).after(bloat),
            Variant.of(db, throttled.named("throttled")).after(bloat));

    assertThat(timing.faster("free", "throttled", 2)).holds();
    assertThat(db.number("SELECT current_setting('vacuum_cost_limit')::int")).isEqualTo(200);
  }

  @Test
  void vacuumWithoutAResetIsRefused() {
    assertThatThrownBy(() -> Timing.of(db, VACUUM.named("a"), VACUUM.named("b")))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("after(reset)");
  }

  @Test
  void nothingCommitsInADatabaseThatIsNotOurs() {
    try (SharedServer shared = new SharedServer();
        PgSession owner = shared.asOwner()) {
      owner.execute("CREATE TABLE own (k int)");
      Variant index =
          Variant.of(owner, Sql.of("CREATE INDEX CONCURRENTLY made ON own (k)").named("a"))
              .after(() -> {});

      assertThatThrownBy(() -> Timing.of(index).median("a"))
          .hasMessageContaining("a database that planfacts made");
      assertThat(owner.number("SELECT count(*) FROM pg_class WHERE relname = 'made'")).isZero();
    }
  }

  @Test
  void writesThatDifferOnlyAtTheirCommitAreNotCalledEqual() {
    Sql update = Sql.of("UPDATE t SET k = 0 WHERE id = 1");

    assertThatThrownBy(
            () ->
                Timing.of(db, update.named("a"), update.with("commit_delay", "100000").named("b")))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("its commit is not timed")
        .hasMessageContaining("commit_delay");
  }
}
