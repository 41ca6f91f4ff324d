package io.github.planfacts.assertions;

import io.github.planfacts.Verdict;
import io.github.planfacts.assertions.checks.BaselineCheck;
import io.github.planfacts.assertions.checks.Bound;
import io.github.planfacts.assertions.checks.CaptureChecks;
import io.github.planfacts.audit.judging.CaptureAudit;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.Enforcement;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.sql.Capture;
import java.util.Iterator;
import java.util.function.Consumer;

/**
 * Assertions about all that a block of code ran. Each fails if the capture saw no statement, and
 * those about a table fail if no plan scans it. If other threads may have worked for the block
 * unseen, a claim that would pass is a set-up error.
 */
public final class CaptureAssert extends ClaimAssert<CaptureAssert, Capture> {
  private final CaptureChecks checks;

  CaptureAssert(Capture actual) {
    super(actual, CaptureAssert.class);
    this.checks = new CaptureChecks(actual.captured());
  }

  /** Passes if the code ran exactly this many statements, one at least. A batch is one. */
  public CaptureAssert hasStatements(long expected) {
    return conclude(checks.statements(Bound.exactly(expected)));
  }

  /** Like {@link #hasStatements}, but fewer pass too. */
  public CaptureAssert hasStatementsAtMost(long most) {
    return conclude(checks.statements(Bound.atMost(most)));
  }

  /**
   * Passes if no statement was run more often than this, which is the mark of N+1 queries. Texts
   * that differ only in their literals or comments count as one statement.
   *
   * <pre>{@code
   * assertThat(source.capture(() -> find(1))).repeatsNoStatementMoreThan(1);              // passes
   * assertThat(source.capture(() -> ids.forEach(this::find))).repeatsNoStatementMoreThan(1); // fails
   * }</pre>
   */
  public CaptureAssert repeatsNoStatementMoreThan(long times) {
    return conclude(checks.repeats(Bound.atMost(times)));
  }

  /**
   * Passes if no statement has a finding. Each distinct one is audited on a further connection of
   * the wrapped source, so the test's data should be committed and its pool should have one to
   * spare. Where a table has too few rows to show waste, assumed sizes are used too.
   */
  public CaptureAssert hasNoFindings() {
    if (actual.statements().isEmpty()) {
      return conclude(checks.none("statements", "findings"));
    }
    checks.requireEveryPlan();
    Judgement judgement =
        CaptureAudit.of(checks.captured(), CurrentTest.context().configuration()).hasNoFindings("");
    return conclude(checks.doubt("findings").map(judgement::orWorse).orElse(judgement));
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
   * Applies any assertions to every plan that scans the table, up to the first plan that fails. A
   * block that calls no assertion of planfacts is a set-up error.
   *
   * <pre>{@code
   * assertThat(capture).plansOn("orders", plan -> plan.usesIndex("by_customer").hasBuffersAtMost(20));
   * }</pre>
   */
  public CaptureAssert plansOn(String table, Consumer<PlanAssert> assertions) {
    checks.requireEveryPlan();
    TestContext context = CurrentTest.context();
    // One plan stands for all in the evidence: the first with the worst verdict.
    Plan shown = null;
    Verdict worst = Verdict.HOLDS;
    for (Iterator<Plan> plans = checks.plansOn(table).iterator();
        plans.hasNext() && worst != Verdict.BROKEN; ) {
      Plan plan = plans.next();
      Verdict verdict =
          Judgement.worstOf(
              Enforcement.collect(context, () -> assertions.accept(new PlanAssert(plan))));
      if (shown == null || (verdict != Verdict.HOLDS && verdict != worst)) {
        shown = plan;
        worst = verdict;
      }
    }
    if (shown == null) {
      return conclude(checks.noPlanOn(table));
    }
    assertions.accept(new PlanAssert(shown));
    return worst == Verdict.HOLDS
        ? checks.doubt("plans on " + table).map(this::conclude).orElse(myself)
        : myself;
  }

  /** {@link PlanAssert#matchesBaseline} for all the plans, and how often each shape ran. */
  public CaptureAssert matchesBaseline(String name) {
    checks.requireEveryPlan();
    if (actual.plans().isEmpty()) {
      return conclude(checks.none("plans", "baseline " + name));
    }
    return conclude(
        checks
            .doubt("baseline " + name)
            .orElseGet(() -> BaselineCheck.of(name, actual.plans(), CurrentTest.context())));
  }
}
