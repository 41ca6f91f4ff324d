package io.github.planfacts.report.timing;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The times of one variant, in milliseconds. Every median, ratio, file and chart of a timing comes
 * from these. Immutable.
 */
public final class Samples {
  private final double[] byRound;

  /** The time of each round, or NaN for one that the variant sat out. */
  public Samples(double... byRound) {
    this.byRound = byRound.clone();
  }

  /** These samples, and one of a later round. */
  public Samples with(int round, double millis) {
    double[] more = Arrays.copyOf(byRound, round + 1);
    Arrays.fill(more, byRound.length, round, Double.NaN);
    more[round] = millis;
    return new Samples(more);
  }

  /** In the order taken. */
  public double[] millis() {
    return Arrays.stream(byRound).filter(value -> !Double.isNaN(value)).toArray();
  }

  public int count() {
    return millis().length;
  }

  public double mean() {
    return Arrays.stream(millis()).average().orElse(Double.NaN);
  }

  public double median() {
    return quantile(0.5);
  }

  public double min() {
    return quantile(0);
  }

  public double p95() {
    return quantile(0.95);
  }

  /** It interpolates between samples, as R and NumPy do by default. */
  private double quantile(double share) {
    double[] sorted = Arrays.stream(millis()).sorted().toArray();
    if (sorted.length == 0) {
      return Double.NaN;
    }
    double position = share * (sorted.length - 1);
    int below = (int) position;
    int above = (int) Math.ceil(position);
    return sorted[below] + (position - below) * (sorted[above] - sorted[below]);
  }

  /** These times over another variant's, to be reported and not judged. */
  public Ratio over(Samples other) {
    return over(other, Ratio.REPORT_ERROR_RATE);
  }

  /** These times over another variant's, in the rounds that both ran. */
  public Ratio over(Samples other, double errorRate) {
    return Ratio.of(
        roundsWith(other).mapToDouble(round -> ratio(other, round)).toArray(), errorRate);
  }

  /** The same ratio, with the two times that it follows from. */
  public Pairing pairedWith(Samples other, double errorRate) {
    List<Integer> sorted =
        roundsWith(other)
            .boxed()
            .sorted(Comparator.comparingDouble(round -> ratio(other, round)))
            .toList();
    int trimmed = Ratio.trimmedAtEachEnd(sorted.size());
    List<Integer> kept = sorted.subList(trimmed, sorted.size() - trimmed);
    return new Pairing(geometricMean(kept), other.geometricMean(kept), over(other, errorRate));
  }

  /** Those of the first rounds alone. */
  public Samples upTo(int rounds) {
    return new Samples(Arrays.copyOf(byRound, Math.min(rounds, byRound.length)));
  }

  private IntStream roundsWith(Samples other) {
    return IntStream.range(0, Math.min(byRound.length, other.byRound.length))
        .filter(round -> !Double.isNaN(ratio(other, round)));
  }

  private double ratio(Samples other, int round) {
    return byRound[round] / other.byRound[round];
  }

  private double geometricMean(List<Integer> rounds) {
    return Math.exp(
        rounds.stream().mapToDouble(round -> Math.log(byRound[round])).average().orElseThrow());
  }
}
