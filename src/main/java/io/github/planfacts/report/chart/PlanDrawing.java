package io.github.planfacts.report.chart;

import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.difference.PlanDifference;
import io.github.planfacts.plan.difference.PlanDifference.Change;
import io.github.planfacts.plan.flow.OwnWork;
import io.github.planfacts.plan.nodes.PlanText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One plan as a tree, or two side by side with their difference marked. */
public record PlanDrawing(String title, List<MarkedPlan> plans) {
  private static final int TOP = 34;
  private static final int GUTTER = 10;
  private static final int LEGEND_LINE = 17;
  private static final int LONGEST_TITLE = 56;

  public PlanDrawing {
    if (plans.isEmpty() || plans.size() > 2) {
      throw new IllegalArgumentException("A drawing has one plan or two, not " + plans.size());
    }
  }

  /** The plans as EXPLAIN printed them, to keep beside the drawing. */
  public String text() {
    return plans.stream()
        .map(each -> Passwords.masked(each.label() + "\n" + textOf(each.plan())) + "\n")
        .collect(Collectors.joining("\n"));
  }

  private static String textOf(Plan plan) {
    return plan.origin().map(origin -> origin.text(plan)).orElseGet(() -> PlanText.of(plan));
  }

  /** It has no script and loads nothing, so it can stand in a page as it is. */
  public String svg() {
    Optional<PlanDifference> difference =
        plans.size() == 1
            ? Optional.empty()
            : Optional.of(new PlanDifference(plans.get(0).plan(), plans.get(1).plan()));
    Function<PlanNode, Change> changes =
        node -> difference.map(known -> known.of(node)).orElse(Change.NONE);
    int width = (Svg.WIDTH + GUTTER) / plans.size() - GUTTER;
    List<PlanColumn> columns =
        plans.stream().map(plan -> new PlanColumn(plan, changes, width)).toList();
    int topOfTrees = TOP + columns.stream().mapToInt(PlanColumn::headingHeight).max().orElse(0);
    int y = topOfTrees + columns.stream().mapToInt(PlanColumn::treeHeight).max().orElse(0);
    List<Mark> marks =
        plans.stream()
            .flatMap(plan -> Stream.concat(plan.marks().values().stream(), plan.ofWhole().stream()))
            .distinct()
            .sorted()
            .toList();
    boolean differs = difference.filter(known -> !known.isEmpty()).isPresent();
    List<String> notes = notes(columns, differs);

    int lines = marks.size() + (differs ? 1 : 0) + notes.size();
    Svg svg = new Svg(y + lines * LEGEND_LINE + 4, Text.brief(title, LONGEST_TITLE));
    svg.add("<g font-family='Helvetica,Arial,sans-serif' font-size='12'>");
    for (int at = 0; at < columns.size(); at++) {
      PlanColumn column = columns.get(at);
      column.draw(svg, at * (width + GUTTER), TOP, topOfTrees, scaleOf(column, columns));
    }
    for (Mark mark : marks) {
      mark.drawTag(svg, 4, y);
      svg.text(58, y + 11, "start", mark.meaning);
      y += LEGEND_LINE;
    }
    if (differs) {
      svg.add("<rect x='4' y='%d' width='48' height='%d' fill='%s'/>", y, Box.LINE, Box.HIGHLIGHT);
      svg.text(28, y + 11, "middle", Box.DIFFERS);
      svg.text(58, y + 11, "start", "The other plan differs in this node, condition or figure.");
      y += LEGEND_LINE;
    }
    for (String note : notes) {
      svg.add("<text x='4' y='%d' fill='#555'>%s</text>", y + 11, note);
      y += LEGEND_LINE;
    }
    svg.add("</g>");
    return svg.toString();
  }

  /** Plans whose work has one unit share a scale, so that the cheaper has the shorter bars. */
  private static double scaleOf(PlanColumn column, List<PlanColumn> all) {
    return all.stream()
        .filter(other -> other.work().unit() == column.work().unit())
        .mapToDouble(other -> other.work().total())
        .reduce(Double.MIN_NORMAL, Math::max);
  }

  private static List<String> notes(List<PlanColumn> columns, boolean differs) {
    List<String> notes = new ArrayList<>();
    if (columns.size() > 1 && !differs) {
      notes.add("The two plans have the same nodes.");
    }
    List<OwnWork.Unit> units =
        columns.stream().map(column -> column.work().unit()).distinct().toList();
    String scale = columns.size() > units.size() ? " Both plans have one scale." : "";
    if (units.contains(OwnWork.Unit.BUFFERS)) {
      notes.add(
          "A buffer is a visit to a page. A node counts only the visits that it made itself.");
      notes.add("Its bar and its % show its share of all the buffers." + scale);
    }
    if (units.contains(OwnWork.Unit.COST)) {
      notes.add("Estimates are the planner's, and nothing of them was measured.");
      notes.add("A bar shows a node's cost without that of its inputs." + scale);
    }
    if (columns.stream().anyMatch(PlanColumn::isFolded)) {
      notes.add(
          "At most %s nodes are drawn, and %s under one. EXPLAIN's text has the others."
              .formatted(FoldedTree.MOST_NODES, FoldedTree.MOST_CHILDREN));
    }
    return notes;
  }
}
