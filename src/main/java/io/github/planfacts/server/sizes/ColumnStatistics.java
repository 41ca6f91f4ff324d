package io.github.planfacts.server.sizes;

import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Collectors;

/**
 * What pg_stats tells of a column. A list of values is the text of an array, or empty if there is
 * none or it was withheld.
 *
 * @param distinct a count, or if negative a share of the rows
 * @param frequencies those of the most common values, even where the values were withheld
 */
public record ColumnStatistics(
    double nulls,
    int width,
    double distinct,
    OptionalDouble correlation,
    List<Double> frequencies,
    String values,
    String histogram,
    Elements elements) {

  /** The statistics of an array's elements, or of a tsvector's words. */
  public record Elements(String values, List<Double> frequencies, List<Double> counts) {
    public static final Elements NONE = new Elements("", List.of(), List.of());
  }

  public static ColumnStatistics of(double nulls, int width, double distinct) {
    return new ColumnStatistics(
        nulls, width, distinct, OptionalDouble.empty(), List.of(), "", "", Elements.NONE);
  }

  public boolean hasValues() {
    return !(values + histogram + elements.values()).isEmpty();
  }

  public ColumnStatistics withoutValues() {
    return new ColumnStatistics(
        nulls, width, distinct, correlation, frequencies, "", "", Elements.NONE);
  }

  public ColumnStatistics withHistogram(List<String> bounds) {
    return new ColumnStatistics(
        nulls,
        width,
        distinct,
        correlation,
        frequencies,
        values,
        bounds.size() < 2 ? "" : array(bounds),
        elements);
  }

  public ColumnStatistics withCommonValue(String value, double frequency) {
    return new ColumnStatistics(
        nulls,
        width,
        distinct,
        correlation,
        List.of(Math.min(frequency, 1 - nulls)),
        array(List.of(value)),
        histogram,
        elements);
  }

  public ColumnStatistics withElements(Elements common) {
    return new ColumnStatistics(
        nulls, width, distinct, correlation, frequencies, values, histogram, common);
  }

  public ColumnStatistics inOrder() {
    return new ColumnStatistics(
        nulls, width, distinct, OptionalDouble.of(1), frequencies, values, histogram, elements);
  }

  public double distinctAmong(double rows) {
    return Math.max(1, distinct < 0 ? -distinct * rows : distinct);
  }

  public static String array(List<?> items) {
    return items.isEmpty()
        ? ""
        : items.stream()
            .map(item -> item.toString().replace("\\", "\\\\").replace("\"", "\\\""))
            .collect(Collectors.joining("\",\"", "{\"", "\"}"));
  }
}
