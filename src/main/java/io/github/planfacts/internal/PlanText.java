package io.github.planfacts.internal;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Renders nodes as text from their JSON. */
public final class PlanText {
  private static final int DEEPEST_INDENT = 20;
  private static final List<String> DETAILS =
      List.of(
          "Index Cond",
          "Recheck Cond",
          "Hash Cond",
          "Merge Cond",
          "Join Filter",
          "Filter",
          "Rows Removed by Filter",
          "Heap Fetches",
          "Sort Method",
          "Sort Space Type",
          "Workers Planned",
          "Workers Launched",
          "Disabled");

  private PlanText() {}

  public static String of(Plan plan) {
    return plan.nodes().stream()
        .flatMap(node -> lines(node).stream())
        .collect(Collectors.joining("\n"));
  }

  /** The node's own line, then a line for each detail that it has. */
  public static List<String> lines(PlanNode node) {
    String indent = "  ".repeat(Math.min(node.depth(), DEEPEST_INDENT));
    List<String> lines = new ArrayList<>(List.of(indent + node + rows(node)));
    for (String key : DETAILS) {
      Object value = node.properties().getOrDefault(key, false);
      if (!value.equals(false)) {
        String text =
            value instanceof BigDecimal number ? number.toPlainString() : value.toString();
        lines.add(indent + "  " + key + ": " + Text.brief(text, 200));
      }
    }
    return lines;
  }

  /** The node that says most about a plan in a few words: its first scan of a table. */
  public static Optional<PlanNode> firstScan(Plan plan) {
    return plan.nodes().stream().filter(PlanText::scansTable).findFirst();
  }

  public static boolean scansTable(PlanNode node) {
    return node.relation().isPresent() && node.type().endsWith("Scan");
  }

  /** False only where an executed plan says that the node never ran. */
  public static boolean mayHaveRun(PlanNode node) {
    return node.number("Actual Loops").orElse(1) != 0;
  }

  private static String rows(PlanNode node) {
    List<String> parts = new ArrayList<>();
    node.number("Plan Rows").ifPresent(rows -> parts.add(Text.grouped(rows) + " estimated"));
    if (!mayHaveRun(node)) {
      parts.add("never executed");
    } else {
      node.number("Actual Rows").ifPresent(rows -> parts.add(Text.grouped(rows) + " actual"));
      double loops = node.number("Actual Loops").orElse(1);
      if (loops > 1) {
        parts.add("in each of " + Text.grouped(loops) + " loops");
      }
    }
    return parts.isEmpty() ? "" : "  (rows: " + String.join(", ", parts) + ")";
  }
}
