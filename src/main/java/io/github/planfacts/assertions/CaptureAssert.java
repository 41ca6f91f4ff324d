package io.github.planfacts.assertions;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Failures;
import io.github.planfacts.internal.Origin;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Capture;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Assertions about all that a block of code ran. Each fails if the capture saw no statement, and
 * those about a table fail if no plan scans it.
 */
public final class CaptureAssert extends ClaimAssert<CaptureAssert, Capture> {
  private static final int SHOWN = 5;

  CaptureAssert(Capture actual) {
    super(actual, CaptureAssert.class);
  }

  /** Passes if the code ran exactly this many statements, one at least. A batch is one. */
  public CaptureAssert hasStatements(long expected) {
    return count("statements", actual.statements().size(), PlanChecks.Bound.exactly(expected));
  }

  /** Like {@link #hasStatements}, but fewer pass too. */
  public CaptureAssert hasStatementsAtMost(long most) {
    return count("statements", actual.statements().size(), PlanChecks.Bound.atMost(most));
  }

  /**
   * Passes if no statement's text was run more often than this: the mark of N+1 queries.
   *
   * <pre>{@code
   * assertThat(source.capture(() -> find(1))).repeatsNoStatementMoreThan(1);              // passes
   * assertThat(source.capture(() -> ids.forEach(this::find))).repeatsNoStatementMoreThan(1); // fails
   * }</pre>
   */
  public CaptureAssert repeatsNoStatementMoreThan(long times) {
    long most = actual.counts().values().stream().mapToLong(Long::longValue).max().orElse(0);
    return count("runs of one statement", most, PlanChecks.Bound.atMost(times));
  }

  /** {@link PlanAssert#hasNoSeqScanOn} for every plan that scans the table. */
  public CaptureAssert hasNoSeqScanOn(String table) {
    return plansOn(table, plan -> plan.hasNoSeqScanOn(table));
  }

  /** {@link PlanAssert#looksUpByIndex} for every plan that scans the table. */
  public CaptureAssert looksUpByIndex(String table) {
    return plansOn(table, plan -> plan.looksUpByIndex(table));
  }

  /**
   * Applies any assertions to every plan that scans the table, up to the first plan that fails.
   *
   * <pre>{@code
   * assertThat(capture).plansOn("orders", plan -> plan.usesIndex("by_customer").hasBuffersAtMost(20));
   * }</pre>
   */
  public CaptureAssert plansOn(String table, Consumer<PlanAssert> assertions) {
    requireEveryPlan();
    List<Plan> plans =
        actual.plans().stream().filter(plan -> !new Scans(plan).ofTable(table).isEmpty()).toList();
    if (plans.isEmpty()) {
      List<String> scanned =
          actual.plans().stream()
              .flatMap(plan -> new Scans(plan).tableNames().stream())
              .distinct()
              .toList();
      return conclude(
          new Finding("plans on " + table, "0", "plans", "expected one at least"),
          false,
          () ->
              message(
                  "a plan that scans " + table, "none does." + Text.suggestion(table, scanned)));
    }
    // One plan stands for all in the evidence: the first that fails, or else the first.
    Plan shown =
        plans.stream()
            .filter(
                plan ->
                    !Journal.unrecorded(
                        () -> Failures.holds(() -> assertions.accept(new PlanAssert(plan)))))
            .findFirst()
            .orElse(plans.get(0));
    assertions.accept(new PlanAssert(shown));
    return myself;
  }

  /** {@link PlanAssert#matchesBaseline} for all the plans, and how often each shape ran. */
  public CaptureAssert matchesBaseline(String name) {
    requireEveryPlan();
    if (actual.plans().isEmpty()) {
      return conclude(
          new Finding("baseline " + name, "", "", "expected plans"),
          false,
          () -> message("plans", "there are none."));
    }
    PlanChecks.Result result = BaselineCheck.of(name, actual.plans());
    return conclude(result.finding(), result.holds(), result.failure());
  }

  @Override
  boolean isGuard() {
    return true;
  }

  private void requireEveryPlan() {
    if (!actual.missingPlans().isEmpty()) {
      throw new SetupException(
          "The capture has no plan for %s.\nRun that by itself, or outside the capture; or assert on capture.plans()."
              .formatted(actual.missingPlans().get(0)));
    }
  }

  private CaptureAssert count(String what, long measured, PlanChecks.Bound bound) {
    if (actual.plans().stream()
        .flatMap(plan -> Origin.of(plan).stream())
        .anyMatch(Origin::standIn)) {
      throw new SetupException(
          "Counting statements is refused on a stand-in: it has no rows, so what the code runs for each row never ran. Count on a dataset with rows.");
    }
    String expected = bound.words() + " " + what;
    return conclude(
        new Finding(what, String.valueOf(measured), "statements", "expected " + expected),
        measured > 0 && bound.test().test((double) measured),
        () -> message(expected, "there were " + Text.grouped(measured) + "."));
  }

  private String message(String expected, String found) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Expected %s, but %s"
            .formatted(
                expected,
                actual.statements().isEmpty()
                    ? "the capture saw no statement.\nLikely    the code uses another DataSource or thread, answers from a cache, or flushes later"
                    : found));
    actual.counts().entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(SHOWN)
        .forEach(
            statement ->
                lines.add(
                    "  %sx  %s"
                        .formatted(
                            Text.grouped(statement.getValue().longValue()),
                            Text.brief(statement.getKey(), 200))));
    lines.addAll(actual.blindSpots());
    return String.join("\n", lines);
  }
}
