package io.github.planfacts.sql.sizes;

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
record ColumnStatistics(
    double nulls,
    int width,
    double distinct,
    OptionalDouble correlation,
    List<Double> frequencies,
    String values,
    String histogram,
    Elements elements) {

  /** The statistics of an array's elements, or of a tsvector's words. */
  record Elements(String values, List<Double> frequencies, List<Double> counts) {
    static final Elements NONE = new Elements("", List.of(), List.of());
  }

  static ColumnStatistics of(double nulls, int width, double distinct) {
    return new ColumnStatistics(
        nulls, width, distinct, OptionalDouble.empty(), List.of(), "", "", Elements.NONE);
  }

  boolean hasValues() {
    return !(values + histogram + elements.values()).isEmpty();
  }

  ColumnStatistics withoutValues() {
    return new ColumnStatistics(
        nulls, width, distinct, correlation, frequencies, "", "", Elements.NONE);
  }

  ColumnStatistics withHistogram(List<String> bounds) {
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

  ColumnStatistics withCommonValue(String value, double frequency) {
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

  ColumnStatistics withElements(Elements common) {
    return new ColumnStatistics(
        nulls, width, distinct, correlation, frequencies, values, histogram, common);
  }

  ColumnStatistics inOrder() {
    return new ColumnStatistics(
        nulls, width, distinct, OptionalDouble.of(1), frequencies, values, histogram, elements);
  }

  double distinctAmong(double rows) {
    return Math.max(1, distinct < 0 ? -distinct * rows : distinct);
  }

  static String array(List<?> items) {
    return items.isEmpty()
        ? ""
        : items.stream()
            .map(item -> item.toString().replace("\\", "\\\\").replace("\"", "\\\""))
            .collect(Collectors.joining("\",\"", "{\"", "\"}"));
  }
}
