package io.github.planfacts.benchmark;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.report.timing.Samples;
import java.util.List;

/** Prints a ratio beside its target. A miss is said, and fails nothing: machines are noisy. */
final class Target {
  private Target() {}

  static void report(
      String what, List<Double> ours, List<Double> reference, String unit, double most) {
    double measured =
        new Samples(ours.stream().mapToDouble(Double::doubleValue).toArray()).median();
    double against =
        new Samples(reference.stream().mapToDouble(Double::doubleValue).toArray()).median();
    Progress.say(
        "BENCHMARK %s: %s %s against %s %s = %s (target %s: %s)"
            .formatted(
                what,
                Text.significant(measured, 3),
                unit,
                Text.significant(against, 3),
                unit,
                Text.significant(measured / against, 3),
                Text.significant(most, 3),
                measured / against <= most ? "met" : "MISSED"));
  }
}
