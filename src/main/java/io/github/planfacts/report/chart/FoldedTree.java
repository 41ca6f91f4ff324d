package io.github.planfacts.report.chart;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The nodes of a plan that a drawing has room for. It counts the others under those. */
final class FoldedTree {
  static final int MOST_NODES = 20;
  static final int MOST_CHILDREN = 6;

  private final Set<PlanNode> shown = new HashSet<>();
  private final Map<PlanNode, List<PlanNode>> below = new HashMap<>();
  private final Map<PlanNode, List<PlanNode>> folded = new HashMap<>();

  /** Takes the nodes in this order, each with those above it, for as long as they fit. */
  FoldedTree(Plan plan, Comparator<PlanNode> order) {
    shown.add(plan.root());
    for (PlanNode node : plan.nodes().stream().sorted(order).toList()) {
      List<PlanNode> path = new ArrayList<>();
      PlanNode above = node;
      for (; !shown.contains(above) && path.size() < MOST_NODES; above = parentOf(above)) {
        path.add(above);
      }
      if (shown.size() + path.size() <= MOST_NODES && shownChildrenOf(above) < MOST_CHILDREN) {
        shown.addAll(path);
      } else if (shown.size() == 1) {
        shown.addAll(path.subList(0, MOST_NODES / 2)); // The first is shown however deep it lies.
      }
    }
    Map<PlanNode, PlanNode> nearestShown = new HashMap<>();
    for (PlanNode node : plan.nodes().subList(1, plan.nodes().size())) {
      PlanNode holder = nearestShown.getOrDefault(parentOf(node), parentOf(node));
      if (!shown.contains(node)) {
        nearestShown.put(node, holder);
      }
      (shown.contains(node) ? below : folded)
          .computeIfAbsent(holder, first -> new ArrayList<>())
          .add(node);
    }
  }

  private long shownChildrenOf(PlanNode node) {
    return shown.stream().filter(other -> other.parent().filter(node::equals).isPresent()).count();
  }

  private static PlanNode parentOf(PlanNode node) {
    return node.parent().orElseThrow();
  }

  /** The shown nodes that hang from this one. */
  List<PlanNode> below(PlanNode node) {
    return below.getOrDefault(node, List.of());
  }

  /** The nodes that are only counted under this one. */
  List<PlanNode> foldedUnder(PlanNode node) {
    return folded.getOrDefault(node, List.of());
  }

  boolean isFolded() {
    return !folded.isEmpty();
  }
}
