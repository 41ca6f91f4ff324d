package io.github.planfacts.report.timing;

import java.util.Arrays;
import java.util.List;

/** The distribution of a variant's samples, in milliseconds. */
public record Spread(int count, double min, double median, double p95, double mean) {
  public static Spread of(List<Double> millis) {
    double[] sorted = millis.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    double mean = Arrays.stream(sorted).average().orElse(Double.NaN);
    return new Spread(
        sorted.length, quantile(sorted, 0), quantile(sorted, 0.5), quantile(sorted, 0.95), mean);
  }

  /** It interpolates between samples, as R and NumPy do by default. */
  private static double quantile(double[] sorted, double share) {
    if (sorted.length == 0) {
      return Double.NaN;
    }
    double position = share * (sorted.length - 1);
    int below = (int) position;
    int above = (int) Math.ceil(position);
    return sorted[below] + (position - below) * (sorted[above] - sorted[below]);
  }
}
