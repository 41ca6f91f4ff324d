package io.github.planfacts.plan.flow;

import static io.github.planfacts.plan.nodes.Qual.FILTER;
import static io.github.planfacts.plan.nodes.Qual.HASH_COND;
import static io.github.planfacts.plan.nodes.Qual.JOIN_FILTER;
import static io.github.planfacts.plan.nodes.Qual.MERGE_COND;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.JoinType;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How many of each node's rows the statement needs. The top node's all are, and each node passes
 * its need on to its inputs.
 */
public final class NeededRows {
  /**
   * Work that is thrown away out of an index's reach counts only at this ratio, since no fix can be
   * tried.
   */
  public static final double PLAIN_WASTE = 100;

  private final RowFlow flow;
  private final Map<PlanNode, Double> needed = new HashMap<>();
  private final Map<PlanNode, Double> probesOfList = new HashMap<>();
  private final Set<PlanNode> computedInVain = new HashSet<>();

  NeededRows(RowFlow flow) {
    this.flow = flow;
    for (PlanNode node : flow.plan().nodes()) {
      for (PlanNode child : node.children()) {
        double need =
            child.isSubplan() ? ofSubplan(new Subplan(child, node)) : ofInput(node, child);
        needed.put(child, Math.min(flow.rows(child), need));
      }
    }
  }

  public double of(PlanNode node) {
    return needed.getOrDefault(node, flow.rows(node));
  }

  /** Whether the node is a CTE or an aggregate that is computed whole, for a few of its rows. */
  public boolean isComputedInVain(PlanNode node) {
    return computedInVain.contains(node);
  }

  /** How many rows are tested against the NOT IN list that this node helps to make. */
  public Optional<Double> probesOfList(PlanNode node) {
    return Optional.ofNullable(probesOfList.get(node));
  }

  private double ofSubplan(Subplan subplan) {
    PlanNode top = subplan.top();
    if (subplan.isNegatedList()) {
      double probes = Math.max(flow.loops(top), flow.probes(subplan));
      PlanTree.drivingPath(top).forEach(node -> probesOfList.put(node, probes));
      return probes;
    }
    List<PlanNode> readers = subplan.readers();
    double kept = readers.stream().mapToDouble(flow::rows).sum();
    if (!readers.isEmpty() && PLAIN_WASTE * kept <= flow.rows(top)) {
      computedInVain.add(top);
      return kept;
    }
    return flow.rows(top);
  }

  private double ofInput(PlanNode parent, PlanNode input) {
    double all = flow.rows(input);
    return switch (Yield.of(parent)) {
      case ONE_FOR_ONE -> of(parent);
      case JOINED -> ofJoined(parent, input);
      case APPENDED -> inProportion(parent, all);
      case DISTINCT -> probesOfList(parent).orElseGet(() -> ofGroups(parent, all));
      case GROUPED -> ofGroups(parent, all);
      case FIRST_ROWS, COMPUTED, OTHER -> all;
    };
  }

  private double inProportion(PlanNode parent, double all) {
    return flow.rows(parent) > 0 ? all * of(parent) / flow.rows(parent) : all;
  }

  /** An anti join has to look at every row to know that it has no partner. */
  private double ofJoined(PlanNode join, PlanNode input) {
    boolean keepsUnmatched =
        join.clauses(FILTER).stream().anyMatch(clause -> !clause.operator().equals("OR"));
    return switch (JoinType.of(join)) {
      case FULL -> flow.rows(input);
      case ANTI -> ofPreserved(join, 0);
      case RIGHT_ANTI -> ofPreserved(join, 1);
      case LEFT -> keepsUnmatched ? ofPreserved(join, 0) : of(join);
      case RIGHT -> keepsUnmatched ? ofPreserved(join, 1) : of(join);
      default -> of(join);
    };
  }

  private double ofPreserved(PlanNode join, int side) {
    return Math.max(flow.rows(join.inputs().get(side)), flow.rows(join));
  }

  /**
   * An aggregate needs every row, unless it is a min or a max, or a join takes few of its groups.
   */
  private double ofGroups(PlanNode aggregate, double all) {
    if (Yield.extremeOf(aggregate).isPresent()) {
      return flow.loops(aggregate);
    }
    Optional<PlanNode> join =
        PlanTree.upFrom(aggregate).stream()
            .skip(1)
            .dropWhile(node -> Yield.of(node) == Yield.ONE_FOR_ONE)
            .findFirst()
            .filter(PlanNode::isJoin);
    if (join.isPresent() && takesFewGroups(join.get(), aggregate)) {
      computedInVain.add(aggregate);
      return all * Math.max(1, of(aggregate)) / flow.rows(aggregate);
    }
    return join.isEmpty() && Yield.of(aggregate) == Yield.DISTINCT
        ? inProportion(aggregate, all)
        : all;
  }

  private boolean takesFewGroups(PlanNode join, PlanNode aggregate) {
    double few = flow.rows(aggregate) / PLAIN_WASTE;
    return !aggregate.has(FILTER)
        && flow.loops(aggregate) == 1
        && Math.max(1, flow.rows(join)) <= few
        && join.inputs().stream().anyMatch(side -> flow.rows(side) <= few)
        && join.clauses(HASH_COND, MERGE_COND, JOIN_FILTER).stream()
            .allMatch(clause -> clause.tree().functions().findAny().isEmpty());
  }
}
