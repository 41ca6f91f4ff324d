package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.flow.Yield;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads from the joins above a scan which tests its rows have to pass there. */
final class JoinCriteria {
  private JoinCriteria() {}

  /** Each has the share of the rows that pass it. */
  static List<Criterion> of(TableScan scan, ScanWork work) {
    List<PlanNode> joins =
        PlanTree.upFrom(scan.node()).stream()
            .takeWhile(node -> !Yield.of(node).needsAllRows() && !node.is(NodeKind.LIMIT))
            .filter(PlanNode::isJoin)
            .toList();
    List<Criterion> criteria = new ArrayList<>();
    int lastJoinsFirst = 0;
    double left = Math.max(1, work.given() + work.compared());
    for (PlanNode join : joins) {
      List<Clause> own =
          conditions(join, scan.node())
              .flatMap(condition -> TableRead.clausesAbout(scan.node(), condition).stream())
              .filter(clause -> clause.tree().hasColumn())
              .distinct()
              .toList();
      double after = Math.min(left, Math.max(0.5, Math.max(work.needed(), work.flow().rows(join))));
      double share = after / left;
      left = after;
      lastJoinsFirst = own.isEmpty() ? lastJoinsFirst : criteria.size();
      own.forEach(
          clause ->
              criteria.add(Criterion.of(clause, Criterion.Place.JOIN, scan.table()).withShare(1)));
      // What a join of other tables throws away came in through this table's last join.
      for (int at = lastJoinsFirst; at < criteria.size(); at++) {
        criteria.set(at, criteria.get(at).withShare(criteria.get(at).share() * share));
      }
    }
    return criteria;
  }

  /** A nested loop has its condition in the scan on its inner side. */
  private static Stream<String> conditions(PlanNode join, PlanNode scan) {
    Optional<PlanNode> inner =
        PlanTree.drivingScan(join.inputs().get(1))
            .filter(other -> join.is(NodeKind.NESTED_LOOP) && !other.alias().equals(scan.alias()));
    return Stream.concat(
        join.conditions(Qual.HASH_COND, Qual.MERGE_COND, Qual.JOIN_FILTER, Qual.FILTER).stream(),
        inner.stream()
            .flatMap(other -> other.conditions(Qual.INDEX_COND, Qual.RECHECK_COND).stream()));
  }
}
