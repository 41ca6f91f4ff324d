package io.github.planfacts.assertions;

import io.github.planfacts.SetupException;
import io.github.planfacts.assertions.checks.BuildChecks;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.measure.builds.Behaviour;
import io.github.planfacts.measure.builds.Running;

/**
 * Assertions about a statement on a candidate build, against the baseline. Those about time and
 * instructions first assert the same result, since a quick wrong answer is no gain.
 */
public final class QueryComparisonAssert
    extends ClaimAssert<QueryComparisonAssert, QueryComparison> {

  QueryComparisonAssert(QueryComparison actual) {
    super(actual, QueryComparisonAssert.class);
  }

  /** Passes if both builds give the same rows, in any order. */
  public QueryComparisonAssert hasSameResult() {
    return conclude(BuildChecks.sameOnBothBuilds(actual, "result", actual.resultDifference()));
  }

  /** Passes if both plans have the same nodes, on the same tables and indexes. */
  public QueryComparisonAssert hasSamePlan() {
    return conclude(BuildChecks.samePlan(actual));
  }

  /** Passes if the candidate takes at least this many percent less time: 2 or more, below 100. */
  public QueryComparisonAssert isFasterByAtLeast(double percent) {
    require(percent >= 2 && percent < 100, "from 2 to below 100", percent);
    requireSameResult();
    PlanAssertions.assertThat(actual.faster(100 / (100 - percent))).holds();
    return myself;
  }

  /** Passes if the candidate takes at most this many percent more time. */
  public QueryComparisonAssert isNoSlowerThanBy(double percent) {
    require(percent > 0, "above 0", percent);
    requireSameResult();
    PlanAssertions.assertThat(actual.noSlower(1 + percent / 100)).holds();
    return myself;
  }

  /**
   * Passes if the candidate's warm instructions are at most this percentage of the baseline's: 101
   * allows 1% more, and 95 demands 5% fewer. Skips the running test without valgrind.
   */
  public QueryComparisonAssert runsNoMoreInstructionsThan(double percentOfBaseline) {
    require(percentOfBaseline > 0, "above 0", percentOfBaseline);
    requireSameResult();
    return conclude(BuildChecks.instructions(actual, percentOfBaseline));
  }

  /** The same for the planner's instructions. */
  public QueryComparisonAssert plansInNoMoreInstructionsThan(double percentOfBaseline) {
    require(percentOfBaseline > 0, "above 0", percentOfBaseline);
    requireSameResult();
    return conclude(BuildChecks.planningInstructions(actual, percentOfBaseline));
  }

  /**
   * The gate of the command {@code compare}. It fails if the result or the plan differs, or if the
   * candidate takes more buffers, over 25% more time or over 2% more instructions. What cannot be
   * judged, such as instructions without valgrind, is recorded as skipped.
   */
  public QueryComparisonAssert isNoWorse() {
    PlanAssertions.assertSoftly(
        () -> {
          Behaviour observed = actual.soFar().observed();
          if (observed.rows().vary()) {
            actual.omit("results", "They differ between two servers of the baseline.");
          } else if (!observed.running().is(Running.Mode.PLANNED)) {
            hasSameResult();
          }
          if (observed.plans().isPresent()) {
            hasSamePlan();
            BuildChecks.buffers(actual.name(), observed).forEach(this::conclude);
          }
          if (Configuration.read().timingsOff()) {
            actual.omit("times", "Timings are off.");
          } else {
            PlanAssertions.assertThat(actual.noSlower(BuildChecks.MOST_TIME)).holds();
          }
          if (observed.plans().isPresent() && actual.tryToCount()) {
            BuildChecks.instructionGates(actual).forEach(this::conclude);
          }
        });
    return myself;
  }

  private void requireSameResult() {
    if (actual.resultDifference().isPresent()) {
      hasSameResult();
    }
  }

  private static void require(boolean inRange, String range, double percent) {
    if (!inRange || !Double.isFinite(percent)) {
      throw new SetupException(
          "The percentage must be " + range + ", not " + percent + ". For 5%, give 5.");
    }
  }
}
