package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The ways up and down a plan. None of them recurses, so a plan may be of any depth. */
final class PlanTree {
  private final Plan plan;
  private final Map<PlanNode, PlanNode> parents = new HashMap<>();

  PlanTree(Plan plan) {
    this.plan = plan;
    plan.nodes().forEach(node -> node.children().forEach(child -> parents.put(child, node)));
  }

  List<PlanNode> nodes() {
    return plan.nodes();
  }

  static boolean isSubquery(PlanNode node) {
    return Nodes.role(node).endsWith("Plan");
  }

  static boolean isJoin(PlanNode node) {
    return node.text("Join Type").isPresent();
  }

  /** As for DISTINCT, or a GROUP BY that computes nothing. */
  static boolean onlyRemovesDuplicates(PlanNode node) {
    return node.type().equals("Unique")
        || (node.properties().containsKey("Group Key")
            && node.text("Filter").isEmpty()
            && texts(node, "Output").stream()
                .allMatch(
                    output ->
                        texts(node, "Group Key").stream()
                            .anyMatch(key -> key.equals(output) || key.endsWith("." + output))));
  }

  /** The children that give the node its rows. */
  static List<PlanNode> inputs(PlanNode node) {
    return node.children().stream().filter(child -> !isSubquery(child)).toList();
  }

  /** The node, its first input, that one's first input, and so on to a scan or a leaf. */
  static List<PlanNode> drivingPath(PlanNode node) {
    List<PlanNode> path = new ArrayList<>(List.of(node));
    for (PlanNode next = node; !Nodes.scansTable(next) && !inputs(next).isEmpty(); path.add(next)) {
      next = inputs(next).get(0);
    }
    return path;
  }

  static Optional<PlanNode> drivingScan(PlanNode node) {
    List<PlanNode> path = drivingPath(node);
    return Optional.of(path.get(path.size() - 1)).filter(Nodes::scansTable);
  }

  /** The node and all below it. */
  static List<PlanNode> subtree(PlanNode node) {
    List<PlanNode> all = new ArrayList<>(List.of(node));
    for (int at = 0; at < all.size(); at++) {
      all.addAll(all.get(at).children());
    }
    return all;
  }

  Optional<PlanNode> parent(PlanNode node) {
    return Optional.ofNullable(parents.get(node));
  }

  /** The node and those above it, up to the top of its own query or subquery. */
  List<PlanNode> upFrom(PlanNode node) {
    List<PlanNode> path = new ArrayList<>(List.of(node));
    for (PlanNode next = node; !isSubquery(next) && parents.containsKey(next); path.add(next)) {
      next = parent(next).orElseThrow();
    }
    return path;
  }

  /** The texts under a key that may hold one or a list, such as Sort Key. */
  static List<String> texts(PlanNode node, String key) {
    return node.properties().get(key) instanceof List<?> list
        ? list.stream().map(String::valueOf).toList()
        : node.text(key).stream().toList();
  }
}
