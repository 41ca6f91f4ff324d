package io.github.planfacts.plan.flow;

import static io.github.planfacts.plan.catalog.IndexSearch.FEW_ENTRIES;
import static io.github.planfacts.plan.catalog.IndexSearch.SELECTIVE_SHARE;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.JoinType;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.plan.nodes.Strategy;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.Comparator;
import java.util.Optional;

/**
 * Follows a scan's rows up the plan, to the filters that the planner could not push down to it: as
 * above a window function, a subquery, an aggregate, a CTE or a join.
 */
public record LaterFilters(RowFlow flow) {
  /**
   * Whether a node that scans no table throws away rows that it is given. A join must drop most.
   */
  public static boolean dropsInput(PlanNode node) {
    return node.isJoin()
        ? node.children().stream().anyMatch(child -> given(child) > 10 * given(node))
        : !node.scansTable() && node.has(Qual.FILTER, Qual.RUN_CONDITION);
  }

  Kept above(PlanNode node) {
    Optional<Subplan> cte = Subplan.of(node).filter(Subplan::isCte);
    if (cte.isPresent()) { // It is made once, so the reader that wants most of it counts.
      return cte.get().readers().stream()
          .filter(PlanNode::mayHaveRun)
          .map(reader -> by(reader, node).then(above(reader)))
          .max(Comparator.comparingDouble(Kept::share))
          .orElse(Kept.ALL);
    }
    return node.parent()
        .filter(parent -> standsFor(parent, node))
        .map(parent -> by(parent, node).then(above(parent)))
        .orElse(Kept.ALL);
  }

  /** Whether what the parent gives still stands for these rows, so that dropping it drops them. */
  private static boolean standsFor(PlanNode parent, PlanNode node) {
    return switch (Intake.of(parent, node)) {
      case SUBPLAN -> false;
      case RESCANNED -> !JoinType.of(parent).testsExistence();
      case LIMITED -> parent.estimate().rows() >= node.estimate().rows();
      default -> Strategy.of(parent) != Strategy.PLAIN;
    };
  }

  private Kept by(PlanNode node, PlanNode input) {
    if (!dropsInput(node) || !node.mayHaveRun()) {
      return Kept.ALL;
    }
    if (node.isJoin()) {
      return byJoin(node, input);
    }
    boolean grouped = Yield.of(node) == Yield.GROUPED;
    boolean cutsOff = node.has(Qual.RUN_CONDITION);
    // An execution that is stopped early can be lucky, so there the estimate counts.
    if (node.ran() && (grouped || cutsOff || !flow.mayBeStopped(node))) {
      double taken =
          cutsOff ? given(input) : given(node) + Counter.REMOVED_BY_FILTER.inAll(node).orElse(0);
      return new Kept(taken == 0 ? 1 : given(node) / taken, true, Optional.of(node));
    }
    if (grouped || cutsOff) { // A plan does not tell how many groups or partitions there are.
      return new Kept(0, false, Optional.of(node));
    }
    double share = estimatedShare(node, input);
    // The planner takes a third for any range of a computed column.
    return new Kept(share, share <= SELECTIVE_SHARE || share >= 0.5, Optional.of(node));
  }

  /** Each row that a join gives has one of each input, so no more of them can be wanted. */
  private Kept byJoin(PlanNode join, PlanNode input) {
    double share = given(join) / Math.max(given(input), 1);
    if (share > SELECTIVE_SHARE
        || (input.ran() && given(input) <= FEW_ENTRIES)
        || (flow.mayBeStopped(join) && estimatedShare(join, input) > SELECTIVE_SHARE)) {
      return Kept.ALL;
    }
    return new Kept(share, join.ran() || !join.is(NodeKind.MERGE_JOIN), Optional.of(join));
  }

  private static double estimatedShare(PlanNode node, PlanNode input) {
    return node.estimate().someRows() / input.estimate().someRows();
  }

  /** The rows that it gave in all its loops, or else those that the planner expects in one. */
  private static double given(PlanNode node) {
    return node.actualRows().orElse(node.estimate().rows());
  }
}
