package io.github.planfacts.plan.nodes;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Clause;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Small questions about the nodes of a plan. */
public final class Nodes {
  private Nodes() {}

  /** The parsed clauses under a key such as {@code Index Cond} or {@code Filter}. */
  public static List<Clause> clauses(PlanNode node, String key) {
    return node.conditions().under(key);
  }

  /** The node that says most about a plan in a few words, which is its first scan of a table. */
  public static Optional<PlanNode> firstScan(Plan plan) {
    return plan.nodes().stream().filter(Nodes::scansTable).findFirst();
  }

  public static boolean scansTable(PlanNode node) {
    return node.relation().isPresent() && node.type().endsWith("Scan");
  }

  /** This is false only where an executed plan says that the node never ran. */
  public static boolean mayHaveRun(PlanNode node) {
    return node.number("Actual Loops").orElse(1) != 0;
  }

  /** Whether the plan was executed, and the node ran. */
  public static boolean ran(PlanNode node) {
    return node.number("Actual Loops").orElse(0) > 0;
  }

  public static boolean isParallel(PlanNode node) {
    return Boolean.TRUE.equals(node.properties().get("Parallel Aware"));
  }

  /**
   * Whether a node that scans no table throws away rows that it is given. A join must drop most.
   */
  public static boolean dropsInput(PlanNode node) {
    if (node.text("Join Type").isEmpty()) {
      return !scansTable(node)
          && (node.text("Filter").isPresent() || node.text("Run Condition").isPresent());
    }
    return node.children().stream().anyMatch(child -> rowsInAll(child) > 10 * rowsInAll(node));
  }

  /** The rows that it gave in all its loops, or else those that the planner expects in one. */
  public static double rowsInAll(PlanNode node) {
    return node.actualRows().orElse(node.number("Plan Rows").orElse(0));
  }

  /** How the node serves its parent, such as {@code Outer} or {@code SubPlan}. */
  public static String role(PlanNode node) {
    return node.text("Parent Relationship").orElse("");
  }

  /** The nodes that build the bitmap of a Bitmap Heap Scan, a BitmapAnd or a BitmapOr. */
  public static List<PlanNode> bitmapsOf(PlanNode node) {
    return node.children().stream()
        .filter(child -> child.type().startsWith("Bitmap") && child.relation().isEmpty())
        .toList();
  }

  /** The planner's settings that were not at their defaults. */
  public static Map<String, String> settings(Plan plan) {
    Map<String, String> settings = new TreeMap<>();
    if (plan.properties().get("Settings") instanceof Map<?, ?> changed) {
      changed.forEach((name, value) -> settings.put(name.toString(), value.toString()));
    }
    return settings;
  }
}
