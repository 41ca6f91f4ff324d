package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells how a node uses one of its subplans. */
final class Subqueries {
  private Subqueries() {}

  /** The name as conditions have it, without its kind. */
  static String name(PlanNode subplan) {
    return subplan.text("Subplan Name").orElse("").replaceFirst("^(SubPlan|InitPlan|CTE) ", "");
  }

  /** The tree of a condition has no word for this, so it is read from the text. */
  static boolean isHashed(PlanNode parent, PlanNode subplan) {
    Pattern hashed = Pattern.compile("hashed SubPlan " + Pattern.quote(name(subplan)) + "\\b");
    return texts(parent).anyMatch(text -> hashed.matcher(text).find());
  }

  /** Whether the subplan gives the list of a NOT IN, or of its twin {@code <> ALL}. */
  static boolean isNegatedList(PlanNode parent, PlanNode subplan) {
    Expression own = new Expression.Subplan(name(subplan));
    return Nodes.role(subplan).equals("SubPlan")
        && texts(parent)
            .map(ExpressionParser::parse)
            .flatMap(Expression::parts)
            .anyMatch(
                part ->
                    (isNegation(part) && part.parts().anyMatch(own::equals))
                        || (part.equals(own) && isBareList(parent, subplan)));
  }

  private static boolean isNegation(Expression part) {
    return part instanceof Expression.Operation operation
        && List.of("NOT", "ALL").contains(operation.operator());
  }

  /**
   * Before 17, ALL is printed as the subplan alone. A plain IN in that place would have become a
   * join.
   */
  private static boolean isBareList(PlanNode parent, PlanNode subplan) {
    return subplan.type().equals("Materialize")
        && Nodes.clauses(parent, "Filter").stream()
            .anyMatch(clause -> clause.tree() instanceof Expression.Subplan);
  }

  /**
   * How many rows a node shows to its subplans. They are tested last, so other tests spare them
   * most.
   */
  static double probes(PlanNode parent, Flow flow) {
    List<Clause> filter = Nodes.clauses(parent, "Filter");
    boolean testedOnAll =
        !filter.isEmpty()
            && filter.stream()
                .allMatch(
                    clause -> clause.tree().parts().anyMatch(Expression.Subplan.class::isInstance));
    return Math.max(flow.rows(parent), testedOnAll ? flow.read(parent) : 0);
  }

  private static Stream<String> texts(PlanNode node) {
    return Stream.of("Filter", "Join Filter", "Output")
        .flatMap(key -> PlanTree.texts(node, key).stream())
        .filter(text -> text.contains("SubPlan"));
  }
}
