package io.github.planfacts.assertions;

import static io.github.planfacts.assertions.PlanAssertions.assertSoftly;
import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.planfacts.SetupException;
import io.github.planfacts.guard.Guard;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.CapturingDataSource;
import io.github.planfacts.sql.Sizes;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.support.OnItems;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** A block of claims that claims nothing is refused, wherever a block is taken. */
class EmptyClaimsTest extends OnItems {
  private static final Sql LOOKUP = Sql.of("SELECT * FROM t WHERE id = ?", 1);

  private static void isRefused(ThrowingCallable claim) {
    assertThatThrownBy(claim)
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("asserts nothing");
  }

  private Capture lookup() {
    CapturingDataSource source = CapturingDataSource.wrap(database.dataSource());
    return source.capture(
        () -> {
          try (Connection connection = source.getConnection();
              Statement statement = connection.createStatement()) {
            statement.execute("SELECT * FROM t WHERE id = 1");
          }
        });
  }

  @Test
  void byEveryMethodOfAGuard() {
    List<Consumer<Guard>> methods =
        List.of(
            Guard::holds,
            Guard::holdsForCustomPlan,
            Guard::holdsForGenericPlan,
            Guard::holdsIfIndexesAreForced,
            guard -> guard.failsWithout("t_pkey"),
            guard -> guard.survivesAnalyze(1));

    for (Consumer<Guard> method : methods) {
      isRefused(() -> method.accept(Guard.of(db, LOOKUP, plan -> {})));
      isRefused(() -> method.accept(Guard.ofExecution(db, LOOKUP, plan -> plan.as("a name"))));
    }
    Guard large = Guard.of(db, LOOKUP.at(Sizes.assumed()), plan -> {});
    isRefused(() -> large.survivesGrowth(2));
    isRefused(large::reportGrowth);
  }

  @Test
  void byACaptureAndBySoftAssertions() {
    isRefused(() -> assertThat(lookup()).plansOn("t", plan -> {}));
    isRefused(() -> assertSoftly(() -> {}));
    isRefused(() -> assertSoftly(() -> assertThat(db.explain(LOOKUP))));
  }

  @Test
  void aClaimBesideItDoesNotHideAnEmptyOne() {
    isRefused(
        () ->
            assertSoftly(
                () -> {
                  assertThat(db.explain(LOOKUP)).usesIndex("t_pkey");
                  Guard.of(db, LOOKUP, plan -> {}).holds();
                }));
    isRefused(() -> Guard.of(db, LOOKUP, plan -> assertSoftly(() -> {})).holds());
  }
}
