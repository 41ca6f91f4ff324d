package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds where a plan goes through stored rows again and again. That work is counted to the table
 * that they came from.
 */
final class Rereads {
  private Rereads() {}

  /** The rows that were looked at again, and how many of those looks were needed. */
  record Count(double rows, double needed) {
    static final Count NONE = new Count(0, 0);
  }

  static Map<PlanNode, Count> in(PlanTree tree, Flow flow, NeededRows need) {
    Map<PlanNode, Count> byScan = new HashMap<>();
    for (PlanNode node : tree.nodes()) {
      boolean stores = node.type().equals("Materialize");
      boolean compares = PlanTree.isJoin(node) && !node.type().equals("Nested Loop");
      if (stores || compares) {
        PlanNode input = PlanTree.inputs(node).get(stores ? 0 : 1);
        double again = stores ? flow.rows(node) - flow.rows(input) : flow.rejected(node);
        if (again > 0) {
          PlanTree.drivingScan(input)
              .ifPresent(
                  scan ->
                      byScan.merge(
                          scan,
                          new Count(again, stores ? need.of(node) : flow.rows(node)),
                          (one, other) ->
                              new Count(one.rows() + other.rows(), one.needed() + other.needed())));
        }
      }
    }
    return byScan;
  }
}
