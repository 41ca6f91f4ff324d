package io.github.planfacts.plan.flow;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Role;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The work of each node by itself. EXPLAIN's figures include the nodes below it. */
public final class OwnWork {
  /** What the work is counted in. */
  public enum Unit {
    BUFFERS,
    /** The planner's cost, for a plan that was not executed. */
    COST,
    /** The plan has neither, so its nodes have no work to ask for. */
    NONE
  }

  private final Map<PlanNode, Double> own = new HashMap<>();
  private final Unit unit;
  private final double total;

  public OwnWork(RowFlow flow) {
    Plan plan = flow.plan();
    if (flow.isMeasured() && plan.root().buffers().isPresent()) {
      unit = Unit.BUFFERS;
      divideBuffers(plan);
    } else if (flow instanceof EstimatedFlow estimated
        && Double.isFinite(estimated.cost(plan.root()))) {
      unit = Unit.COST;
      divideCost(estimated);
    } else {
      unit = Unit.NONE;
    }
    total = plan.nodes().stream().mapToDouble(this::of).sum();
  }

  public Unit unit() {
    return unit;
  }

  public double of(PlanNode node) {
    return own.getOrDefault(node, 0.0);
  }

  public double total() {
    return total;
  }

  private void divideBuffers(Plan plan) {
    for (PlanNode node : plan.nodes()) {
      double below =
          node.children().stream()
              .filter(child -> child.role() != Role.INIT_PLAN)
              .mapToDouble(OwnWork::buffers)
              .sum();
      own.put(node, Math.max(0, buffers(node) - below));
    }
    // An InitPlan or a CTE counts in the nodes that ask for its rows, not where it hangs.
    for (PlanNode node : plan.nodes()) {
      if (node.role() == Role.INIT_PLAN && buffers(node) > 0) {
        double left = buffers(node);
        for (PlanNode asker : Subplan.of(node).map(this::askers).orElse(List.of())) {
          double part = Math.min(left, of(asker));
          own.put(asker, of(asker) - part);
          left -= part;
        }
      }
    }
  }

  /**
   * EXPLAIN does not say which node ran an InitPlan. Of those that have enough buffers, a Gather
   * runs it for its workers and an Append to prune, before a condition or an output can.
   */
  private List<PlanNode> askers(Subplan subplan) {
    if (subplan.isCte()) {
      return subplan.readers();
    }
    Set<PlanNode> inside = Set.copyOf(PlanTree.subtree(subplan.top()));
    return PlanTree.subtree(subplan.user()).stream()
        .filter(node -> !inside.contains(node) && of(node) >= buffers(subplan.top()))
        .min(
            Comparator.comparing(
                    (PlanNode node) -> !node.kind().gathers() && !node.kind().appends())
                .thenComparing(node -> !subplan.isTestedBy(node))
                .thenComparing(PlanNode::scansTable))
        .stream()
        .toList();
  }

  private static double buffers(PlanNode node) {
    return (double) node.buffers().orElse(0);
  }

  /** Hands each node's cost down. Repeated children are least certain, so they get what is left. */
  private void divideCost(EstimatedFlow flow) {
    own.put(flow.plan().root(), flow.cost(flow.plan().root()));
    for (PlanNode node : flow.plan().nodes()) {
      for (boolean repeated : List.of(false, true)) {
        List<PlanNode> children =
            node.children().stream()
                .filter(child -> (flow.loops(child) > flow.loops(node)) == repeated)
                .toList();
        double wanted = children.stream().mapToDouble(flow::cost).sum();
        double given = Math.min(wanted, of(node));
        children.forEach(
            child -> own.put(child, wanted > 0 ? flow.cost(child) * given / wanted : 0));
        own.put(node, of(node) - given);
      }
    }
  }
}
