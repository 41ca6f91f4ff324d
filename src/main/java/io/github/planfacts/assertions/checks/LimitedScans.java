package io.github.planfacts.assertions.checks;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.IndexSearch;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * Tells whether a LIMIT ends an ordered scan soon, as in a page of a list or in {@code max(id)}.
 */
final class LimitedScans {
  /** It may read this many rows for each that it returns. */
  private static final int READ_PER_ROW = 10;

  /** It may read this many in any case, if none is filtered out. */
  static final int FEW_ROWS = 100;

  /** The planner takes an unknown limit for a tenth of the rows, and rounds that. */
  private static final double MOST_SHARE = 1.05 * IndexSearch.SELECTIVE_SHARE;

  private static final Set<String> PASS_ROWS_ON =
      Set.of(
          "Append",
          "Gather Merge",
          "Group",
          "Hash Join",
          "Incremental Sort",
          "LockRows",
          "Merge Append",
          "Merge Join",
          "Nested Loop",
          "ProjectSet",
          "Result",
          "Subquery Scan",
          "Unique");

  private final Map<PlanNode, PlanNode> parents = new HashMap<>();
  private final Set<PlanNode> stopped;
  private final Scans scans;

  /** A Limit node, the node below it, and the share of the scan that comes before its first row. */
  private record Limit(PlanNode node, PlanNode input, double skippedShare) {}

  LimitedScans(Plan plan, Scans scans) {
    plan.nodes().forEach(parent -> parent.children().forEach(child -> parents.put(child, parent)));
    this.scans = scans;
    this.stopped = EarlyStops.in(plan, scans);
  }

  boolean mayBeStopped(PlanNode scan) {
    return stopped.contains(scan);
  }

  /** An execution must stop soon. So must the estimate, wherever an execution can just be lucky. */
  boolean stopsEarly(PlanNode scan, IndexSearch search) {
    Optional<Limit> above = limitAbove(scan);
    if (above.isEmpty() || search.entries().isEmpty()) {
      return false;
    }
    Limit limit = above.get();
    double entries = search.entries().getAsDouble();
    double keptShare = Math.min(rows(scan), rows(limit.input())) / Math.max(entries, 1);
    boolean keepsNearlyAll = keptShare >= 1 - MOST_SHARE;
    boolean unfiltered = keepsNearlyAll && scan.text("Filter").isEmpty();
    double share = Math.min(1, limit.skippedShare() + rows(limit.node()) / rows(limit.input()));
    boolean estimated =
        (unfiltered && share * entries <= FEW_ROWS)
            || (share <= MOST_SHARE && share * entries <= READ_PER_ROW * rows(limit.node()) + 1);
    if (Nodes.ran(scan)) {
      double read =
          scan.number("Actual Rows").orElse(0) + scan.number("Rows Removed by Filter").orElse(0);
      return (unfiltered || estimated)
          && (read <= FEW_ROWS
              || (read <= MOST_SHARE * tableRows(scan).orElse(entries)
                  && read <= READ_PER_ROW * limit.node().number("Actual Rows").orElse(0)));
    }
    // An estimate takes the wanted rows to be spread evenly, and they may all lie at the far end.
    // And for a limit that a sub-select gives, it is a guess that no custom plan ever checks.
    return estimated
        && (keepsNearlyAll || search.kind() == IndexSearch.Kind.KEYED)
        && !(EarlyStops.isUnknownLimit(limit.node(), limit.input())
            && limit.node().children().size() > 1);
  }

  boolean isUnderLimit(PlanNode scan) {
    return limitAbove(scan).isPresent();
  }

  /** Whether an OFFSET has the scan read and drop more of its table than a lookup may. */
  boolean skipsMuch(PlanNode scan) {
    double skipped = limitAbove(scan).map(Limit::skippedShare).orElse(0.0) * rows(scan);
    return skipped > FEW_ROWS && skipped > MOST_SHARE * tableRows(scan).orElse(Double.MAX_VALUE);
  }

  private OptionalDouble tableRows(PlanNode scan) {
    return scans.tableOf(scan).map(Relation::presentRows).orElse(OptionalDouble.empty());
  }

  /** The limit that takes an index scan's rows as they come, if there is one. */
  private Optional<Limit> limitAbove(PlanNode scan) {
    double skipped = 0;
    PlanNode below = scan;
    for (PlanNode above = parents.get(scan);
        above != null && scan.index().isPresent();
        below = above, above = parents.get(above)) {
      if (above.type().equals("Limit") && Nodes.role(below).equals("Outer")) {
        return Optional.of(new Limit(above, below, skipped + shareBeforeFirstRow(above, below)));
      }
      if (!passesRowsOn(above, below)) {
        break;
      }
      skipped += above.type().equals("Incremental Sort") ? shareBeforeFirstRow(above, below) : 0;
    }
    return Optional.empty();
  }

  private static boolean passesRowsOn(PlanNode parent, PlanNode child) {
    boolean feeds =
        Nodes.role(child)
            .matches(parent.type().equals("Merge Join") ? "Outer|Inner" : "Outer|Member|Subquery");
    return feeds
        && (PASS_ROWS_ON.contains(parent.type())
            || parent.text("Strategy").filter("Sorted"::equals).isPresent());
  }

  /** The share of its input that a node reads before its first row, as an OFFSET makes it do. */
  private static double shareBeforeFirstRow(PlanNode node, PlanNode input) {
    double start = input.number("Startup Cost").orElse(0);
    double run = input.number("Total Cost").orElse(0) - start;
    double ofSubSelects =
        node.children().stream()
            .filter(child -> !child.equals(input))
            .mapToDouble(child -> child.number("Total Cost").orElse(0))
            .sum();
    return run > 0
        ? Math.max(0, node.number("Startup Cost").orElse(0) - start - ofSubSelects) / run
        : 0;
  }

  private static double rows(PlanNode node) {
    return Math.max(node.number("Plan Rows").orElse(1), 1);
  }
}
