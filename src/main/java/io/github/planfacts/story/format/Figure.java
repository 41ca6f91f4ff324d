package io.github.planfacts.story.format;

import io.github.planfacts.assertions.checks.RemovedRows;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.Counter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** A number that a condition can ask of a measure, as in {@code lookup.buffers}. */
public enum Figure {
  ROWS("rows", "analyze"),
  BUFFERS("buffers", "analyze", "buffers"),
  HEAP_FETCHES("fetches", "analyze"),
  ROWS_REMOVED("rows", "analyze"),
  TEMP_BLOCKS("blocks", "analyze", "buffers"),
  WAL_BYTES("bytes", "analyze", "wal"),
  PLANNING_BUFFERS("buffers", "buffers"),
  PLANNING_KB("kB", "memory"),
  OUTPUT_KB("kB", "analyze", "serialize"),
  ESTIMATED_ROWS("rows", "costs"),
  COST("", "costs");

  /** The column beside the figures that holds the plan as jsonb. */
  public static final String PLAN = "plan";

  private final String unit;
  private final String options;

  Figure(String unit, String... options) {
    this.unit = unit;
    this.options = String.join(" ", options);
  }

  public static Optional<Figure> named(String column) {
    return Stream.of(values()).filter(figure -> figure.column().equals(column)).findFirst();
  }

  static List<String> columns() {
    return Stream.of(values()).map(Figure::column).toList();
  }

  public String column() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** As the name of a fact has it. */
  public String words() {
    return column().replace('_', ' ');
  }

  public String unit() {
    return unit;
  }

  /** The options of EXPLAIN without which it is not collected. */
  public List<String> options() {
    return List.of(options.split(" "));
  }

  /** This is empty if the plan does not tell it. */
  public OptionalDouble in(Plan plan) {
    PlanNode root = plan.root();
    return switch (this) {
      case ROWS -> root.actualRows();
      case BUFFERS -> asDouble(plan.buffers());
      case HEAP_FETCHES ->
          plan.nodes().stream()
              .filter(PlanNode::ran)
              .flatMapToDouble(node -> Counter.HEAP_FETCHES.of(node).stream())
              .reduce(Double::sum);
      case ROWS_REMOVED ->
          plan.isExecuted()
              ? OptionalDouble.of(RemovedRows.in(plan).shown())
              : OptionalDouble.empty();
      case TEMP_BLOCKS -> asDouble(plan.tempBlocks());
      case WAL_BYTES -> asDouble(plan.walBytes());
      case PLANNING_BUFFERS -> asDouble(plan.planningBuffers());
      case PLANNING_KB -> asDouble(plan.planningKilobytes());
      case OUTPUT_KB -> asDouble(plan.outputKilobytes());
      case ESTIMATED_ROWS ->
          DoubleStream.of(root.estimate().rows()).filter(Double::isFinite).findFirst();
      case COST ->
          DoubleStream.of(root.estimate().totalCost()).filter(Double::isFinite).findFirst();
    };
  }

  /**
   * Its value in this plan, as a fact holds it. A count that is too coarsely rounded is a range.
   */
  public String text(double value, Plan plan) {
    if (this == ROWS_REMOVED) {
      RemovedRows range = RemovedRows.in(plan);
      if (range.isVague()) {
        return Text.grouped(range.least()) + " to " + Text.grouped(range.most());
      }
    }
    return Text.plain(value);
  }

  private static OptionalDouble asDouble(OptionalLong figure) {
    return figure.stream().asDoubleStream().findFirst();
  }
}
