package io.github.planfacts.report.timing;

import java.util.Arrays;
import java.util.stream.DoubleStream;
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
    return present(Arrays.stream(byRound));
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
    IntStream rounds = IntStream.range(0, Math.min(byRound.length, other.byRound.length));
    return Ratio.of(present(rounds.mapToDouble(i -> byRound[i] / other.byRound[i])), errorRate);
  }

  private static double[] present(DoubleStream values) {
    return values.filter(value -> !Double.isNaN(value)).toArray();
  }
}
