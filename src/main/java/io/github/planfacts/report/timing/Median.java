package io.github.planfacts.report.timing;

import java.util.stream.DoubleStream;
import org.apache.commons.numbers.gamma.RegularizedBeta;

/** A median with an interval that holds the true one, whatever the shape of the samples. */
public record Median(double value, double lower, double upper) {
  private static final double WANTED_CONFIDENCE = 0.95;

  public static Median of(Samples samples) {
    double[] sorted = DoubleStream.of(samples.millis()).sorted().toArray();
    int left = leftOut(sorted.length);
    return new Median(samples.median(), sorted[left], sorted[sorted.length - 1 - left]);
  }

  /** Under six samples, even their whole range gives less confidence than is wanted. */
  public static double confidenceOf(int count) {
    return confidence(count, leftOut(count));
  }

  /** How many samples lie beyond each end of the interval. */
  private static int leftOut(int count) {
    int left = 0;
    while (2 * left + 3 < count && confidence(count, left + 1) >= WANTED_CONFIDENCE) {
      left++;
    }
    return left;
  }

  /** The chance that more than {@code left} samples lie on each side of the true median. */
  private static double confidence(int count, int left) {
    return 1 - 2 * RegularizedBeta.value(0.5, count - left, left + 1);
  }
}
