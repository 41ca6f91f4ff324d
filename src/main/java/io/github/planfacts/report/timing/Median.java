package io.github.planfacts.report.timing;

import java.util.stream.DoubleStream;
import org.apache.commons.numbers.gamma.RegularizedBeta;

/** A median with an interval that holds the true one, whatever the shape of the samples. */
public record Median(double value, double lower, double upper, double confidence) {
  private static final double WANTED_CONFIDENCE = 0.95;

  /** Under six samples, even their whole range gives less confidence than is wanted. */
  public static Median of(Samples samples) {
    double[] sorted = DoubleStream.of(samples.millis()).sorted().toArray();
    int left = 0;
    while (2 * left + 3 < sorted.length
        && confidence(sorted.length, left + 1) >= WANTED_CONFIDENCE) {
      left++;
    }
    return new Median(
        samples.median(),
        sorted[left],
        sorted[sorted.length - 1 - left],
        confidence(sorted.length, left));
  }

  /** The chance that more than {@code left} samples lie on each side of the true median. */
  private static double confidence(int count, int left) {
    return 1 - 2 * RegularizedBeta.value(0.5, count - left, left + 1);
  }
}
