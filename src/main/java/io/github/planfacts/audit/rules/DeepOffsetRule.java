package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.PlanWork;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.flow.Yield;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.plan.nodes.Strategy;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.math.NumberUtils;

/** An OFFSET, or a filter on row_number(), makes the server read every row before the page. */
final class DeepOffsetRule implements Rule {
  /** The nodes that give a page of rows by throwing away many before it. */
  static List<PlanNode> pagesIn(RowFlow flow) {
    return flow.plan().nodes().stream()
        .filter(node -> node.is(NodeKind.LIMIT) || startsAtLateRowNumber(node))
        .filter(page -> skipsMuch(page, flow) && couldStartLater(page))
        .limit(PlanWork.MOST_SCANS)
        .toList();
  }

  static Waste wasteOf(PlanNode page, TableScan scan, PlanWork work) {
    Cost done = work.costOf(page);
    double skipped = skipped(page, work.flow());
    double given = work.flow().rows(page);
    return new Waste(
        scan,
        new Waste.SkippedRows(page, skipped),
        done,
        done.times(skipped / (skipped + given)),
        given * work.times(),
        work.times(),
        Optional.empty());
  }

  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    if (!(waste.loss() instanceof Waste.SkippedRows skipped)) {
      return Optional.empty();
    }
    List<String> keys =
        PlanTree.drivingPath(skipped.page()).stream()
            .map(ExpressionList.SORT_KEY::of)
            .filter(texts -> !texts.isEmpty())
            .findFirst()
            .or(() -> waste.scan().usedIndex().map(waste.scan()::keysInOrder))
            .orElse(List.of());
    return Optional.of(
        Diagnosis.toRewrite(
            Cause.DEEP_OFFSET,
            "the %s rows before the page are read, and thrown away"
                .formatted(Text.grouped(skipped.rows())),
            "Keep %s of the last row of each page, and ask for the rows after that in place of an offset. That needs an index in the same order"
                .formatted(
                    keys.isEmpty()
                        ? "the ORDER BY's values"
                        : "(" + String.join(", ", keys) + ")")));
  }

  private static boolean skipsMuch(PlanNode page, RowFlow flow) {
    double skipped = skipped(page, flow);
    return skipped >= Thresholds.RATIO * Math.max(flow.loops(page), flow.rows(page))
        && (skipped >= Thresholds.ROWS
            || (skipped >= Thresholds.ROWS / 2 && (double) page.buffers().orElse(0) >= skipped));
  }

  private static double skipped(PlanNode page, RowFlow flow) {
    return flow.rows(page.inputs().get(0)) - flow.rows(page);
  }

  private static boolean startsAtLateRowNumber(PlanNode node) {
    return node.is(NodeKind.SUBQUERY_SCAN)
        && node.inputs().stream().anyMatch(DeepOffsetRule::onlyNumbersRows)
        && node.clauses(Qual.FILTER).stream()
            .anyMatch(
                clause ->
                    clause.operator().startsWith(">")
                        && clause.operands().size() == 2
                        && clause.operands().get(1).tree().uncast()
                            instanceof Expression.Constant first
                        && NumberUtils.toDouble(first.text().replace("'", ""))
                            >= Thresholds.ROWS / 2);
  }

  private static boolean onlyNumbersRows(PlanNode node) {
    return node.is(NodeKind.WINDOW_AGG)
        && ExpressionList.OUTPUT.of(node).stream()
            .filter(output -> output.contains(" OVER "))
            .allMatch(output -> output.startsWith("row_number()"));
  }

  /**
   * A report that is sorted by what it computes needs all its rows for any page. Groups that come
   * in order do not.
   */
  private static boolean couldStartLater(PlanNode page) {
    boolean sorted = false;
    for (PlanNode node : PlanTree.drivingPath(page)) {
      boolean streams =
          Strategy.of(node) == Strategy.SORTED
              || (node.is(NodeKind.WINDOW_AGG) && !page.is(NodeKind.LIMIT));
      if (Yield.of(node).needsAllRows() && (sorted || !streams)) {
        return false;
      }
      sorted |= node.kind().sorts();
    }
    return true;
  }
}
