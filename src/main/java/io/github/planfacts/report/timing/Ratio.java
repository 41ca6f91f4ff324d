package io.github.planfacts.report.timing;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.Validate;
import org.apache.commons.numbers.gamma.RegularizedBeta;

/**
 * A ratio of two times with its confidence interval. It is the trimmed mean of the logarithms of
 * each round's ratio, with Tukey and McLaughlin's interval. Pairing by round cancels drift,
 * logarithms reduce skew, and trimming limits the effect of outliers.
 */
public record Ratio(double estimate, double lower, double upper, double errorRate, int rounds) {
  /** The smallest ratio that counts as a difference. */
  public static final double MARGIN = 1.02;

  /** The round counts at which the samples are checked for a verdict. Each check is a "look". */
  public static final List<Integer> LOOKS = List.of(3, 4, 5, 7, 10, 15, 25, 40, 70, 120);

  /** Every look risks a wrong verdict, so the allowed 1% is divided among them. */
  public static final double CLAIM_ERROR_RATE = 0.01 / LOOKS.size();

  /**
   * A ratio that is only reported fails no test, so it gets a looser rate that needs fewer rounds.
   */
  public static final double REPORT_ERROR_RATE = 0.01;

  /** With fewer rounds, trimming would cost more degrees of freedom than it is worth. */
  private static final int FEWEST_TO_TRIM = 10;

  public static Ratio of(double[] ratioOfEachRound, double errorRate) {
    double[] logs = Arrays.stream(ratioOfEachRound).map(Math::log).sorted().toArray();
    int rounds = logs.length;
    Validate.isTrue(rounds > 1, "An interval needs two rounds.");
    int trimmed = trimmedAtEachEnd(rounds);
    double[] kept = Arrays.copyOfRange(logs, trimmed, rounds - trimmed);
    double[] winsorized =
        Arrays.stream(logs)
            .map(log -> Math.max(kept[0], Math.min(log, kept[kept.length - 1])))
            .toArray();
    double centre = mean(kept);
    double error = standardDeviation(winsorized) * Math.sqrt(rounds) / kept.length;
    double halfWidth = error * criticalT(kept.length - 1, errorRate);
    return new Ratio(
        Math.exp(centre),
        Math.exp(centre - halfWidth),
        Math.exp(centre + halfWidth),
        errorRate,
        rounds);
  }

  static int trimmedAtEachEnd(int rounds) {
    return rounds < FEWEST_TO_TRIM ? 0 : rounds / 5;
  }

  private static double mean(double[] values) {
    return Arrays.stream(values).average().orElseThrow();
  }

  private static double standardDeviation(double[] values) {
    double mean = mean(values);
    double squares = Arrays.stream(values).map(value -> (value - mean) * (value - mean)).sum();
    return Math.sqrt(squares / (values.length - 1));
  }

  /**
   * The t beyond which both tails of Student's distribution together hold {@code errorRate}. They
   * are the regularized beta function of x = degrees / (degrees + t * t), so x is found by
   * bisection.
   */
  private static double criticalT(int degrees, double errorRate) {
    double low = 0;
    double high = 1;
    for (double x = 0.5; low < x && x < high; x = (low + high) / 2) {
      if (RegularizedBeta.value(x, degrees / 2.0, 0.5) < errorRate) {
        low = x;
      } else {
        high = x;
      }
    }
    return Math.sqrt(degrees * (1 - high) / high);
  }

  /** The factor by which the two times differ, whichever is the longer. */
  public double difference() {
    return Math.max(estimate, 1 / estimate);
  }

  /** The same comparison the other way round. */
  public Ratio inverse() {
    return new Ratio(1 / estimate, 1 / upper, 1 / lower, errorRate, rounds);
  }

  public Ratio widened(double factor) {
    return new Ratio(estimate, lower / factor, upper * factor, errorRate, rounds);
  }

  /** The verdict on the claim that the ratio is at least this. */
  public Verdict reaches(double claimed) {
    if (lower >= claimed) {
      return Verdict.HOLDS;
    }
    return upper < claimed ? Verdict.BROKEN : Verdict.INCONCLUSIVE;
  }

  public boolean isClearlyAboveOne() {
    return lower >= MARGIN;
  }

  public boolean isClearlyBelowOne() {
    return upper <= 1 / MARGIN;
  }

  public boolean isWithinMargin() {
    return lower > 1 / MARGIN && upper < MARGIN;
  }

  public Fact asFact(String name) {
    return Fact.reported(name, Text.plain(estimate), "x", toString());
  }

  /** The fact of a speed-up. */
  public Fact asSpeedUp(String name) {
    return Fact.reported(name, Text.plain(estimate), "x", this + asLoss());
  }

  /** For a speed-up below 1, the words that the charts have for it. */
  public String asLoss() {
    return estimate < 1 ? ", which is " + Text.fasterOrSlower(1 / estimate) : "";
  }

  /** Such as {@code 5.9x (4.1 to 8.5 at 99.9%, 4 rounds)}. */
  @Override
  public String toString() {
    return "%s (%s at %s%%, %s rounds)"
        .formatted(
            Text.times(estimate), interval(), Text.significant(100 * (1 - errorRate), 3), rounds);
  }

  /** It has one end if a variant was stopped early. */
  private String interval() {
    if (Double.isInfinite(upper)) {
      return "at least " + bound(lower);
    }
    return lower == 0 ? "at most " + bound(upper) : bound(lower) + " to " + bound(upper);
  }

  private static String bound(double end) {
    return Text.regrouped(Text.significant(end, 3));
  }
}
