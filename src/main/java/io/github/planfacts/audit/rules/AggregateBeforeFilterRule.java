package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableRead;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.audit.waste.WantedOrder;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.flow.Fold;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.flow.Yield;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.Optional;

/** The planner does not take a join's condition, or a LIMIT, down into an aggregate. */
final class AggregateBeforeFilterRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    return waste
        .work()
        .filter(work -> work.given() >= Thresholds.RATIO * work.needed())
        .flatMap(
            work ->
                PlanTree.upFrom(waste.scan().node()).stream()
                    .filter(work.flow().needed()::isComputedInVain)
                    .findFirst()
                    .filter(
                        node ->
                            Subplan.of(node).filter(Subplan::isCte).isEmpty()
                                || Yield.of(node) == Yield.GROUPED)
                    .map(node -> diagnosis(new Fold(node), waste.scan(), work.flow())));
  }

  private static Diagnosis diagnosis(Fold fold, TableScan scan, RowFlow flow) {
    Diagnosis words =
        Diagnosis.toRewrite(
            Cause.AGGREGATE_BEFORE_FILTER,
            "all %s %s are computed, and the statement then takes a few of them"
                .formatted(
                    Text.grouped(Math.rint(flow.rows(fold.node()))),
                    fold.node().is(NodeKind.WINDOW_AGG) ? "rows of the window" : "groups"),
            "Choose the wanted rows first, and compute only their groups, as in a LATERAL subquery");
    Optional<String> key =
        WantedOrder.keys(fold.keys(), scan).stream()
            .findFirst()
            .or(
                () ->
                    scan.criteria().stream()
                        .filter(test -> test.place() == Criterion.Place.JOIN)
                        .flatMap(test -> test.key().stream())
                        .map(Key::sql)
                        .findFirst());
    return key.filter(any -> Yield.of(fold.node()) == Yield.GROUPED)
        .map(
            column ->
                words.showing(
                    "FROM (the wanted rows) AS wanted, LATERAL (SELECT %s FROM %s %s WHERE %s = wanted.(its key) AND %s) AS totals"
                        .formatted(
                            Text.brief(String.join(", ", fold.computed()), 200),
                            scan.table().rootSql(),
                            Quoting.identifier(TableRead.stem(scan.node())),
                            column,
                            scan.ownConditions())))
        .orElse(words);
  }
}
