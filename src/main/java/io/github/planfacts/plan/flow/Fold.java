package io.github.planfacts.plan.flow;

import static io.github.planfacts.plan.nodes.ExpressionList.GROUP_KEY;
import static io.github.planfacts.plan.nodes.ExpressionList.OUTPUT;
import static io.github.planfacts.plan.nodes.ExpressionList.SORT_KEY;

import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.plan.nodes.Strategy;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A node that makes one row of many: a DISTINCT, an aggregate, or a window that is cut off. */
public record Fold(PlanNode node) {
  private static final Set<String> EXTREMES = Set.of("min", "max");
  private static final Set<String> WRAPPERS = Set.of("COALESCE", "CASE");
  private static final Pattern COUNT_AGAINST_ZERO =
      Pattern.compile("\\(count\\([^()]*+\\) (?:(?:>|=|<>) 0|>= 1)\\)");
  private static final Pattern NUMBERS_ROWS =
      Pattern.compile("\\(?(row_number|(dense_)?rank)\\(\\).*");

  /** The expressions that it works out from a whole group. */
  public List<String> computed() {
    List<String> keys = GROUP_KEY.of(node);
    return Stream.concat(OUTPUT.of(node).stream(), node.conditions(Qual.FILTER).stream())
        .filter(text -> !node.is(NodeKind.UNIQUE))
        .filter(
            text ->
                keys.stream().noneMatch(key -> text.equals(key) || text.equals("(" + key + ")")))
        .filter(text -> tree(text).parts().anyMatch(Fold::mayAggregate))
        .toList();
  }

  private static boolean mayAggregate(Expression part) {
    return part instanceof Expression.Call || part instanceof Expression.Subplan;
  }

  /** Those of them that nothing but a COALESCE or a CASE wraps, each by itself. */
  public List<Expression> aggregates() {
    return computed().stream().map(Fold::tree).flatMap(Fold::outermost).distinct().toList();
  }

  private static Stream<Expression> outermost(Expression part) {
    return mayAggregate(part) && !isCallOf(part, WRAPPERS)
        ? Stream.of(part)
        : part.children().stream().flatMap(Fold::outermost);
  }

  /** Whether it takes nothing of a group but the least or the greatest value of some columns. */
  public boolean takesExtremes() {
    return node.is(NodeKind.AGGREGATE)
        && !aggregates().isEmpty()
        && computed().stream().noneMatch(text -> text.contains(" FILTER ("))
        && aggregates().stream()
            .allMatch(call -> isCallOf(call, EXTREMES) && isColumn(call.children().get(0)));
  }

  /** The column, if it has one group and takes only the extremes of one column. */
  public Optional<String> extreme() {
    List<String> columns =
        aggregates().stream()
            .flatMap(call -> call.children().stream())
            .map(Expression::uncast)
            // The output of a plan with one table has no aliases.
            .map(
                column ->
                    column instanceof Expression.Column own
                        ? Quoting.identifier(own.name())
                        : column.outerColumns().findFirst().orElse(""))
            .distinct()
            .toList();
    return Strategy.of(node) == Strategy.PLAIN && takesExtremes() && columns.size() == 1
        ? Optional.of(columns.get(0))
        : Optional.empty();
  }

  /** Whether it counts all its rows only to tell if there is one. */
  public boolean testsExistence() {
    Stream<String> uses =
        Subplan.of(node)
            .filter(any -> computed().stream().allMatch(text -> text.matches("count\\([^()]*+\\)")))
            .map(
                subquery ->
                    subquery
                        .mentions()
                        .map(
                            text ->
                                text.replaceAll(
                                    "\\((Sub|Init)Plan "
                                        + Pattern.quote(subquery.name())
                                        + "\\)(\\.col1)?",
                                    "count(*)")))
            .orElseGet(() -> computed().stream());
    List<String> counts = uses.filter(text -> text.contains("count(")).toList();
    return Strategy.of(node) == Strategy.PLAIN
        && aggregates().size() == 1
        && !counts.isEmpty()
        && counts.stream()
            .noneMatch(text -> COUNT_AGAINST_ZERO.matcher(text).replaceAll("").contains("count("));
  }

  /** Whether a row that it is given twice changes nothing. */
  public boolean ignoresDuplicates() {
    return Yield.of(node) == Yield.DISTINCT
        || (node.is(NodeKind.AGGREGATE)
            && !aggregates().isEmpty()
            && aggregates().stream()
                .allMatch(
                    call ->
                        isCallOf(call, EXTREMES)
                            || call.operators().findFirst().orElse("").startsWith("DISTINCT")));
  }

  /** Whether it numbers the rows of each group, and only the first few go on. */
  public boolean takesFirstNumbers() {
    return node.has(Qual.RUN_CONDITION)
        && OUTPUT.of(node).stream()
            .filter(output -> output.contains(" OVER "))
            .allMatch(NUMBERS_ROWS.asMatchPredicate());
  }

  /**
   * Whether an index could lead straight to the rows that it keeps of each group. No index holds
   * the distinct rows of a join.
   */
  public boolean takesFirstOfEach() {
    if (takesFirstNumbers()) {
      return true;
    }
    boolean isJoined = PlanTree.subtree(node).stream().anyMatch(PlanNode::isJoin);
    boolean choosesByOrder =
        node.is(NodeKind.UNIQUE) && Math.max(1, sortKeys().size()) < OUTPUT.of(node).size();
    return keys().stream().map(Fold::tree).allMatch(Fold::isColumn)
        && ((takesExtremes() && !keys().isEmpty())
            || (Yield.of(node) == Yield.DISTINCT && (!isJoined || choosesByOrder)));
  }

  /** What it groups by. A Unique or a window does not tell, and gets the first key of its sort. */
  public List<String> keys() {
    return GROUP_KEY.of(node).isEmpty() && Strategy.of(node) != Strategy.PLAIN
        ? sortKeys().stream().limit(1).map(key -> key.replaceFirst(" (DESC|NULLS).*", "")).toList()
        : GROUP_KEY.of(node);
  }

  /** The order into which its rows are sorted for it. This is empty if an index gives them so. */
  public List<String> sortKeys() {
    return PlanTree.drivingPath(node).stream()
        .skip(1)
        .takeWhile(
            below ->
                Yield.of(below) == Yield.ONE_FOR_ONE
                    || below.kind().appends()
                    || below.is(NodeKind.MERGE_JOIN))
        .map(SORT_KEY::of)
        .filter(keys -> !keys.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** An expression of a node above the scans, where each column with an alias is a parameter. */
  public static Expression tree(String text) {
    return ExpressionParser.whole(text).tree();
  }

  private static boolean isColumn(Expression expression) {
    return expression.uncast() instanceof Expression.Column
        || expression.uncast() instanceof Expression.Parameter;
  }

  private static boolean isCallOf(Expression part, Set<String> functions) {
    return part instanceof Expression.Call call && functions.contains(call.function());
  }
}
