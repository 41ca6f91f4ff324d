package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.ScanWork;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.flow.NeededRows;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.List;
import java.util.Optional;

/**
 * The waste is plain, though no other rule accounts for it. Where an index might not do better,
 * this stays silent.
 */
final class UnexplainedRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    TableScan scan = waste.scan();
    String advice =
        "Move the condition to where %s is read, in a form that an index can serve"
            .formatted(scan.table().shortName());
    return outOfReach(waste)
        .map(where -> Diagnosis.toRewrite(Cause.UNEXPLAINED, where, advice))
        .or(
            () ->
                waste
                    .work()
                    .filter(UnexplainedRule::keepsFewRows)
                    .flatMap(work -> scan.firstDecisive(UnexplainedRule::isOwnFilter))
                    .map(test -> ofFilter(test, scan)));
  }

  /** A sentence on where the rows are thrown away, if no index of their table can help there. */
  static Optional<String> outOfReach(Waste waste) {
    List<PlanNode> path = PlanTree.upFrom(waste.scan().node());
    return waste
        .work()
        .flatMap(work -> computedInVain(path, work).or(() -> comparedInVain(path, work)));
  }

  private static Optional<String> computedInVain(List<PlanNode> path, ScanWork work) {
    return path.stream()
        .filter(work.flow().needed()::isComputedInVain)
        .findFirst()
        .filter(any -> work.given() >= Thresholds.RATIO * work.needed())
        .flatMap(Subplan::of)
        .map(cte -> "the CTE " + cte.name() + " is computed whole, and filtered only afterwards");
  }

  private static Optional<String> comparedInVain(List<PlanNode> path, ScanWork work) {
    return path.stream()
        .flatMap(node -> node.conditions(Qual.JOIN_FILTER).stream())
        .findFirst()
        .filter(
            any ->
                work.compared() >= NeededRows.PLAIN_WASTE * Math.max(work.given(), work.needed()))
        .map(
            filter ->
                "its rows are compared %s times, by %s"
                    .formatted(Text.grouped(work.compared()), Text.brief(filter, 160)));
  }

  /** Whether fetching each of them by an index would take a fifth of the buffers. */
  static boolean keepsFewRows(ScanWork work) {
    return Cost.GAIN * (work.given() + 3 * work.loops()) <= work.done().buffers();
  }

  /** A test against a subquery is a join in other words, and may well need every row. */
  private static boolean isOwnFilter(Criterion test) {
    return test.place() == Criterion.Place.FILTER && !test.clause().sql().contains("SubPlan");
  }

  private static Diagnosis ofFilter(Criterion test, TableScan scan) {
    return test.key()
        .filter(key -> test.suitsBtree())
        .flatMap(scan::indexOn)
        .map(
            index ->
                Diagnosis.toRewrite(
                    Cause.UNEXPLAINED,
                    "%s could serve %s, but the planner did not choose it"
                        .formatted(index.name(), test.text()),
                    "Compare the plan's estimates with its rows, and look at the planner's settings"))
        .orElseGet(
            () ->
                Diagnosis.toRewrite(
                    Cause.UNEXPLAINED,
                    "no index that planfacts knows can serve " + test.text(),
                    "Add a condition that an index can serve"));
  }
}
