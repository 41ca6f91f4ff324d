package io.github.planfacts.internal.evidence;

import io.github.planfacts.internal.Text;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;

/** Each variant's samples as dots with a bar at their median, as SVG on a logarithmic axis. */
final class SpreadChart {
  private static final int LEFT = 280;
  private static final int RIGHT = Svg.WIDTH - 100;
  private static final int TOP = 50;
  private static final int ROW_HEIGHT = 24;
  private static final int MOST_DOTS = 200;
  private static final double LEAST_MILLIS = 1e-6;

  private final Map<String, List<Double>> millisByVariant;
  private final double low;
  private final double high;

  /** There must be a sample. */
  SpreadChart(Map<String, List<Double>> millisByVariant) {
    this.millisByVariant = millisByVariant;
    DoubleSummaryStatistics all =
        millisByVariant.values().stream()
            .flatMap(List::stream)
            .mapToDouble(SpreadChart::exponent)
            .summaryStatistics();
    low = all.getMin() - 0.21; // Wide enough for a tick, wherever the samples lie.
    high = all.getMax() + 0.21;
  }

  String svg() {
    int bottom = TOP + ROW_HEIGHT * millisByVariant.size();
    Svg svg = new Svg(bottom + 36, "Samples in ms, and their medians");
    for (int decade = (int) Math.floor(low); decade < high; decade++) {
      for (int step : high - low > 2.5 ? List.of(1) : List.of(1, 2, 5)) {
        double tick = step * Math.pow(10, decade);
        if (x(tick) >= LEFT && x(tick) <= RIGHT) {
          svg.add("<path d='M%.1f %dV%d' stroke='#ddd'/>", x(tick), TOP, bottom);
          svg.text(x(tick), bottom + 18, "middle", Text.grouped(tick));
        }
      }
    }
    double y = TOP + ROW_HEIGHT / 2.0;
    for (Map.Entry<String, List<Double>> variant : millisByVariant.entrySet()) {
      drawRow(svg, y, variant.getKey(), variant.getValue());
      y += ROW_HEIGHT;
    }
    return svg.toString();
  }

  private void drawRow(Svg svg, double y, String name, List<Double> millis) {
    List<Double> sorted = millis.stream().sorted().toList();
    int dots = Math.min(sorted.size(), MOST_DOTS);
    svg.add("<g fill='%s' fill-opacity='0.45'>", Svg.colour(0));
    for (int dot = 0; dot < dots; dot++) {
      // Of many samples, evenly spaced quantiles, which include the least and the greatest.
      double sample = sorted.get(dot * (sorted.size() - 1) / Math.max(dots - 1, 1));
      svg.add("<circle cx='%.1f' cy='%.1f' r='3'/>", x(sample), y + (dot % 3 - 1) * 4);
    }
    svg.add("</g>");
    double median = Spread.of(millis).median();
    svg.add(
        "<path d='M%.1f %.1fv18' stroke='%s' stroke-width='2'/>", x(median), y - 9, Svg.colour(1));
    svg.text(LEFT - 10, y + 4, "end", Text.brief(name, 38));
    svg.text(RIGHT + 12, y + 4, "start", Text.grouped(median));
  }

  private double x(double millis) {
    return LEFT + (exponent(millis) - low) / (high - low) * (RIGHT - LEFT);
  }

  private static double exponent(double millis) {
    return Math.log10(Math.max(millis, LEAST_MILLIS));
  }
}
