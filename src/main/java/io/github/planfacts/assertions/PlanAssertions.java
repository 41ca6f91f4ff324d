package io.github.planfacts.assertions;

import io.github.planfacts.audit.Audit;
import io.github.planfacts.measure.Comparison;
import io.github.planfacts.measure.Crossing;
import io.github.planfacts.measure.QueryComparison;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.Enforcement;
import io.github.planfacts.sql.Capture;
import io.github.planfacts.sql.Sql;

/**
 * The entry point to every assertion of planfacts. In a {@code @PlanTest}, each assertion is also
 * recorded as a fact, whether it passes or fails.
 */
public final class PlanAssertions {
  private PlanAssertions() {}

  /** Assertions about a plan's nodes and counters. */
  public static PlanAssert assertThat(Plan plan) {
    return new PlanAssert(plan);
  }

  /** The assertion that an audit finds no waste in a statement. */
  public static StatementAssert assertThat(Audit audit, Sql statement) {
    return new StatementAssert(audit, statement);
  }

  /** Assertions about all that a block of code ran. */
  public static CaptureAssert assertThat(Capture capture) {
    return new CaptureAssert(capture);
  }

  /**
   * Lets every planfacts assertion in the block run, and then fails with all that did not hold. An
   * inconclusive one waits too, so it cannot hide a false one. A block without any is a set-up
   * error.
   *
   * <pre>{@code
   * assertSoftly(() -> assertThat(plan).looksUpByIndex("orders").hasNoSort().hasBuffersAtMost(20));
   * }</pre>
   */
  public static void assertSoftly(Runnable assertions) {
    Enforcement.softly(CurrentTest.context(), assertions);
  }

  /** The assertion that a claimed speed-up holds. */
  public static ComparisonAssert assertThat(Comparison comparison) {
    return new ComparisonAssert(comparison);
  }

  /** The assertion that two variants of a sweep change places. */
  public static CrossingAssert assertThat(Crossing crossing) {
    return new CrossingAssert(crossing);
  }

  /** Assertions about a statement on a candidate build, against the baseline. */
  public static QueryComparisonAssert assertThat(QueryComparison query) {
    return new QueryComparisonAssert(query);
  }

  /**
   * Assertions about any measured number, such as a size, under the name that the report gives it.
   */
  public static FigureAssert assertThatFigure(String name, Number measured, String unit) {
    return new FigureAssert(name, measured, unit);
  }
}
