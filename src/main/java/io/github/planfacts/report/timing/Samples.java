package io.github.planfacts.report.timing;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.Validate;

/**
 * The times of one variant, in milliseconds. Every median, ratio, file and chart of a timing comes
 * from these. Immutable.
 */
public final class Samples {
  /** Stands for the time of a run that was stopped at the limit. */
  public static final double STOPPED = Double.POSITIVE_INFINITY;

  private final double[] byRound;
  private final double limit;

  /** The time of each round, or NaN for one that the variant sat out. */
  public Samples(double... byRound) {
    this(byRound.clone(), STOPPED);
  }

  private Samples(double[] byRound, double limit) {
    this.byRound = byRound;
    this.limit = limit;
  }

  /** These samples, of a variant whose later runs are stopped after this many milliseconds. */
  public Samples limitedTo(double millis) {
    return new Samples(byRound, millis);
  }

  /** These samples, and one of a later round. */
  public Samples with(int round, double millis) {
    double[] more = Arrays.copyOf(byRound, round + 1);
    Arrays.fill(more, byRound.length, round, Double.NaN);
    more[round] = millis;
    return new Samples(more, limit);
  }

  /** Those of the runs that came to their end, in the order taken. */
  public double[] millis() {
    return Arrays.stream(byRound).filter(Double::isFinite).toArray();
  }

  public int count() {
    return millis().length;
  }

  public long stopped() {
    return Arrays.stream(byRound).filter(Double::isInfinite).count();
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

  /**
   * These times over another variant's, in the rounds that both ran. A stopped run tells only the
   * least that it would have taken, so then the interval has one end.
   */
  public Ratio over(Samples other, double errorRate) {
    if (other.stopped() > 0) {
      Validate.isTrue(stopped() == 0, "Only one of two variants may be stopped.");
      return other.over(this, errorRate).inverse();
    }
    if (stopped() == 0) {
      return Ratio.of(
          roundsWith(other).mapToDouble(round -> ratio(other, round)).toArray(), errorRate);
    }
    Samples cut = new Samples(Arrays.stream(byRound).map(ms -> Math.min(ms, limit)).toArray());
    Ratio least = cut.over(other, errorRate);
    List<Integer> whole = keptRounds(other);
    double estimate = geometricMean(whole) / other.geometricMean(whole);
    return new Ratio(
        estimate, Math.min(least.lower(), estimate), STOPPED, errorRate, least.rounds());
  }

  /** The same ratio, with the two times that it follows from. */
  public Pairing pairedWith(Samples other, double errorRate) {
    List<Integer> kept = keptRounds(other);
    return new Pairing(geometricMean(kept), other.geometricMean(kept), over(other, errorRate));
  }

  /** The rounds that a ratio's estimate rests on, which are all but the extreme ones. */
  private List<Integer> keptRounds(Samples other) {
    List<Integer> sorted =
        roundsWith(other)
            .boxed()
            .sorted(Comparator.comparingDouble(round -> ratio(other, round)))
            .toList();
    int trimmed = Ratio.trimmedAtEachEnd(sorted.size());
    return sorted.subList(trimmed, sorted.size() - trimmed);
  }

  /** Those of the first rounds alone. */
  public Samples upTo(int rounds) {
    return new Samples(Arrays.copyOf(byRound, Math.min(rounds, byRound.length)), limit);
  }

  private IntStream roundsWith(Samples other) {
    return IntStream.range(0, Math.min(byRound.length, other.byRound.length))
        .filter(round -> Double.isFinite(byRound[round] + other.byRound[round]));
  }

  private double ratio(Samples other, int round) {
    return byRound[round] / other.byRound[round];
  }

  private double geometricMean(List<Integer> rounds) {
    return Math.exp(
        rounds.stream().mapToDouble(round -> Math.log(byRound[round])).average().orElseThrow());
  }
}
