package io.github.planfacts.plan.flow;

import static io.github.planfacts.plan.nodes.ExpressionList.GROUP_KEY;
import static io.github.planfacts.plan.nodes.ExpressionList.OUTPUT;
import static io.github.planfacts.plan.nodes.ExpressionList.SORT_KEY;
import static io.github.planfacts.plan.nodes.Qual.FILTER;
import static io.github.planfacts.plan.nodes.Qual.HASH_COND;
import static io.github.planfacts.plan.nodes.Qual.JOIN_FILTER;
import static io.github.planfacts.plan.nodes.Qual.MERGE_COND;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Identifiers;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.JoinType;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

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
  private final Set<PlanNode> readInVain = new HashSet<>();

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

  /** Whether the node reads whole groups, and keeps only the first rows of each. */
  public boolean readsGroupsInVain(PlanNode node) {
    return readInVain.contains(node);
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
      case JOINED ->
          dropsAllButTheLast(parent)
              ? ofFirstRows(parent, flow.rows(parent), all)
              : ofJoined(parent, input);
      case APPENDED -> inProportion(parent, all);
      case DISTINCT -> probesOfList(parent).orElseGet(() -> ofGroups(parent, all));
      case GROUPED -> ofGroups(parent, all);
      case COMPUTED -> ofComputed(parent, all);
      case FIRST_ROWS, OTHER -> all;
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
   * An aggregate needs only the groups that the statement takes. Of those it needs every row,
   * unless it keeps only the first of each.
   */
  private double ofGroups(PlanNode aggregate, double all) {
    Fold fold = new Fold(aggregate);
    if (fold.extreme().isPresent()) {
      return flow.loops(aggregate);
    }
    if (fold.testsExistence()) {
      return ofFirstRows(aggregate, flow.loops(aggregate), all);
    }
    Optional<PlanNode> join =
        PlanTree.upFrom(aggregate).stream()
            .skip(1)
            .dropWhile(node -> Yield.of(node) == Yield.ONE_FOR_ONE)
            .findFirst()
            .filter(PlanNode::isJoin);
    boolean isDistinct = Yield.of(aggregate) == Yield.DISTINCT;
    if ((join.isPresent() && takesFewGroups(join.get(), aggregate))
        || (!isDistinct && isPaged(aggregate))) {
      computedInVain.add(aggregate);
      return all * Math.max(1, of(aggregate)) / flow.rows(aggregate);
    }
    if (join.isPresent() && isDistinct) {
      return all; // The planner has made it, to join the list of an IN.
    }
    double wanted = isDistinct ? inProportion(aggregate, all) : all;
    return fold.takesFirstOfEach()
        ? Math.min(wanted, ofFirstRows(aggregate, groups(aggregate), all))
        : wanted;
  }

  private double ofFirstRows(PlanNode fold, double kept, double all) {
    if (PLAIN_WASTE * Math.max(kept, flow.loops(fold)) > all) {
      return all;
    }
    readInVain.add(fold);
    return kept;
  }

  /** With those that a HAVING drops, of which the planner expects two in three. */
  private double groups(PlanNode aggregate) {
    double given = flow.rows(aggregate);
    return given
        + Counter.REMOVED_BY_FILTER.inAll(aggregate).orElse(aggregate.has(FILTER) ? 2 * given : 0);
  }

  private double ofComputed(PlanNode node, double all) {
    if (new Fold(node).takesFirstNumbers()) {
      return ofFirstRows(node, firstNumbers(node), all);
    }
    // A wanted row needs its whole partition, which is taken to be ten times as large.
    double wanted = 10 * Math.max(1, of(node));
    if (takesFewPartitions(node) && PLAIN_WASTE * wanted <= all) {
      computedInVain.add(node);
      return wanted;
    }
    return all;
  }

  /** Only from 18 does a plan tell that a window has partitions. */
  private static boolean takesFewPartitions(PlanNode window) {
    List<String> plain =
        OUTPUT.of(window).stream()
            .filter(text -> !text.contains("("))
            .map(NeededRows::withoutAlias)
            .toList();
    List<Clause> filter = window.parent().map(above -> above.clauses(FILTER)).orElse(List.of());
    return ExpressionList.WINDOW.of(window).stream().anyMatch(text -> text.contains("PARTITION BY"))
        && !filter.isEmpty()
        && filter.stream().allMatch(test -> test.tree().columns().allMatch(plain::contains));
  }

  /** As in {@code NOT EXISTS (a later row of the same group)}. */
  private boolean dropsAllButTheLast(PlanNode join) {
    return flow.isMeasured()
        && (JoinType.of(join) == JoinType.ANTI || JoinType.of(join) == JoinType.RIGHT_ANTI)
        && join.inputs().stream()
                .map(side -> PlanTree.drivingScan(side).flatMap(PlanNode::relation))
                .distinct()
                .count()
            == 1
        && Stream.concat(
                join.clauses(JOIN_FILTER).stream(), join.inputs().get(1).scanClauses().stream())
            .anyMatch(
                test ->
                    test.operator().matches("[<>]")
                        && test.tree().children().stream()
                                .map(NeededRows::columnName)
                                .distinct()
                                .count()
                            == 1);
  }

  private static String columnName(Expression side) {
    return withoutAlias(
        Stream.concat(side.columns(), side.outerColumns()).collect(Collectors.joining()));
  }

  /** The planner has only a default for how many rows pass a test of their numbers. */
  private double firstNumbers(PlanNode window) {
    return flow.isMeasured()
        ? flow.rows(window)
        : flow.loops(window)
            * PlanOrigin.matchesOf(flow.plan()).getOrDefault(window, flow.rows(window));
  }

  /** Whether a LIMIT takes few of the groups, and chooses them by nothing that is computed. */
  private boolean isPaged(PlanNode aggregate) {
    double few = flow.rows(aggregate) / PLAIN_WASTE;
    List<PlanNode> path = PlanTree.upFrom(aggregate);
    List<PlanNode> above =
        path.stream()
            .skip(1)
            .takeWhile(node -> Yield.of(node) == Yield.ONE_FOR_ONE || node.isJoin())
            .toList();
    List<String> keys = GROUP_KEY.of(aggregate).stream().map(NeededRows::withoutAlias).toList();
    Set<String> subqueries =
        above.stream().flatMap(node -> node.alias().stream()).collect(Collectors.toSet());
    Predicate<String> isComputed =
        column ->
            subqueries.contains(Identifiers.asRead(StringUtils.substringBeforeLast(column, ".")))
                && !keys.contains(withoutAlias(column));
    return Math.max(1, of(aggregate)) <= few
        && !aggregate.has(FILTER)
        && above.size() + 1 < path.size()
        && path.get(above.size() + 1).is(NodeKind.LIMIT)
        && above.stream().noneMatch(LaterFilters::dropsInput)
        && above.stream()
            .flatMap(
                node ->
                    Stream.concat(
                        SORT_KEY.of(node).stream(), node.conditions(FILTER, JOIN_FILTER).stream()))
            .map(Fold::tree)
            .allMatch(
                test ->
                    test.functions().findAny().isEmpty()
                        && !test.hasColumn()
                        && test.outerColumns().noneMatch(isComputed));
  }

  private static String withoutAlias(String column) {
    return column.substring(column.lastIndexOf('.') + 1);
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
