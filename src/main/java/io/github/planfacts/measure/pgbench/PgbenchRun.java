package io.github.planfacts.measure.pgbench;

import java.util.stream.LongStream;

/** What one run of pgbench measured. Times are in milliseconds. */
public record PgbenchRun(double tps, double median, double p99, long transactions) {
  /** Takes the latency of each transaction in microseconds, as pgbench logs it. */
  static PgbenchRun of(double tps, long[] latencies) {
    long[] sorted = LongStream.of(latencies).sorted().toArray();
    return new PgbenchRun(tps, quantile(sorted, 0.5), quantile(sorted, 0.99), sorted.length);
  }

  /**
   * Equal values are spread over their microsecond. Otherwise the median of a quick transaction
   * would move in steps of several percent, which look like a steady difference.
   */
  private static double quantile(long[] sorted, double share) {
    double rank = share * sorted.length;
    long value = sorted[(int) rank];
    long below = LongStream.of(sorted).filter(other -> other < value).count();
    long equal = LongStream.of(sorted).filter(other -> other == value).count();
    return (Math.max(value, 1) - 0.5 + (rank - (double) below) / (double) equal) / 1_000;
  }
}
