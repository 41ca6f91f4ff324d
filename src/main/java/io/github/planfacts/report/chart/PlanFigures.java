package io.github.planfacts.report.chart;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.flow.OwnWork;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.SortMethods;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/**
 * What a drawing says of a plan and its nodes. It quotes no condition, since those hold users'
 * values, and it leaves out each figure that EXPLAIN did not give.
 */
record PlanFigures(RowFlow flow, OwnWork work) {
  static PlanFigures of(Plan plan) {
    RowFlow flow = RowFlow.of(plan);
    return new PlanFigures(flow, new OwnWork(flow));
  }

  /** The figures of the whole statement. */
  String totals() {
    Plan plan = flow.plan();
    long spilled = plan.tempBlocks().orElse(0);
    return switch (work.unit()) {
      case BUFFERS ->
          Text.counted(plan.buffers().orElse(Math.round(work.total())), "buffer")
              + " in all"
              + (spilled > 0 ? ", " + Text.counted(spilled, "temp block") + " written" : "");
      case COST -> "Estimated cost " + Text.grouped(plan.root().estimate().totalCost());
      case NONE -> flow.isMeasured() ? "Buffers were not counted" : "Not run, and without costs";
    };
  }

  static String title(PlanNode node) {
    return Subplan.of(node)
        .filter(Subplan::isCte)
        .map(cte -> "CTE " + cte.name() + node.toString().substring(node.toString().indexOf(':')))
        .orElse(node.toString());
  }

  /** The node's rows and what else it counted. */
  List<String> counts(PlanNode node) {
    if (!node.mayHaveRun()) {
      return List.of("never ran");
    }
    List<String> parts = flow.isMeasured() ? counted(node) : estimated(node);
    Counter.SUBPLANS_REMOVED.of(node).stream()
        .filter(pruned -> pruned > 0)
        .forEach(pruned -> parts.add(count(pruned, "partition") + " pruned"));
    return parts;
  }

  private List<String> counted(PlanNode node) {
    List<String> parts = new ArrayList<>();
    // EXPLAIN rounds the rows of a loop, and prints 0 for the two nodes that count none.
    boolean loops = flow.loops(node) > 1;
    if (node.actualRows().isPresent()
        && !node.is(NodeKind.BITMAP_AND)
        && !node.is(NodeKind.BITMAP_OR)) {
      String rounding = flow.rows(node) > 0 ? "about " : "rounded to ";
      parts.add(
          (loops ? rounding : "")
              + count(flow.rows(node), "row")
              + (loops ? " in " + count(flow.loops(node), "loop") : ""));
    }
    long removed = Math.round(flow.read(node) - flow.rows(node) + flow.rejected(node));
    if (removed > 0) {
      parts.add((loops ? "about " : "") + Text.grouped(removed) + " filtered out");
    }
    Counter.HEAP_FETCHES
        .of(node)
        .ifPresent(all -> parts.add(count(all, "heap fetch").replace("fetchs", "fetches")));
    Counter.WORKERS_LAUNCHED.of(node).ifPresent(workers -> parts.add(count(workers, "worker")));
    SortMethods.of(node).stream().distinct().forEach(parts::add);
    return parts;
  }

  private List<String> estimated(PlanNode node) {
    List<String> parts = new ArrayList<>();
    if (Double.isFinite(node.estimate().rows())) {
      boolean loops =
          flow.loops(node) > 1
              || PlanTree.upFrom(node).stream().skip(1).anyMatch(above -> above.kind().gathers());
      parts.add("estimated " + count(node.estimate().rows(), "row") + (loops ? " per loop" : ""));
    }
    Counter.WORKERS_PLANNED.of(node).ifPresent(workers -> parts.add(count(workers, "worker")));
    return parts;
  }

  /** The own work of these nodes together. It is empty if none was counted, or none of them ran. */
  OptionalDouble workOf(List<PlanNode> nodes) {
    return work.unit() == OwnWork.Unit.NONE
        ? OptionalDouble.empty()
        : nodes.stream().filter(PlanNode::mayHaveRun).mapToDouble(work::of).reduce(Double::sum);
  }

  /** Such as "163 buffers (98%)". */
  String inWords(double own) {
    if (work.unit() == OwnWork.Unit.COST) {
      return percent(own) + " of the estimated cost";
    }
    return count(own, "buffer") + (own > 0 ? " (" + percent(own) + ")" : "");
  }

  /** A part is never rounded to none or to all. */
  private String percent(double own) {
    double percent = own > 0 ? 100 * own / work.total() : 0;
    if (percent > 99 && own < work.total()) {
      return "over 99%";
    }
    return percent > 0 && percent < 1 ? "under 1%" : Math.round(percent) + "%";
  }

  private static String count(double number, String noun) {
    return Text.counted(Math.round(number), noun);
  }
}
