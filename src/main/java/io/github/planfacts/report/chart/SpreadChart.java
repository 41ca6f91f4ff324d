package io.github.planfacts.report.chart;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.timing.Samples;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;

/**
 * An SVG chart of each variant's samples as dots, with a bar at the median, on a logarithmic axis.
 */
public final class SpreadChart {
  private static final int RIGHT = Svg.WIDTH - 66;
  private static final int TOP = 34;
  private static final int ROW_HEIGHT = 24;
  private static final int MOST_DOTS = 200;
  private static final double LEAST_MILLIS = 1e-6;

  private final Map<String, Samples> byVariant;
  private final int left;
  private final double low;
  private final double high;

  /** Creates the chart, which needs at least one sample. */
  public SpreadChart(Map<String, Samples> byVariant) {
    this.byVariant = byVariant;
    this.left = Svg.margin(byVariant.keySet());
    DoubleSummaryStatistics all =
        byVariant.values().stream()
            .flatMapToDouble(samples -> Arrays.stream(samples.millis()))
            .map(SpreadChart::exponent)
            .summaryStatistics();
    low = all.getMin() - 0.21; // Wide enough for a tick, wherever the samples lie.
    high = all.getMax() + 0.21;
  }

  public String svg() {
    int bottom = TOP + ROW_HEIGHT * byVariant.size();
    Svg svg = new Svg(bottom + 46, "Each timed run and the median, in ms (logarithmic)");
    double labelled = Double.NEGATIVE_INFINITY;
    for (int decade = (int) Math.floor(low); decade < high; decade++) {
      for (int step : high - low > 2.5 ? List.of(1) : List.of(1, 2, 5)) {
        double tick = step * Math.pow(10, decade);
        if (x(tick) >= left
            && x(tick) <= RIGHT
            && x(tick) - labelled > Svg.width(Text.grouped(tick)) + 14) {
          labelled = x(tick);
          svg.add("<path d='M%.1f %dV%d' stroke='#ddd'/>", x(tick), TOP, bottom);
          svg.text(x(tick), bottom + 18, "middle", Text.grouped(tick));
        }
      }
    }
    svg.sides((left + RIGHT) / 2.0, bottom + 36);
    double y = TOP + ROW_HEIGHT / 2.0;
    for (Map.Entry<String, Samples> variant : byVariant.entrySet()) {
      drawRow(svg, y, variant.getKey(), variant.getValue());
      y += ROW_HEIGHT;
    }
    return svg.toString();
  }

  private void drawRow(Svg svg, double y, String name, Samples samples) {
    List<Double> sorted = Arrays.stream(samples.millis()).sorted().boxed().toList();
    int dots = Math.min(sorted.size(), MOST_DOTS);
    svg.add("<g fill='%s' fill-opacity='0.45'>", Svg.colour(0));
    for (int dot = 0; dot < dots; dot++) {
      // With many samples, draw evenly spaced quantiles, including the minimum and maximum.
      double sample = sorted.get(dot * (sorted.size() - 1) / Math.max(dots - 1, 1));
      svg.add("<circle cx='%.1f' cy='%.1f' r='3'/>", x(sample), y + (dot % 3 - 1) * 4);
    }
    svg.add("</g>");
    double median = samples.median();
    svg.add(
        "<path d='M%.1f %.1fv18' stroke='%s' stroke-width='2'/>", x(median), y - 9, Svg.colour(1));
    svg.label(left - 8, y + 4, name);
    svg.text(RIGHT + 12, y + 4, "start", Text.grouped(median));
  }

  private double x(double millis) {
    return left + (exponent(millis) - low) / (high - low) * (RIGHT - left);
  }

  private static double exponent(double millis) {
    return Math.log10(Math.max(millis, LEAST_MILLIS));
  }
}
