package io.github.planfacts.measure;

import io.github.planfacts.Internal;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.chart.LineChart;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.report.timing.Ratio;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Two variants whose points are measured one after another, each on data that is gone afterwards.
 */
@Internal
public final class RecordedSeries implements Series {
  private final String parameter;
  private final List<Long> points;
  private final List<String> variants;
  private final Map<Long, List<Long>> buffers = new HashMap<>();
  private final Map<Long, Ratio> speedUps = new HashMap<>();
  private final Map<Long, Comparison> ends = new HashMap<>();

  /** The points are ascending. */
  public RecordedSeries(String parameter, List<Long> points, String first, String second) {
    this.parameter = parameter;
    this.points = points;
    this.variants = List.of(first, second);
  }

  public void addBuffers(long value, long first, long second) {
    buffers.put(value, List.of(first, second));
  }

  /**
   * Takes all the samples that a crossing needs at this point, of the variants with these names.
   */
  public void addTiming(long value, Timing timing, String first, String second) {
    boolean isStart = value == points.get(0);
    if (isStart || value == points.get(points.size() - 1)) {
      Comparison end = isStart ? timing.faster(first, second) : timing.faster(second, first);
      CurrentTest.listener().onVerdictRead(end); // The crossing's verdict takes its place.
      ends.put(value, end);
    }
    timing.report(first, second);
    speedUps.put(value, timing.compare(first, second));
  }

  /**
   * The crossing of what was added, at all the points.
   *
   * @hidden
   */
  public Crossing crossing(TestContext context) {
    Crossings search = new Crossings(this, variants.get(0), variants.get(1), context);
    boolean byTime = buffers.isEmpty();
    Crossing crossing = byTime ? search.byTime() : search.byBuffers();
    new SweepExhibit(this, crossing, variants.get(0), variants.get(1), byTime).tell(context);
    return crossing;
  }

  @Override
  public String parameter() {
    return parameter;
  }

  @Override
  public List<Long> points() {
    return points;
  }

  @Override
  public boolean hasValuesBetween() {
    return false;
  }

  @Override
  public Collection<String> variants() {
    return variants;
  }

  @Override
  public long buffers(String variant, long value) {
    return at(buffers, value).get(variants.indexOf(variant));
  }

  @Override
  public Comparison faster(String fast, String slow, long value) {
    return at(ends, value);
  }

  @Override
  public void report(String first, String second, long value) {
    // It was reported when it was added.
  }

  @Override
  public Ratio speedUp(String first, String second, long value) {
    return at(speedUps, value);
  }

  /**
   * Only the ratio can be compared between its points.
   *
   * @hidden
   */
  @Override
  public Lines timeLines(String first, String second) {
    List<LineChart.Value> ratios =
        points.stream()
            .map(value -> at(speedUps, value).inverse())
            .map(ratio -> new LineChart.Value(ratio.estimate(), ratio.lower(), ratio.upper()))
            .toList();
    return new Lines(
        new LineChart.Axis("Ratio of times", Text::fasterOrSlower),
        Map.of("ratio", ratios),
        "The line is the time of \"%s\" over that of \"%s\", with 99%% intervals. Each point had a run of its own, so their times cannot be compared with each other."
            .formatted(first, second));
  }

  private static <T> T at(Map<Long, T> recorded, long value) {
    return Objects.requireNonNull(recorded.get(value));
  }
}
