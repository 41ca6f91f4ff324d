package io.github.planfacts.guard;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.assertions.PlanAssert;
import io.github.planfacts.assertions.PlanAssertions;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.Console;
import io.github.planfacts.support.Fails;
import io.github.planfacts.support.Given;
import io.github.planfacts.support.OnItems;
import org.junit.jupiter.api.Test;

class GuardTest extends OnItems {
  private static final Sql BY_AMOUNT = Sql.of("SELECT * FROM t WHERE amount = ?", 7);

  private Guard lookup(Sql sql) {
    return Guard.of(db, sql, plan -> plan.looksUpByIndex("t"));
  }

  @Test
  void aSoundGuardPassesEveryTrialAndLeavesNoTrace() {
    lookup(BY_AMOUNT).holds().holdsIfIndexesAreForced().failsWithout("t_amount").survivesAnalyze(2);
    lookup(Sql.of("SELECT * FROM t WHERE id = ?", 7)).failsWithout("t_pkey");
    Guard.ofExecution(db, BY_AMOUNT, plan -> plan.hasBuffersAtMost(20))
        .holds()
        .failsWithout("t_amount");

    assertThat(db.number("SELECT count(*) FROM pg_index WHERE indrelid = 't'::regclass"))
        .isEqualTo(3);
  }

  @Test
  void bothPlansMustHold() {
    Guard open = lookup(Sql.of("SELECT * FROM t WHERE status = ?", "open")).holdsForCustomPlan();

    Fails.saying(open::holds, "[generic plan] Expected an indexed lookup in t");
  }

  @Test
  void onATinyTableTheIndexCanBeUsedThoughItIsNotChosen() {
    db.execute("DELETE FROM t WHERE id > 10; CREATE INDEX t_k ON t (k)");
    db.execute("VACUUM (FULL, ANALYZE) t");
    Guard tiny = lookup(Sql.of("SELECT * FROM t WHERE k = ? ORDER BY id", 5));

    Fails.saying(tiny::holds, "t: 1 page", "so small");
    Fails.saying(() -> tiny.failsWithout("t_k"), "[with its indexes]");
    tiny.holdsIfIndexesAreForced().failsWithout("t_k");
    db.execute("DROP INDEX t_k");
    Fails.saying(tiny::holdsIfIndexesAreForced, "no usable index");
  }

  @Test
  void anOrderedScanCanBeForcedTooButNoWalk() {
    db.execute("DELETE FROM t WHERE id > 10");
    db.execute("VACUUM (FULL, ANALYZE) t");

    lookup(Sql.of("SELECT * FROM t ORDER BY amount LIMIT 3"))
        .holdsIfIndexesAreForced()
        .failsWithout("t_amount");
    lookup(Sql.of("SELECT max(amount) FROM t")).holdsIfIndexesAreForced().failsWithout("t_amount");

    Sql walk = Sql.of("SELECT * FROM t WHERE k = 5 ORDER BY id LIMIT 1");
    Fails.saying(lookup(walk)::holdsIfIndexesAreForced, "[indexes forced]");
  }

  @Test
  void aGuardThatCannotFailIsFoundOut() {
    db.execute("CREATE INDEX t_spare ON t (amount)");

    Fails.saying(() -> lookup(BY_AMOUNT).failsWithout("t_amount"), "guards nothing", "t_spare");
    Fails.saying(
        () -> Guard.of(db, BY_AMOUNT, PlanAssert::hasNoSort).failsWithout("t_amount"),
        "guards nothing");
    lookup(BY_AMOUNT).failsWithout("t_amount", "t_spare");
  }

  @Test
  void aPlanThatFlipsWithItsStatisticsIsShown() {
    db.execute("UPDATE t SET amount = 7");

    Fails.saying(
        () -> lookup(BY_AMOUNT).survivesAnalyze(2), "flips between 2", "2 times:\n  Seq Scan on t");
    assertThat(db.explain(BY_AMOUNT)).as("The old statistics are back").usesIndex("t_amount");
  }

  @Test
  void anAnalyzeThatWouldDoNothingIsRefused() {
    assertThatThrownBy(() -> lookup(BY_AMOUNT.with("role", "pg_read_all_data")).survivesAnalyze(1))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("owner");
  }

  @Test
  void reportOnlyFailsNothingYetStillKnowsWhatIsFalse() {
    Guard unindexed = lookup(Sql.of("SELECT * FROM t WHERE k = 1"));

    String printed =
        reportingOnly(
            () -> {
              unindexed.holdsForCustomPlan();
              lookup(BY_AMOUNT).failsWithout("t_amount");
            });

    assertThat(printed).containsOnlyOnce("Reported only: ").contains("Seq Scan on t");
  }

  @Test
  void reportOnlyCoversCapturesAndNoOtherClaims() {
    Capture nothing = CapturingDataSource.wrap(database.dataSource()).capture(() -> {});

    assertThat(reportingOnly(() -> PlanAssertions.assertThat(nothing).hasStatements(1)))
        .contains("Reported only: ");
    Fails.saying(
        () -> reportingOnly(() -> PlanAssertions.assertThatFigure("one", 1, "").isEqualTo(2)),
        "Expected 2");
    Fails.saying(
        () -> reportingOnly(() -> PlanAssertions.assertSoftly(() -> assertThat(1).isEven())),
        "even");
  }

  private static String reportingOnly(Runnable claims) {
    return Console.during(() -> Given.setting("planfacts.guards", "report", claims));
  }
}
