package io.github.planfacts.assertions.checks;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.IndexSearch;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Follows a scan's rows up the plan, to the filters that the planner could not push down to it: as
 * above a window function, a subquery, an aggregate, a CTE or a join.
 */
final class LaterFilters {
  static final Kept ALL = new Kept(1, true, Optional.empty());

  private final Plan plan;
  private final Predicate<PlanNode> mayBeStopped;
  private final Map<PlanNode, PlanNode> parents = new HashMap<>();

  /**
   * The share of a scan's rows that is wanted in the end.
   *
   * @param known false if the plan does not tell the share, and so it may be anything
   * @param by the lowest node that drops some
   */
  record Kept(double share, boolean known, Optional<PlanNode> by) {
    private Kept then(Kept above) {
      return new Kept(share * above.share, known && above.known, by.or(above::by));
    }
  }

  LaterFilters(Plan plan, Predicate<PlanNode> mayBeStopped) {
    this.plan = plan;
    this.mayBeStopped = mayBeStopped;
    plan.nodes().forEach(parent -> parent.children().forEach(child -> parents.put(child, parent)));
  }

  /** This is all of them, unless most are dropped. */
  Kept of(PlanNode scan) {
    Kept kept = above(scan);
    return kept.share() < 0.5 ? kept : ALL;
  }

  private Kept above(PlanNode node) {
    Optional<String> cte = node.text("Subplan Name").filter(name -> name.startsWith("CTE "));
    if (cte.isPresent()) {
      return byReaders(node, cte.get().substring("CTE ".length()));
    }
    PlanNode parent = parents.get(node);
    return parent == null || !isInput(node, parent) ? ALL : by(parent, node).then(above(parent));
  }

  /** A CTE is made once, so the reader that wants most of it counts. */
  private Kept byReaders(PlanNode cte, String name) {
    // A CTE inside this one may have the same name.
    List<PlanNode> readers =
        plan.nodes().stream()
            .filter(node -> node.type().equals("CTE Scan") && Nodes.mayHaveRun(node))
            .filter(node -> node.text("CTE Name").equals(Optional.of(name)))
            .filter(node -> cteOf(node, name).equals(Optional.of(cte)))
            .toList();
    return readers.stream()
        .map(reader -> by(reader, cte).then(above(reader)))
        .max((one, other) -> Double.compare(one.share(), other.share()))
        .orElse(ALL);
  }

  private Optional<PlanNode> cteOf(PlanNode reader, String name) {
    for (PlanNode below = null, node = reader;
        node != null;
        below = node, node = parents.get(node)) {
      for (PlanNode child : node.children()) {
        if (!child.equals(below) && child.text("Subplan Name").equals(Optional.of("CTE " + name))) {
          return Optional.of(child);
        }
      }
    }
    return Optional.empty();
  }

  /** Whether what the parent gives still stands for these rows, so that dropping it drops them. */
  private static boolean isInput(PlanNode node, PlanNode parent) {
    boolean looksForOne =
        Nodes.role(node).equals("Inner")
            && parent.type().equals("Nested Loop")
            && parent.text("Join Type").orElse("").matches("Semi|Anti");
    boolean cuts =
        parent.type().equals("Limit")
            && parent.number("Plan Rows").orElse(0) < node.number("Plan Rows").orElse(0);
    boolean givesOneRow = parent.text("Strategy").equals(Optional.of("Plain"));
    return !Nodes.role(node).endsWith("Plan") && !looksForOne && !cuts && !givesOneRow;
  }

  private Kept by(PlanNode node, PlanNode input) {
    if (!Nodes.dropsInput(node) || !Nodes.mayHaveRun(node)) {
      return ALL;
    }
    if (node.text("Join Type").isPresent()) {
      return byJoin(node, input);
    }
    boolean grouped = node.text("Strategy").isPresent() || node.type().equals("Group");
    boolean cutsOff = node.text("Run Condition").isPresent();
    // An execution that is stopped early can be lucky, so there the estimate counts.
    if (Nodes.ran(node) && (grouped || cutsOff || !mayBeStopped.test(node))) {
      double given = Nodes.rowsInAll(node);
      double taken =
          cutsOff ? Nodes.rowsInAll(input) : given + node.total("Rows Removed by Filter").orElse(0);
      return new Kept(taken == 0 ? 1 : given / taken, true, Optional.of(node));
    }
    if (grouped || cutsOff) { // A plan does not tell how many groups or partitions there are.
      return new Kept(0, false, Optional.of(node));
    }
    double share = estimate(node) / estimate(input);
    // The planner takes a third for any range of a computed column.
    return new Kept(share, share <= IndexSearch.SELECTIVE_SHARE || share >= 0.5, Optional.of(node));
  }

  /** Each row that a join gives has one of each input, so no more of them can be wanted. */
  private Kept byJoin(PlanNode join, PlanNode input) {
    double share = Nodes.rowsInAll(join) / Math.max(Nodes.rowsInAll(input), 1);
    boolean mayEndEarly = join.type().equals("Merge Join");
    if (share > IndexSearch.SELECTIVE_SHARE
        || (Nodes.ran(input) && Nodes.rowsInAll(input) <= LimitedScans.FEW_ROWS)
        || (mayBeStopped.test(join)
            && estimate(join) > IndexSearch.SELECTIVE_SHARE * estimate(input))) {
      return ALL;
    }
    return new Kept(share, Nodes.ran(join) || !mayEndEarly, Optional.of(join));
  }

  private static double estimate(PlanNode node) {
    return Math.max(node.number("Plan Rows").orElse(1), 1);
  }
}
