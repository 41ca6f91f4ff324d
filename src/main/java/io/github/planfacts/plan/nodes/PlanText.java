package io.github.planfacts.plan.nodes;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Renders nodes as text from their JSON. */
public final class PlanText {
  private static final int DEEPEST_INDENT = 20;
  private static final List<String> DETAILS =
      List.of(
          "Sort Key",
          "Presorted Key",
          "Group Key",
          "Cache Key",
          "Order By",
          "TID Cond",
          "One-Time Filter",
          "Index Cond",
          "Recheck Cond",
          "Hash Cond",
          "Merge Cond",
          "Join Filter",
          "Filter",
          "Rows Removed by Filter",
          "Rows Removed by Join Filter",
          "Subplans Removed",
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

  /** Such as {@code Index Scan using t_pkey on t}. Stored baselines hold these words. */
  public static String title(PlanNode node) {
    StringBuilder line = new StringBuilder();
    if (node.isSubplan()) {
      line.append(node.text("Parent Relationship").orElseThrow()).append(": ");
    }
    line.append(node.isParallel() ? "Parallel " : "").append(node.type());
    Stream.of("Join Type", "Strategy", "Partial Mode", "Scan Direction", "Operation")
        .flatMap(key -> node.text(key).stream())
        .filter(
            kind -> !List.of("Inner", "Plain", "Simple", "Forward", "NoMovement").contains(kind))
        .forEach(kind -> line.append(" (").append(kind).append(')'));
    node.index().ifPresent(name -> line.append(" using ").append(name));
    node.relation()
        .or(() -> node.text("CTE Name"))
        .or(() -> node.text("Function Name"))
        .ifPresent(name -> line.append(" on ").append(name));
    return line.toString();
  }

  /** The node's own line, then a line for each detail that it has. */
  public static List<String> lines(PlanNode node) {
    String indent = "  ".repeat(Math.min(node.depth(), DEEPEST_INDENT));
    List<String> lines = new ArrayList<>(List.of(indent + node + rows(node)));
    for (String key : DETAILS) {
      Object value = node.properties().getOrDefault(key, false);
      if (!value.equals(false)
          && !(key.equals("Subplans Removed") && node.number(key).orElse(0) == 0)) {
        lines.add(indent + "  " + key + ": " + Text.brief(text(value), 200));
      }
    }
    return lines;
  }

  /** What the node searches, tests, sorts or groups by, under the labels that EXPLAIN gives it. */
  public static Map<String, List<String>> conditions(PlanNode node) {
    Map<String, List<String>> conditions = new TreeMap<>();
    node.properties()
        .forEach(
            (key, value) -> {
              if (key.matches("(?!Rows ).*(Filter|Cond|Condition|Key|Order By)")) {
                conditions.put(
                    key,
                    value instanceof List<?> list
                        ? list.stream().map(String::valueOf).toList()
                        : List.of(value.toString()));
              }
            });
    return conditions;
  }

  private static String text(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }
    return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
  }

  private static String rows(PlanNode node) {
    List<String> parts = new ArrayList<>();
    node.number("Plan Rows").ifPresent(rows -> parts.add(Text.grouped(rows) + " estimated"));
    if (!node.mayHaveRun()) {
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
