package io.github.planfacts.audit.waste;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How many of each node's rows the statement needs. The top node's all are, and each node passes
 * its need on to its inputs.
 */
final class NeededRows {
  /** Each row that these give is one row of their input. */
  private static final Set<String> PASS_ROWS_ON =
      Set.of(
          "Sort",
          "Incremental Sort",
          "Hash",
          "Materialize",
          "Memoize",
          "Result",
          "LockRows",
          "Subquery Scan",
          "Gather",
          "Gather Merge",
          "ProjectSet");

  /**
   * Work that is thrown away out of an index's reach counts only at this ratio, since no fix can be
   * tried.
   */
  static final double PLAIN_WASTE = 100;

  private final PlanTree tree;
  private final Flow flow;
  private final Map<PlanNode, Double> needed = new HashMap<>();
  private final Map<PlanNode, Double> probesOfList = new HashMap<>();
  private final Map<PlanNode, String> outOfReach = new HashMap<>();

  NeededRows(PlanTree tree, Flow flow) {
    this.tree = tree;
    this.flow = flow;
    Map<String, Double> keptOfCte = new HashMap<>();
    tree.nodes().stream()
        .filter(node -> node.type().equals("CTE Scan"))
        .forEach(
            scan ->
                keptOfCte.merge(scan.text("CTE Name").orElse(""), flow.rows(scan), Double::sum));
    for (PlanNode node : tree.nodes()) {
      for (PlanNode child : node.children()) {
        double need =
            PlanTree.isSubquery(child) ? ofSubquery(node, child, keptOfCte) : ofInput(node, child);
        needed.put(child, Math.min(flow.rows(child), need));
      }
    }
  }

  double of(PlanNode node) {
    return needed.getOrDefault(node, flow.rows(node));
  }

  /** A sentence on where the rows of this node are thrown away, if no index can help there. */
  Optional<String> outOfReach(PlanNode node) {
    return Optional.ofNullable(outOfReach.get(node));
  }

  /** How many rows are tested against the NOT IN list that this node helps to make. */
  OptionalDouble probesOfList(PlanNode node) {
    return probesOfList.containsKey(node)
        ? OptionalDouble.of(probesOfList.get(node))
        : OptionalDouble.empty();
  }

  private double ofSubquery(PlanNode parent, PlanNode subquery, Map<String, Double> keptOfCte) {
    if (Subqueries.isNegatedList(parent, subquery)) {
      double probes = Math.max(flow.loops(subquery), Subqueries.probes(parent, flow));
      PlanTree.drivingPath(subquery).forEach(node -> probesOfList.put(node, probes));
      return probes;
    }
    Double kept = keptOfCte.get(Subqueries.name(subquery));
    if (kept != null && PLAIN_WASTE * kept <= flow.rows(subquery)) {
      outOfReach.put(
          subquery,
          "the CTE "
              + Subqueries.name(subquery)
              + " is computed whole, and filtered only afterwards");
      return kept;
    }
    return flow.rows(subquery);
  }

  private double ofInput(PlanNode parent, PlanNode input) {
    double all = flow.rows(input);
    if (probesOfList.containsKey(parent) && PlanTree.onlyRemovesDuplicates(parent)) {
      return probesOfList.get(parent);
    }
    if (PASS_ROWS_ON.contains(parent.type())) {
      return of(parent);
    }
    if (PlanTree.isJoin(parent)) {
      return ofJoined(parent, input);
    }
    return switch (parent.type()) {
      case "Limit" -> all;
      case "Append", "Merge Append" ->
          flow.rows(parent) > 0 ? all * of(parent) / flow.rows(parent) : all;
      case "Aggregate", "Group", "Unique" -> ofAggregated(parent, all);
      default -> all;
    };
  }

  /** An anti join has to look at every row to know that it has no partner. */
  private double ofJoined(PlanNode join, PlanNode input) {
    String type = join.text("Join Type").orElse("");
    boolean seeksAbsence =
        type.contains("Anti")
            || type.equals("Full")
            || (List.of("Left", "Right").contains(type)
                && Nodes.clauses(join, "Filter").stream()
                    .anyMatch(clause -> !clause.operator().equals("OR")));
    if (!seeksAbsence) {
      return of(join);
    }
    PlanNode preserved = PlanTree.inputs(join).get(type.startsWith("Right") ? 1 : 0);
    return type.equals("Full") ? flow.rows(input) : Math.max(flow.rows(preserved), flow.rows(join));
  }

  /**
   * An aggregate needs every row, unless it is a min or a max, or a join takes few of its groups.
   */
  private double ofAggregated(PlanNode aggregate, double all) {
    if (WantedOrder.extremeOf(aggregate).isPresent()) {
      return flow.loops(aggregate);
    }
    PlanNode above = aggregate;
    do {
      above = PlanTree.isSubquery(above) ? null : tree.parent(above).orElse(null);
    } while (above != null && PASS_ROWS_ON.contains(above.type()));
    double groups = flow.rows(aggregate);
    boolean fewAreJoined =
        above != null
            && PlanTree.isJoin(above)
            && aggregate.text("Filter").isEmpty()
            && flow.loops(aggregate) == 1
            && PLAIN_WASTE * Math.max(1, flow.rows(above)) <= groups
            && PlanTree.inputs(above).stream()
                .anyMatch(side -> PLAIN_WASTE * flow.rows(side) <= groups)
            && Stream.of("Hash Cond", "Merge Cond", "Join Filter")
                .map(above::text)
                .flatMap(Optional::stream)
                .noneMatch(
                    condition ->
                        ExpressionParser.parse(condition).functions().findAny().isPresent());
    if (!fewAreJoined) {
      boolean isUnderJoin = above != null && PlanTree.isJoin(above);
      return PlanTree.onlyRemovesDuplicates(aggregate) && !isUnderJoin && groups > 0
          ? all * of(aggregate) / groups
          : all;
    }
    outOfReach.put(
        aggregate,
        "all "
            + Text.grouped(groups)
            + " groups are computed, and a join then takes a few of them");
    return all * Math.max(1, of(aggregate)) / groups;
  }
}
