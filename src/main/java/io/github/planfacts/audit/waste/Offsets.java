package io.github.planfacts.audit.waste;

import io.github.planfacts.audit.rules.Circumstance;
import io.github.planfacts.audit.rules.Suspect;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.List;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * Finds the nodes that give a page of rows by throwing away all before it: an OFFSET, or a filter
 * on row_number().
 */
record Offsets(Flow flow) {
  boolean skipsMuch(PlanNode node) {
    if (!node.type().equals("Limit") && !startsAtLateRowNumber(node)) {
      return false;
    }
    double skipped = skipped(node);
    return skipped >= Thresholds.RATIO * Math.max(flow.loops(node), flow.rows(node))
        && (skipped >= Thresholds.ROWS
            || (skipped >= Thresholds.ROWS / 2 && (double) node.buffers().orElse(0) >= skipped))
        && couldStartLater(node);
  }

  Circumstance.Offset of(PlanNode page, Suspect suspect) {
    List<String> keys =
        PlanTree.drivingPath(page).stream()
            .map(node -> PlanTree.texts(node, "Sort Key"))
            .filter(texts -> !texts.isEmpty())
            .findFirst()
            .orElseGet(() -> suspect.usedIndex().map(suspect::keysInOrder).orElse(List.of()));
    return new Circumstance.Offset(skipped(page), keys);
  }

  private double skipped(PlanNode page) {
    return flow.rows(PlanTree.inputs(page).get(0)) - flow.rows(page);
  }

  private static boolean startsAtLateRowNumber(PlanNode node) {
    return node.type().equals("Subquery Scan")
        && PlanTree.inputs(node).stream()
            .anyMatch(
                input ->
                    input.type().equals("WindowAgg")
                        && PlanTree.texts(input, "Output").stream()
                            .filter(output -> output.contains(" OVER "))
                            .allMatch(output -> output.startsWith("row_number()")))
        && Nodes.clauses(node, "Filter").stream()
            .anyMatch(
                clause ->
                    clause.operator().startsWith(">")
                        && clause.operands().size() == 2
                        && clause.operands().get(1).tree().uncast()
                            instanceof Expression.Constant first
                        && NumberUtils.toDouble(first.text().replace("'", ""))
                            >= Thresholds.ROWS / 2);
  }

  /**
   * A report that is sorted by what it computes needs all its rows for any page. Groups that come
   * in order do not.
   */
  private static boolean couldStartLater(PlanNode page) {
    boolean sorted = false;
    for (PlanNode node : PlanTree.drivingPath(page)) {
      boolean streams =
          node.text("Strategy").filter("Sorted"::equals).isPresent()
              || (node.type().equals("WindowAgg") && !page.type().equals("Limit"));
      if (WantedOrder.needsAllRows(node) && (sorted || !streams)) {
        return false;
      }
      sorted |= node.type().endsWith("Sort");
    }
    return true;
  }
}
