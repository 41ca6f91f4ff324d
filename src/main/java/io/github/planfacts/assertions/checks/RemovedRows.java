package io.github.planfacts.assertions.checks;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.List;
import java.util.OptionalDouble;

/**
 * The rows that filters and rechecks threw away. The server shows their average over a node's loops
 * as a whole number, so the true count is only known to lie in a range.
 */
record RemovedRows(double least, double shown, double most) {
  private static final String RECHECK = "Rows Removed by Index Recheck";
  private static final List<String> KEYS =
      List.of("Rows Removed by Filter", "Rows Removed by Join Filter", RECHECK);

  static RemovedRows by(PlanNode node, Scans scans) {
    double loops = node.number("Actual Loops").orElse(0);
    RemovedRows all = new RemovedRows(0, 0, 0);
    for (String key : KEYS) {
      OptionalDouble total = node.total(key);
      if (total.isPresent()
          && (total.getAsDouble() > 0 || !key.equals(RECHECK) || mayRecheck(node, scans))) {
        double rounding = Math.floor(loops / 2);
        all =
            all.plus(
                new RemovedRows(
                    Math.max(0, total.getAsDouble() - rounding),
                    total.getAsDouble(),
                    total.getAsDouble() + rounding));
      }
    }
    return all;
  }

  RemovedRows plus(RemovedRows other) {
    return new RemovedRows(least + other.least, shown + other.shown, most + other.most);
  }

  /** A B-tree is exact, and so is a bitmap of B-trees until it runs out of memory. */
  private static boolean mayRecheck(PlanNode node, Scans scans) {
    return node.number("Lossy Heap Blocks").orElse(0) > 0
        || (node.index().isPresent()
            && scans.indexOf(node).flatMap(Relation::index).filter(Relation.Index::btree).isEmpty())
        || Nodes.bitmapsOf(node).stream().anyMatch(bitmap -> mayRecheck(bitmap, scans));
  }
}
