package io.github.planfacts.story.format;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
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

  public String unit() {
    return unit;
  }

  /** The options of EXPLAIN without which it is not collected. */
  public List<String> options() {
    return List.of(options.split(" "));
  }
}
