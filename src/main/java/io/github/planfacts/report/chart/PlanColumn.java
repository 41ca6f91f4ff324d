package io.github.planfacts.report.chart;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.difference.PlanDifference.Change;
import io.github.planfacts.plan.flow.OwnWork;
import io.github.planfacts.report.chart.Box.Line;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One plan of a drawing: a heading, and under it a box for each node, indented as in EXPLAIN. */
final class PlanColumn {
  private static final int LEADING_MARKS = 3;
  private static final int GAP = 8;
  private static final int WIDEST_INDENT = 14;
  private static final int ROOM_FOR_INDENTS = 84;

  private final MarkedPlan plan;
  private final Function<PlanNode, Change> changes;
  private final int width;
  private final PlanFigures figures;
  private final FoldedTree tree;
  private final List<Entry> entries = new ArrayList<>();
  private final int indent;

  /** A box in the tree. Its parent is an index among the entries. */
  private record Entry(Box box, int level, int parent) {}

  PlanColumn(MarkedPlan plan, Function<PlanNode, Change> changes, int width) {
    this.plan = plan;
    this.changes = changes;
    this.width = width;
    this.figures = PlanFigures.of(plan.plan());
    this.tree = new FoldedTree(plan.plan(), byInterest());
    add(plan.plan().root(), 0, -1);
    int levels = entries.stream().mapToInt(Entry::level).max().orElse(0);
    this.indent = Math.min(WIDEST_INDENT, ROOM_FOR_INDENTS / Math.max(1, levels));
  }

  /** A claim may be about every partition, so only a few marked nodes come before all others. */
  private Comparator<PlanNode> byInterest() {
    Comparator<PlanNode> byWork =
        Comparator.comparing((PlanNode node) -> !node.mayHaveRun())
            .thenComparing(node -> -work().of(node));
    List<PlanNode> leading =
        plan.plan().nodes().stream()
            .filter(plan.marks()::containsKey)
            .sorted(
                Comparator.comparing((PlanNode node) -> plan.marks().get(node) == Mark.CLAIM)
                    .thenComparing(byWork))
            .limit(LEADING_MARKS)
            .toList();
    return Comparator.comparing((PlanNode node) -> !leading.contains(node))
        .thenComparing(node -> !differs(node))
        .thenComparing(byWork);
  }

  private void add(PlanNode node, int level, int parent) {
    int own = entries.size();
    entries.add(new Entry(boxOf(node), level, parent));
    tree.below(node).forEach(child -> add(child, level + 1, own));
    if (!tree.foldedUnder(node).isEmpty()) {
      entries.add(new Entry(boxOfFolded(tree.foldedUnder(node)), level + 1, own));
    }
  }

  private Box boxOf(PlanNode node) {
    Change change = changes.apply(node);
    List<Line> lines = new ArrayList<>();
    lines.add(new Line(PlanFigures.title(node), change.isAlone()));
    if (node.parent().filter(parent -> !tree.below(parent).contains(node)).isPresent()) {
      lines.add(new Line(Text.counted(node.depth(), "level") + " below the top", false));
    }
    if (!change.conditions().isEmpty()) {
      lines.add(new Line(String.join(", ", change.conditions()), true));
    }
    OptionalDouble own = figures.workOf(List.of(node));
    List<String> counts = figures.counts(node);
    if (own.orElse(0) > 0 || change.inBuffers()) {
      lines.add(new Line(String.join(", ", counts), false));
      lines.add(new Line(figures.inWords(own.orElse(0)), change.inBuffers()));
    } else {
      // Most nodes do no work of their own, and need no line for it.
      Stream<String> none = own.stream().mapToObj(figures::inWords);
      lines.add(
          new Line(Stream.concat(counts.stream(), none).collect(Collectors.joining(", ")), false));
    }
    return new Box(lines, Optional.ofNullable(plan.marks().get(node)), !node.mayHaveRun(), own);
  }

  private Box boxOfFolded(List<PlanNode> nodes) {
    long idle = nodes.stream().filter(node -> !node.mayHaveRun()).count();
    String title =
        Text.counted(nodes.size(), "more node")
            + (idle == 0 ? "" : ", of which " + Text.grouped(idle) + " never ran");
    List<Line> lines =
        new ArrayList<>(List.of(new Line(title, nodes.stream().anyMatch(this::differs))));
    OptionalDouble own = figures.workOf(nodes);
    own.ifPresent(work -> lines.add(new Line(figures.inWords(work), false)));
    Optional<Mark> mark =
        nodes.stream()
            .flatMap(node -> Stream.ofNullable(plan.marks().get(node)))
            .reduce(Mark::orGraver);
    return new Box(lines, mark, true, own);
  }

  private boolean differs(PlanNode node) {
    return !changes.apply(node).equals(Change.NONE);
  }

  private Box heading() {
    return new Box(
        List.of(new Line(plan.label(), false), new Line(figures.totals(), false)),
        plan.ofWhole(),
        false,
        OptionalDouble.empty());
  }

  OwnWork work() {
    return figures.work();
  }

  boolean isFolded() {
    return tree.isFolded();
  }

  int headingHeight() {
    return heading().height(width) + GAP;
  }

  int treeHeight() {
    return entries.stream().mapToInt(entry -> entry.box().height(widthOf(entry)) + GAP).sum();
  }

  private int widthOf(Entry entry) {
    return width - indent * entry.level();
  }

  /** The longest bar stands for {@code scale}, and fits the narrowest box that there can be. */
  void draw(Svg svg, int left, int top, int topOfTree, double scale) {
    double pixelsPerUnit = (width - ROOM_FOR_INDENTS - 2 * Box.PADDING) / scale;
    heading().draw(svg, left, top, width, pixelsPerUnit, "#e8edf2");
    List<Integer> bottoms = new ArrayList<>();
    int y = topOfTree;
    for (Entry entry : entries) {
      int x = left + indent * entry.level();
      if (entry.parent() >= 0) {
        svg.add(
            "<path d='M%d %dV%dH%d' fill='none' stroke='#555'/>",
            x - indent / 2, bottoms.get(entry.parent()) - 1, y + 10, x + 1);
      }
      entry.box().draw(svg, x, y, widthOf(entry), pixelsPerUnit, "white");
      y += entry.box().height(widthOf(entry));
      bottoms.add(y);
      y += GAP;
    }
  }
}
