package io.github.planfacts.assertions.checks;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.PlanTree;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.BooleanSupplier;

/**
 * The rows that filters and rechecks threw away. The server shows their average over a node's loops
 * as a whole number, so the true count is only known to lie in a range.
 */
public record RemovedRows(double least, double shown, double most) {
  private static final List<Counter> COUNTERS =
      List.of(
          Counter.REMOVED_BY_FILTER, Counter.REMOVED_BY_JOIN_FILTER, Counter.REMOVED_BY_RECHECK);

  /**
   * Of a plan whose indexes are not known. Where it shows no row lost to a recheck, none counts.
   */
  public static RemovedRows in(Plan plan) {
    return plan.nodes().stream()
        .map(node -> by(node, () -> false))
        .reduce(RemovedRows::plus)
        .orElseThrow();
  }

  static RemovedRows by(PlanNode node, Scans scans) {
    return by(node, () -> mayRecheck(node, scans));
  }

  private static RemovedRows by(PlanNode node, BooleanSupplier mayRecheck) {
    double loops = Counter.LOOPS.of(node).orElse(0);
    RemovedRows all = new RemovedRows(0, 0, 0);
    for (Counter counter : COUNTERS) {
      OptionalDouble total = counter.inAll(node);
      if (total.isPresent()
          && (total.getAsDouble() > 0
              || counter != Counter.REMOVED_BY_RECHECK
              || mayRecheck.getAsBoolean())) {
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

  /** Whether the true count may be more than 1% from the one that is shown. */
  public boolean isVague() {
    return most - shown > shown / 100;
  }

  RemovedRows plus(RemovedRows other) {
    return new RemovedRows(least + other.least, shown + other.shown, most + other.most);
  }

  /** A B-tree is exact, and so is a bitmap of B-trees until it runs out of memory. */
  private static boolean mayRecheck(PlanNode node, Scans scans) {
    return Counter.LOSSY_HEAP_BLOCKS.of(node).orElse(0) > 0
        || (node.index().isPresent()
            && scans.indexOf(node).flatMap(Relation::index).filter(Relation.Index::btree).isEmpty())
        || PlanTree.bitmapsOf(node).stream().anyMatch(bitmap -> mayRecheck(bitmap, scans));
  }
}
