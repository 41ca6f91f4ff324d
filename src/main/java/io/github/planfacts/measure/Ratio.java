package io.github.planfacts.measure;

import java.util.Arrays;
import java.util.List;
import org.apache.commons.statistics.descriptive.Mean;
import org.apache.commons.statistics.descriptive.StandardDeviation;
import org.apache.commons.statistics.distribution.TDistribution;

/**
 * A ratio of two times with its interval: the trimmed mean of the logarithms of each round's ratio,
 * with Tukey and McLaughlin's interval. Pairing by round cancels drift, logarithms tame skew, and
 * trimming tames outliers.
 */
record Ratio(double estimate, double lower, double upper, double errorRate, int rounds) {
  /** The round counts at which a verdict is looked for. */
  static final List<Integer> LOOKS = List.of(3, 4, 5, 7, 10, 15, 25, 40, 70, 120);

  /** Each look may be wrong, so they share the 1% that a verdict is allowed. */
  static final double CLAIM_ERROR_RATE = 0.01 / LOOKS.size();

  /** What gates nothing is not worth the rounds that a claim's interval takes. */
  static final double REPORT_ERROR_RATE = 0.01;

  /** Below this, trimming would cost more degrees of freedom than it is worth. */
  private static final int FEWEST_TO_TRIM = 10;

  static Ratio of(double[] ratioOfEachRound, double errorRate) {
    double[] logs = Arrays.stream(ratioOfEachRound).map(Math::log).sorted().toArray();
    int rounds = logs.length;
    int trimmed = rounds < FEWEST_TO_TRIM ? 0 : rounds / 5;
    double[] kept = Arrays.copyOfRange(logs, trimmed, rounds - trimmed);
    double[] winsorized =
        Arrays.stream(logs)
            .map(log -> Math.max(kept[0], Math.min(log, kept[kept.length - 1])))
            .toArray();
    double centre = Mean.of(kept).getAsDouble();
    double error = StandardDeviation.of(winsorized).getAsDouble() * Math.sqrt(rounds) / kept.length;
    double reach =
        error * TDistribution.of(kept.length - 1).inverseSurvivalProbability(errorRate / 2);
    return new Ratio(
        Math.exp(centre), Math.exp(centre - reach), Math.exp(centre + reach), errorRate, rounds);
  }

  Ratio widened(double factor) {
    return new Ratio(estimate, lower / factor, upper * factor, errorRate, rounds);
  }
}
