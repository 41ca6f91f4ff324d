package io.github.planfacts.report.chart;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.timing.Ratio;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * An SVG chart with a row for each ratio of times and its interval, on a logarithmic axis marked at
 * 1. A gain lies to the left, as a shorter time does in a {@link SpreadChart}.
 */
public record IntervalChart(String title, List<IntervalChart.Row> rows) {
  private static final int RIGHT = Svg.WIDTH - 104;
  private static final int TOP = 34;
  private static final int ROW_HEIGHT = 20;
  private static final List<Double> TICKS =
      List.of(
          1.0, 10.0, 0.1, 100.0, 0.01, 1e3, 2.0, 0.5, 5.0, 0.2, 20.0, 50.0, 1.5, 1 / 1.5, 1.2,
          1 / 1.2, 1.1, 1 / 1.1, 1.05, 1 / 1.05);

  /** The ratio is the time under test over the other. Rows of one kind share a colour. */
  public record Row(String label, String kind, Ratio ratio) {}

  public String svg() {
    int bottom = TOP + ROW_HEIGHT * rows.size();
    Svg svg = new Svg(bottom + 46, title);
    List<Double> labelled = new ArrayList<>();
    for (double tick : TICKS) {
      double x = x(tick);
      if (x > left()
          && x < RIGHT
          && labelled.stream().allMatch(other -> Math.abs(other - x) > 40)) {
        labelled.add(x);
        svg.add("<path d='M%.1f %dV%d' stroke='%s'/>", x, TOP, bottom, tick == 1 ? "#555" : "#ddd");
        svg.text(x, bottom + 18, "middle", Text.times(Math.max(tick, 1 / tick)));
      }
    }
    svg.sides(x(1), bottom + 36);
    List<String> kinds = rows.stream().map(Row::kind).distinct().toList();
    double y = TOP + ROW_HEIGHT / 2.0;
    for (Row row : rows) {
      Ratio ratio = row.ratio();
      String colour = Svg.colour(kinds.indexOf(row.kind()));
      svg.label(left() - 8, y + 4, row.label());
      svg.add(
          "<path d='M%.1f %.1fH%.1f' stroke='%s' stroke-width='2'/>",
          x(ratio.lower()), y, x(ratio.upper()), colour);
      svg.point(
          x(ratio.estimate()),
          y,
          colour,
          row.label() + ": " + Text.fasterOrSlower(ratio.estimate()));
      svg.text(RIGHT + 12, y + 4, "start", Text.fasterOrSlower(ratio.estimate()));
      y += ROW_HEIGHT;
    }
    return svg.toString();
  }

  private int left() {
    return Svg.margin(rows.stream().map(Row::label).toList());
  }

  /**
   * Returns a ratio's x coordinate. The axis covers each interval only from half to twice its
   * ratio, so that one very wide interval does not squeeze the others.
   */
  private double x(double ratio) {
    DoubleSummaryStatistics shown =
        rows.stream()
            .map(Row::ratio)
            .flatMapToDouble(
                each ->
                    DoubleStream.of(
                        1,
                        Math.max(each.lower(), each.estimate() / 2),
                        Math.min(each.upper(), each.estimate() * 2)))
            .map(Math::log)
            .summaryStatistics();
    double margin = 0.06 + (shown.getMax() - shown.getMin()) / 30;
    double share =
        (Math.log(ratio) - shown.getMin() + margin)
            / (shown.getMax() - shown.getMin() + 2 * margin);
    return left() + Math.max(0, Math.min(share, 1)) * (RIGHT - left());
  }
}
