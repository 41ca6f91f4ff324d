package io.github.planfacts.plan.nodes;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A subquery or a CTE that has a plan of its own.
 *
 * @param top the first node of that plan
 * @param user the node that it hangs from, whose conditions or output use its result
 */
public record Subplan(PlanNode top, PlanNode user) {
  private static final String CTE = "CTE ";

  /** This is empty unless the node is the top of one. */
  public static Optional<Subplan> of(PlanNode node) {
    return node.parent().filter(any -> node.isSubplan()).map(user -> new Subplan(node, user));
  }

  /** The name as conditions have it, without its kind. */
  public String name() {
    return title().replaceFirst("^(SubPlan|InitPlan|CTE) ", "");
  }

  public boolean isCte() {
    return title().startsWith(CTE);
  }

  /** The scans that read this CTE, and not another of the same name. */
  public List<PlanNode> readers() {
    return !isCte()
        ? List.of()
        : PlanTree.subtree(user).stream()
            .filter(node -> node.is(NodeKind.CTE_SCAN))
            .filter(scan -> scan.text("CTE Name").equals(Optional.of(name())) && isSeenBy(scan))
            .toList();
  }

  /** A name means the nearest CTE above, but not the one that the reader is part of. */
  private boolean isSeenBy(PlanNode reader) {
    PlanNode below = null;
    for (PlanNode node = reader; node != null; below = node, node = node.parent().orElse(null)) {
      for (PlanNode child : node.children()) {
        if (!child.equals(below) && titleOf(child).equals(title())) {
          return child.equals(top);
        }
      }
    }
    return false;
  }

  /** Whether a condition of the node has this InitPlan's result, which before 17 is a $0. */
  public boolean isTestedBy(PlanNode node) {
    String parameters = StringUtils.substringBetween(title(), "(returns ", ")");
    Pattern result =
        Pattern.compile(
            parameters == null
                ? Pattern.quote("(" + title() + ")")
                : "(" + parameters.replace("$", "\\$").replace(',', '|') + ")\\b");
    return PlanText.conditions(node).values().stream()
        .flatMap(List::stream)
        .anyMatch(result.asPredicate());
  }

  public boolean runsOnce() {
    return top.role() == Role.INIT_PLAN || isHashed();
  }

  /** The tree of a condition has no word for this, so it is read from the text. */
  public boolean isHashed() {
    Pattern hashed = Pattern.compile("hashed SubPlan " + Pattern.quote(name()) + "\\b");
    return mentions().anyMatch(text -> hashed.matcher(text).find());
  }

  /** Whether it gives the list of a NOT IN, or of its twin {@code <> ALL}. */
  public boolean isNegatedList() {
    Expression result = new Expression.Subplan(name());
    return top.role() == Role.SUB_PLAN
        && mentions()
            .map(ExpressionParser::parse)
            .flatMap(Expression::parts)
            .anyMatch(
                part ->
                    (isNegation(part) && part.parts().anyMatch(result::equals))
                        || (part.equals(result) && isBareList()));
  }

  private static boolean isNegation(Expression part) {
    return part instanceof Expression.Operation operation
        && List.of("NOT", "ALL").contains(operation.operator());
  }

  /**
   * Before 17, ALL is printed as the subplan alone. A plain IN in that place would have become a
   * join.
   */
  private boolean isBareList() {
    return top.is(NodeKind.MATERIALIZE)
        && user.clauses(Qual.FILTER).stream()
            .anyMatch(clause -> clause.tree() instanceof Expression.Subplan);
  }

  /** A scalar subquery has to look for a second row. EXISTS, IN and a CTE need not go on. */
  public boolean isReadWhole() {
    boolean givesNoColumn = top.estimate().width() == 0;
    if (isCte() || title().startsWith("exists_") || givesNoColumn || top.kind().appends()) {
      return false;
    }
    Expression result = new Expression.Subplan(name());
    return top.role() == Role.INIT_PLAN
        || (Counter.ROWS.of(top).orElse(0) <= 1
            && user.clauses(Qual.FILTER, Qual.JOIN_FILTER).stream()
                .map(Clause::tree)
                .noneMatch(condition -> isTest(condition, result)));
  }

  /** Whether the result is used as true or false, rather than as a value. */
  private static boolean isTest(Expression condition, Expression result) {
    if (condition instanceof Expression.Operation operation) {
      return switch (operation.operator()) {
        case "AND", "OR", "NOT" ->
            operation.operands().stream().anyMatch(operand -> isTest(operand, result));
        case "ANY", "ALL" -> operation.parts().anyMatch(result::equals);
        default -> false;
      };
    }
    return condition.equals(result);
  }

  /** The conditions and outputs of its user that have any subplan. */
  public Stream<String> mentions() {
    return Stream.concat(
            user.conditions(Qual.FILTER, Qual.JOIN_FILTER).stream(),
            ExpressionList.OUTPUT.of(user).stream())
        .filter(text -> text.contains("Plan "));
  }

  private String title() {
    return titleOf(top);
  }

  private static String titleOf(PlanNode node) {
    return node.text("Subplan Name").orElse("");
  }
}
