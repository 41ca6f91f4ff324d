package io.github.planfacts.measure;

import io.github.planfacts.report.chart.LineChart;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.report.timing.Median;
import io.github.planfacts.report.timing.Ratio;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A sweep's series, which measures each value when it is asked for. */
record LiveSeries(Sweep sweep, String unit, TestContext context) implements Series {
  @Override
  public String parameter() {
    return sweep.parameter();
  }

  @Override
  public List<Long> points() {
    return sweep.points();
  }

  @Override
  public boolean hasValuesBetween() {
    return true;
  }

  @Override
  public Collection<String> variants() {
    return sweep.at(points().get(0)).variants();
  }

  @Override
  public long buffers(String variant, long value) {
    return sweep.at(value).buffers(variant, context);
  }

  @Override
  public Comparison faster(String fast, String slow, long value) {
    return timing(value).faster(fast, slow);
  }

  @Override
  public void report(String first, String second, long value) {
    timing(value).report(first, second);
  }

  @Override
  public Ratio speedUp(String first, String second, long value) {
    return timing(value).compare(first, second);
  }

  @Override
  public Lines timeLines(String first, String second) {
    Map<String, List<LineChart.Value>> lines = new LinkedHashMap<>();
    for (String variant : variants()) {
      lines.put(
          variant,
          points().stream()
              .map(value -> median(variant, value))
              .map(median -> new LineChart.Value(median.value(), median.lower(), median.upper()))
              .toList());
    }
    return new Lines("Median time in ms", lines, legend());
  }

  private String legend() {
    SweepTiming timing = sweep.timing(context);
    boolean stopped =
        points().stream()
            .anyMatch(
                value ->
                    variants().stream()
                        .anyMatch(variant -> timing.sharedSamples(variant, value).stopped() > 0));
    return "Every point was timed in each of %s rounds. The bars are the medians' %s%% intervals.%s"
        .formatted(
            timing.rounds(),
            (int) (100 * Median.confidenceOf(timing.rounds())),
            stopped
                ? " A point without a bar was far behind the others, so it ran to its end only in the first round."
                : "");
  }

  private Median median(String variant, long value) {
    return Median.of(sweep.timing(context).sharedSamples(variant, value));
  }

  private Timing timing(long value) {
    return sweep.timing(context).at(value);
  }
}
