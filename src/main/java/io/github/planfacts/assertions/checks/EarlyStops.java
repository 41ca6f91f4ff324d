package io.github.planfacts.assertions.checks;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the nodes of an executed plan that may have been stopped before their last row. */
final class EarlyStops {
  /** A Seq Scan that has read this much of what its table is thought to hold has read it all. */
  private static final double WHOLE_TABLE = 0.99;

  private EarlyStops() {}

  static Set<PlanNode> in(Plan plan, Scans scans) {
    Set<PlanNode> stopped = new HashSet<>();
    for (PlanNode node : plan.nodes()) {
      if (ranToItsEnd(node, scans)) {
        stopped.remove(node);
      }
      for (PlanNode child : node.children()) {
        if (mayStop(node, stopped.contains(node), child)) {
          stopped.add(child);
        }
      }
    }
    return stopped;
  }

  /** Nothing stops a node before its first row. */
  private static boolean ranToItsEnd(PlanNode node, Scans scans) {
    double rows = node.number("Actual Rows").orElse(1);
    double read = rows + node.number("Rows Removed by Filter").orElse(0);
    return rows == 0
        || (node.type().equals("Seq Scan")
            && read > rows
            && scans
                .tableOf(node)
                .map(Relation::presentRows)
                .filter(all -> all.isPresent() && read >= WHOLE_TABLE * all.getAsDouble())
                .isPresent());
  }

  private static boolean mayStop(PlanNode parent, boolean parentIsStopped, PlanNode child) {
    String role = Nodes.role(child);
    if (role.endsWith("Plan")) {
      return !isReadWhole(parent, child);
    }
    if (readsAllFirst(parent)) {
      return false;
    }
    return parentIsStopped
        || switch (parent.type()) {
          // A limit that gave fewer rows than were planned for it was not reached.
          case "Limit" ->
              parent.number("Actual Rows").orElse(0) >= parent.number("Plan Rows").orElse(0)
                  || isUnknownLimit(parent, child);
          case "Merge Join" -> true;
          case "WindowAgg" -> parent.text("Run Condition").isPresent();
          case "Nested Loop" ->
              role.equals("Inner")
                  && (parent.text("Join Type").orElse("").matches("Semi|Anti")
                      || Boolean.TRUE.equals(parent.properties().get("Inner Unique")));
          case "Hash Join" ->
              role.equals("Outer")
                  && parent.children().stream()
                      .anyMatch(
                          other ->
                              other.type().equals("Hash")
                                  && other.number("Actual Rows").orElse(1) == 0);
          default -> false;
        };
  }

  /** For a limit that is a bind or a sub-select, the planner takes a tenth of the rows. */
  static boolean isUnknownLimit(PlanNode limit, PlanNode child) {
    return Math.abs(limit.number("Plan Rows").orElse(0) - child.number("Plan Rows").orElse(0) / 10)
        <= 1;
  }

  private static boolean readsAllFirst(PlanNode node) {
    return switch (node.type()) {
      case "Sort", "Hash", "ModifyTable" -> true;
      case "Aggregate", "SetOp" -> !node.text("Strategy").orElse("").equals("Sorted");
      default -> false;
    };
  }

  /** A scalar subquery has to look for a second row. EXISTS, IN and a CTE need not go on. */
  private static boolean isReadWhole(PlanNode parent, PlanNode subplan) {
    String name = subplan.text("Subplan Name").orElse("");
    boolean givesNoColumn = subplan.number("Plan Width").orElse(0) == 0;
    if (name.startsWith("CTE ")
        || name.startsWith("exists_")
        || givesNoColumn
        || subplan.type().endsWith("Append")) {
      return false;
    }
    if (Nodes.role(subplan).equals("InitPlan")) {
      return true;
    }
    Expression result = new Expression.Subplan(name.substring(name.lastIndexOf(' ') + 1));
    return subplan.number("Actual Rows").orElse(0) <= 1
        && Stream.of("Filter", "Join Filter")
            .flatMap(key -> Nodes.clauses(parent, key).stream())
            .noneMatch(clause -> isTest(clause.tree(), result));
  }

  /** Whether the subplan's result is used as true or false, rather than as a value. */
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
}
