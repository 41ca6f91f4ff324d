package io.github.planfacts.internal.evidence;

import io.github.planfacts.internal.Text;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Lines over a swept parameter, as SVG, on a logarithmic y axis. Written by hand because Java's
 * chart libraries measure text through AWT, which fails on a machine without fonts.
 *
 * @param points the parameter's values, ascending
 * @param series for each line, a value at each point
 * @param band a stretch of the x axis to shade
 */
public record LineChart(
    String title,
    String parameter,
    List<Long> points,
    Map<String, List<Double>> series,
    Optional<Band> band) {

  private static final int LEFT = 80;
  private static final int RIGHT = 600;
  private static final int TOP = 60;
  private static final int BOTTOM = 370;
  // Okabe and Ito's palette, which colour-blind readers can tell apart.
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9");

  /** A labelled stretch between two values of the parameter. */
  public record Band(long from, long to, String label) {}

  private record Decades(int low, int high) {
    double y(double value) {
      double exponent = value > 0 ? Math.log10(value) : low;
      return BOTTOM - (exponent - low) / (high - low) * (BOTTOM - TOP);
    }
  }

  public String svg() {
    StringBuilder svg =
        new StringBuilder(
            """
            <svg xmlns="http://www.w3.org/2000/svg" width="780" height="420" viewBox="0 0 780 420" \
            font-family="sans-serif" font-size="13">
            <rect width="780" height="420" fill="white"/>
            """);
    svg.append(format("<text x='%d' y='26' font-size='16'>%s</text>", LEFT, Markup.escape(title)));
    band.ifPresent(shaded -> drawBand(svg, shaded));
    Decades decades = decades();
    drawAxes(svg, decades);
    int index = 0;
    for (Map.Entry<String, List<Double>> line : series.entrySet()) {
      drawLine(svg, decades, index++, line.getKey(), line.getValue());
    }
    return svg + "</svg>\n";
  }

  private void drawBand(StringBuilder svg, Band shaded) {
    double from = x(shaded.from());
    double to = x(shaded.to());
    svg.append(
        format(
            "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='#ffe9a8'/>",
            from, TOP, Math.max(to - from, 2), BOTTOM - TOP));
    svg.append(text((from + to) / 2, TOP - 8, "middle", shaded.label()));
  }

  private void drawAxes(StringBuilder svg, Decades decades) {
    for (int exponent = decades.low(); exponent <= decades.high(); exponent++) {
      double value = Math.pow(10, exponent);
      double y = decades.y(value);
      svg.append(format("<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, y, RIGHT));
      svg.append(text(LEFT - 8, y + 4, "end", Text.grouped(value)));
    }
    double lastLabel = Double.NEGATIVE_INFINITY;
    for (long point : points) {
      svg.append(format("<path d='M%.1f %dv5' stroke='#888'/>", x(point), BOTTOM));
      if (x(point) - lastLabel > 32) {
        lastLabel = x(point);
        svg.append(text(lastLabel, BOTTOM + 19, "middle", Text.grouped(point)));
      }
    }
    svg.append(text((LEFT + RIGHT) / 2.0, BOTTOM + 40, "middle", parameter));
  }

  private void drawLine(
      StringBuilder svg, Decades decades, int index, String name, List<Double> values) {
    String colour = COLOURS.get(index % COLOURS.size());
    StringJoiner path = new StringJoiner("L", "M", "");
    for (int i = 0; i < points.size(); i++) {
      double x = x(points.get(i));
      double y = decades.y(values.get(i));
      path.add(String.format(Locale.ROOT, "%.1f %.1f", x, y));
      svg.append(format("<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>", x, y, colour));
    }
    int legendY = TOP + 10 + 22 * index;
    svg.append(
        format(
            "<path d='%sM%d %dh20' fill='none' stroke='%s' stroke-width='2'/>",
            path, RIGHT + 16, legendY, colour));
    svg.append(text(RIGHT + 42, legendY + 4, "start", Text.brief(name, 18)));
  }

  private Decades decades() {
    DoubleSummaryStatistics exponents =
        series.values().stream()
            .flatMap(List::stream)
            .filter(value -> value > 0)
            .mapToDouble(Math::log10)
            .summaryStatistics();
    int low = exponents.getCount() == 0 ? 0 : (int) Math.floor(exponents.getMin());
    return new Decades(low, Math.max(low + 1, (int) Math.ceil(exponents.getMax())));
  }

  private double x(long point) {
    double first = scaled(points.get(0));
    double last = scaled(points.get(points.size() - 1));
    return LEFT + (scaled(point) - first) / (last - first) * (RIGHT - LEFT);
  }

  private double scaled(long point) {
    return points.get(0) > 0 ? Math.log((double) point) : (double) point;
  }

  private static String text(double x, double y, String anchor, String content) {
    return format(
        "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor, Markup.escape(content));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String format(String element, Object... values) {
    return String.format(Locale.ROOT, element, values) + "\n";
  }
}
