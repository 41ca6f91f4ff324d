package io.github.planfacts.assertions.checks;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import io.github.planfacts.report.judgement.Judgement;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Supplier;

/**
 * Makes the judgement of one claim about a plan. What the claim is about decides what a failure
 * offers as its likely cause.
 *
 * @param nodes those that a failure marks
 * @param switches the planner's switches that could keep the claim from holding
 * @param wantsNoHeapFetches whether a VACUUM could make it hold
 */
record PlanJudge(
    Plan plan, List<PlanNode> nodes, List<String> switches, boolean wantsNoHeapFetches) {
  record Measured(String what, String value, String unit) {}

  PlanJudge(Plan plan, List<PlanNode> nodes) {
    this(plan, nodes, List.of(), false);
  }

  Judgement count(
      String name,
      String unit,
      Bound bound,
      OptionalDouble counted,
      String who,
      String whenAbsent) {
    String expected = Text.withUnit(bound.words(), name);
    if (counted.isEmpty()) {
      return new PlanJudge(plan, plan.scans(), switches, false)
          .judge(
              new Measured(name, "", unit),
              false,
              expected,
              () -> "none were counted: " + whenAbsent);
    }
    // From 18 a node's rows have two decimals, so rows times loops may miss a whole number.
    double total = Math.rint(counted.getAsDouble());
    return judge(
        new Measured(name, Text.plain(total), unit),
        bound.test().test(total),
        expected,
        () -> who + " " + Text.grouped(total));
  }

  Judgement judge(Measured measured, boolean holds, String expected, Supplier<String> found) {
    return judge(measured, Fact.verdictOf(holds), expected, found);
  }

  Judgement judge(Measured measured, Verdict verdict, String expected, Supplier<String> found) {
    String name = Fact.name(PlanOrigin.nameOf(plan), measured.what());
    String doubt = verdict == Verdict.INCONCLUSIVE ? "planfacts cannot tell: " : "";
    return new Judgement(
        Judgement.Subject.PLAN,
        Fact.of(name, measured.value(), measured.unit(), verdict, "expected " + expected),
        () -> PlanMessage.of(this, "Expected " + expected + ", but " + doubt + found.get() + "."),
        List.of(new Focus(plan, nodes)));
  }
}
