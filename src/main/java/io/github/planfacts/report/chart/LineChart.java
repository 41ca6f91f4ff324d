package io.github.planfacts.report.chart;

import io.github.planfacts.base.text.Text;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.DoubleFunction;
import java.util.stream.DoubleStream;

/**
 * An SVG line chart over a swept parameter, with a logarithmic y axis.
 *
 * @param figure the y axis, whose title is the chart's
 * @param parameter the x axis
 * @param points the parameter's values, ascending
 * @param series for each line, a value at each point
 * @param band a stretch of the x axis to shade
 */
public record LineChart(
    Axis figure,
    Axis parameter,
    List<Long> points,
    Map<String, List<Value>> series,
    Optional<Band> band) {

  private static final int LEFT = 92;
  private static final int RIGHT = Svg.WIDTH - 24;
  private static final int TOP = 50;
  private static final int BOTTOM = 260;
  private static final int LEGEND_COLUMNS = 3;

  /** A labelled stretch between two values of the parameter. */
  public record Band(long from, long to, String label) {}

  /** A value with its interval, which has no length for a count. */
  public record Value(double value, double lower, double upper) {
    public static Value exactly(double value) {
      return new Value(value, value, value);
    }
  }

  /** An axis: what it shows, and how it writes a value. */
  public record Axis(String title, DoubleFunction<String> label) {
    public static Axis of(String title) {
      return new Axis(title, Text::grouped);
    }

    private String withInterval(Value value) {
      return label.apply(value.value())
          + (value.lower() == value.upper()
              ? ""
              : " (%s to %s)".formatted(label.apply(value.lower()), label.apply(value.upper())));
    }
  }

  /** Says how to read the axes. */
  private String scales() {
    return (isLogarithmic() ? "Both axes are" : "The vertical axis is")
        + " logarithmic, and lower is better.";
  }

  private record Decades(int low, int high) {
    double y(double value) {
      double exponent = value > 0 ? Math.log10(value) : low;
      return BOTTOM - Math.max(0, Math.min((exponent - low) / (high - low), 1)) * (BOTTOM - TOP);
    }
  }

  public String svg() {
    Svg svg = new Svg(legendY(series.size() - 1) + 14, figure.title());
    band.ifPresent(shaded -> drawBand(svg, shaded));
    Decades decades = decades();
    drawAxes(svg, decades);
    int index = 0;
    for (Map.Entry<String, List<Value>> line : series.entrySet()) {
      drawLine(svg, decades, index++, line.getKey(), line.getValue());
    }
    return svg.toString();
  }

  private void drawBand(Svg svg, Band shaded) {
    double from = x(shaded.from());
    double to = x(shaded.to());
    svg.add(
        "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='#ffe9a8'/>",
        from, TOP, Math.max(to - from, 2), BOTTOM - TOP);
    double half = Svg.width(shaded.label()) / 2.0;
    svg.text(
        Math.max(half, Math.min((from + to) / 2, Svg.WIDTH - half)),
        TOP - 8,
        "middle",
        shaded.label());
  }

  private void drawAxes(Svg svg, Decades decades) {
    for (int exponent = decades.low(); exponent <= decades.high(); exponent++) {
      double value = Math.pow(10, exponent);
      double y = decades.y(value);
      svg.add("<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, y, RIGHT);
      svg.text(LEFT - 8, y + 4, "end", figure.label().apply(value));
    }
    double lastLabel = Double.NEGATIVE_INFINITY;
    for (long point : points) {
      svg.add("<path d='M%.1f %dv5' stroke='#888'/>", x(point), BOTTOM);
      String label = parameter.label().apply((double) point);
      if (x(point) - lastLabel > Svg.width(label) + 8) {
        lastLabel = x(point);
        svg.text(lastLabel, BOTTOM + 19, "middle", label);
      }
    }
    svg.text((LEFT + RIGHT) / 2.0, BOTTOM + 40, "middle", parameter.title());
    svg.text((LEFT + RIGHT) / 2.0, BOTTOM + 58, "middle", scales());
  }

  private void drawLine(Svg svg, Decades decades, int index, String name, List<Value> values) {
    String colour = Svg.colour(index);
    StringJoiner path = new StringJoiner("L", "M", "");
    for (int i = 0; i < points.size(); i++) {
      double x = x(points.get(i));
      Value value = values.get(i);
      double y = decades.y(value.value());
      if (value.lower() < value.upper()) {
        svg.add(
            "<path class='interval' d='M%1$.1f %2$.1fV%3$.1fm-4 0h8M%1$.1f %2$.1fm-4 0h8' stroke='%4$s'/>",
            x, decades.y(value.lower()), decades.y(value.upper()), colour);
      }
      path.add(String.format(Locale.ROOT, "%.1f %.1f", x, y));
      svg.point(
          x,
          y,
          colour,
          "%s at %s: %s"
              .formatted(
                  name,
                  parameter.label().apply((double) points.get(i)),
                  figure.withInterval(value)));
    }
    int legendX = 20 + index % LEGEND_COLUMNS * (Svg.WIDTH - 20) / LEGEND_COLUMNS;
    svg.add(
        "<path d='%sM%d %dh20' fill='none' stroke='%s' stroke-width='2'/>",
        path, legendX, legendY(index), colour);
    svg.text(legendX + 26, legendY(index) + 4, "start", Text.brief(name, 17));
  }

  private static int legendY(int index) {
    return BOTTOM + 78 + 20 * (index / LEGEND_COLUMNS);
  }

  private Decades decades() {
    DoubleSummaryStatistics exponents =
        series.values().stream()
            .flatMap(List::stream)
            // One very wide interval is cut off, so that it does not squeeze the lines.
            .flatMapToDouble(
                each ->
                    DoubleStream.of(
                        Math.max(each.lower(), each.value() / 2),
                        Math.min(each.upper(), each.value() * 2)))
            .filter(value -> value > 0)
            .map(Math::log10)
            .summaryStatistics();
    int low = exponents.getCount() == 0 ? 0 : (int) Math.floor(exponents.getMin());
    return new Decades(low, Math.max(low + 1, (int) Math.ceil(exponents.getMax())));
  }

  private double x(long point) {
    double first = scaled(points.get(0));
    double last = scaled(points.get(points.size() - 1));
    return LEFT + (scaled(point) - first) / (last - first) * (RIGHT - LEFT);
  }

  private boolean isLogarithmic() {
    return points.get(0) > 0;
  }

  private double scaled(long point) {
    return isLogarithmic() ? Math.log((double) point) : (double) point;
  }
}
