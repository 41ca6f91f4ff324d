package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.flow.Limit;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.Qual;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Under a LIMIT the planner reads a table from its start, if it expects many rows to match. */
final class HopefulLimitRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    TableScan scan = waste.scan();
    PlanNode node = scan.node();
    if (!node.is(NodeKind.SEQ_SCAN)
        || !node.has(Qual.FILTER)
        || Limit.above(node).filter(limit -> Cost.GAIN * limit.shareRead(1) <= 1).isEmpty()) {
      return Optional.empty();
    }
    Optional<Key> key =
        scan.criteria().stream()
            .filter(
                test ->
                    test.isOnColumn()
                        && test.suitsBtree()
                        && test.place() == Criterion.Place.FILTER)
            .sorted(Comparator.comparing(test -> test.kind() != Criterion.Kind.RANGE))
            .flatMap(test -> test.key().stream())
            .findFirst();
    return key.map(
        column ->
            new Diagnosis(
                    Cause.LIMIT_HOPES_FOR_EARLY_ROWS,
                    "the planner expects so many rows to match that a Seq Scan would end early, but they are few or come late",
                    List.of(Candidate.WITHOUT_SEQ_SCANS),
                    Optional.of(
                        "Ask for the rows in the order of an index, so that the planner takes it"
                            + (scan.validIndexes().anyMatch(index -> scan.canSearch(index, column))
                                ? ""
                                : ". That needs an index on the compared columns, with "
                                    + column.sql()
                                    + " last")))
                .showing("ORDER BY " + column.sql()));
  }
}
