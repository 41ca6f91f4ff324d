package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.ScanWork;
import io.github.planfacts.audit.waste.TableRead;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.Optional;
import java.util.stream.Collectors;

/** NOT IN with a subquery cannot become a join, because of what a null in the list would mean. */
final class NotInSubqueryRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    return waste
        .work()
        .flatMap(
            work ->
                PlanTree.subplanAround(waste.scan().node())
                    .flatMap(list -> of(list, waste.scan(), work)));
  }

  private static Optional<Diagnosis> of(Subplan list, TableScan scan, ScanWork work) {
    // Duplicates that are removed on the way were read for the list too.
    boolean isJoined = PlanTree.upFrom(scan.node()).stream().anyMatch(PlanNode::isJoin);
    double listed = Math.max(work.flow().rows(list.top()), isJoined ? 0 : work.given());
    return work.flow()
        .needed()
        .probesOfList(list.top())
        .filter(probes -> listed >= Math.max(Thresholds.ROWS, Thresholds.RATIO * probes))
        .map(probes -> diagnosis(list, scan, probes));
  }

  private static Diagnosis diagnosis(Subplan list, TableScan scan, double probes) {
    String table = scan.table().shortName();
    String columns =
        ExpressionList.OUTPUT.of(list.top()).stream()
            .map(text -> TableRead.clausesAbout(scan.node(), text).get(0).sql())
            .collect(Collectors.joining(", "));
    return Diagnosis.toRewrite(
        Cause.NOT_IN_SUBQUERY,
        (list.isHashed()
                ? "NOT IN reads its whole list from %s to test only %s"
                : "NOT IN reads its list from %s again for every row that it tests, %s in all")
            .formatted(table, Text.counted((long) Math.ceil(probes), "row")),
        "Write NOT EXISTS (SELECT FROM %s WHERE %s = the outer value), which can use an index on %<s. The two differ where either side is null"
            .formatted(table, columns));
  }
}
