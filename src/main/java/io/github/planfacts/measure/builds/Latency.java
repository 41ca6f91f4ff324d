package io.github.planfacts.measure.builds;

import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.report.timing.Samples;

/** The first rounds of a statement, which all three servers share, and so a single look. */
public record Latency(Samples baseline, Samples candidate, Samples twin) {
  /** The candidate's speed-up. */
  public Ratio change() {
    return baseline.over(candidate);
  }

  /** The speed-up of a second server of the baseline: the A/A control. */
  public Ratio control() {
    return baseline.over(twin);
  }

  String reading() {
    return BuildReport.reading(change(), control());
  }
}
