package io.github.planfacts.guard;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.assertions.PlanAssert;
import io.github.planfacts.assertions.PlanAssertions;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.Enforcement;
import io.github.planfacts.report.run.TestContext;
import java.util.List;
import java.util.function.Consumer;

/** A user's assertions about a plan, to enforce or only to try. */
record PlanClaim(Consumer<PlanAssert> assertions) {
  void enforce(Plan plan) {
    Enforcement.run(
        CurrentTest.context(), () -> assertions.accept(PlanAssertions.assertThat(plan)));
  }

  List<Judgement> judge(Plan plan, TestContext context) {
    return Enforcement.collect(context, () -> enforce(plan));
  }

  boolean surelyHolds(Plan plan, TestContext context) {
    return Judgement.worstOf(judge(plan, context)) == Verdict.HOLDS;
  }

  /** Where a false claim is the proof, one that cannot be told must not count as false. */
  boolean holds(Plan plan, TestContext context) {
    Judgement worst = judge(plan, context).stream().reduce(Judgement::orWorse).orElseThrow();
    if (worst.verdict() == Verdict.INCONCLUSIVE) {
      throw new SetupException(worst.explanation().get());
    }
    return worst.holds();
  }

  /**
   * A claim that is false to begin with would prove nothing by being false after a change. If it
   * is, the very judgements that say so are enforced, so that the guard cannot pass untried.
   */
  boolean holdsBeforeChange(Plan plan, TestContext context) {
    if (context.configuration().writesBaselines() && !surelyHolds(plan, context)) {
      enforce(plan); // This writes the baseline that it may lack.
    }
    List<Judgement> judgements = judge(plan, context);
    if (Judgement.worstOf(judgements) == Verdict.HOLDS) {
      return true;
    }
    context.listener().onPlan(plan);
    judgements.forEach(judgement -> Enforcement.enforce(context, judgement, AssertionError::new));
    return false;
  }
}
