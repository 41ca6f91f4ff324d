package io.github.planfacts.sql.sizes;

import io.github.planfacts.server.sizes.ColumnStatistics;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The statistics that PostGIS estimates from, for shapes that are spread evenly over the world.
 * Without them it takes a search to find a fifth of the rows. The layout is its ND_STATS, with one
 * cell.
 */
final class SpatialStatistics {
  private static final int MOST_DIMENSIONS = 4;
  private static final List<Double> DEGREES = List.of(180.0, 90.0);
  private static final List<Double> METRES = List.of(2e7, 2e7);

  /** A geography is a point in a cube around the earth. */
  private static final List<Double> CUBE = List.of(1.0, 1.0, 1.0);

  /** A join is taken to keep the square of one in so many, which is ten of a million rows. */
  private static final double SAMPLE = 316;

  private SpatialStatistics() {}

  /** An index's expression has the type of its boxes. */
  static ColumnStatistics addTo(ColumnStatistics others, TestTable.Column column, double rows) {
    if (!column.type().matches("geometry|box2df|geography|gidx")) {
      return others;
    }
    List<Double> reach =
        column.type().matches("geography|gidx")
            ? CUBE
            : column.declared().endsWith(",4326)") ? DEGREES : METRES;
    List<Double> numbers =
        Stream.of(
                DoubleStream.of(reach.size()),
                each(reach, end -> 1),
                each(reach, end -> -end),
                each(reach, end -> end),
                DoubleStream.of(rows, SAMPLE, SAMPLE, 1, 1, 1, 1))
            .flatMap(DoubleStream::boxed)
            .toList();
    return others.withElements(new ColumnStatistics.Elements("", numbers, numbers));
  }

  private static DoubleStream each(List<Double> reach, DoubleUnaryOperator figure) {
    return IntStream.range(0, MOST_DIMENSIONS)
        .mapToDouble(at -> at < reach.size() ? figure.applyAsDouble(reach.get(at)) : 0);
  }
}
