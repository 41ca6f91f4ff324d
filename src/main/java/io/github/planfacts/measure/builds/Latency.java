package io.github.planfacts.measure.builds;

import io.github.planfacts.report.timing.Pairing;
import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.report.timing.Samples;

/** The times of the three servers, each of which ran in every round. */
public record Latency(PerServer<Samples> samples) {
  /** The candidate's time and the baseline's, with the interval that a verdict has. */
  public Pairing change() {
    return samples.candidate().pairedWith(samples.baseline(), Ratio.CLAIM_ERROR_RATE);
  }

  /** The same for the second server of the baseline: the A/A control. */
  public Pairing control() {
    return samples.twin().pairedWith(samples.baseline(), Ratio.CLAIM_ERROR_RATE);
  }

  /**
   * Returns "faster", "slower", "same" or "unclear". A difference counts only if its whole interval
   * exceeds the margin multiplied by the difference of the A/A control.
   */
  public String reading() {
    Ratio doubted = change().ratio().widened(control().ratio().difference());
    if (doubted.isClearlyBelowOne()) {
      return "faster";
    }
    if (doubted.isClearlyAboveOne()) {
      return "slower";
    }
    return change().ratio().isWithinMargin() ? "same" : "unclear";
  }
}
