package io.github.planfacts.plan.nodes;

import io.github.planfacts.plan.PlanNode;
import java.util.List;

/** The expressions that a node computes or orders by, as SQL. */
public enum ExpressionList {
  /** Only a verbose plan has it. */
  OUTPUT("Output"),
  SORT_KEY("Sort Key"),
  GROUP_KEY("Group Key"),
  /** A window's definition, which a plan has from 18. */
  WINDOW("Window");

  private final String key;

  ExpressionList(String key) {
    this.key = key;
  }

  public List<String> of(PlanNode node) {
    return node.properties().get(key) instanceof List<?> list
        ? list.stream().map(String::valueOf).toList()
        : node.text(key).stream().toList();
  }

  /** The SQL of all the node's conditions, keys, outputs and calls. */
  public static List<String> allOf(PlanNode node) {
    return node.properties().entrySet().stream()
        .filter(
            entry ->
                entry
                    .getKey()
                    .matches(
                        ".*(Output|Filter|Cond|Condition|Key|Call|Order By|Window|Parameters|Seed)"))
        .map(entry -> entry.getValue() instanceof List<?> list ? list : List.of(entry.getValue()))
        .flatMap(values -> values.stream().map(String::valueOf))
        .toList();
  }
}
