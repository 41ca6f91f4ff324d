package io.github.planfacts.assertions;

import io.github.planfacts.internal.Baseline;
import io.github.planfacts.internal.BaselineFile;
import io.github.planfacts.internal.Config;
import io.github.planfacts.internal.Failures;
import io.github.planfacts.plan.Plan;
import java.util.List;
import java.util.stream.Collectors;

/** Judges plans against a stored baseline, or stores them if that was asked for. */
final class BaselineCheck {
  private BaselineCheck() {}

  static PlanChecks.Result of(String name, List<Plan> plans) {
    BaselineFile file = BaselineFile.named(name);
    Baseline now = Baseline.of(plans);
    if (Config.writesBaselines() && !Failures.isProbing()) {
      return result(name, file.update(now) ? "written" : "unchanged", List.of(), file);
    }
    List<String> breaches =
        file.read().map(stored -> stored.breachesBy(now)).orElse(List.of("there is no such file"));
    return result(name, breaches.isEmpty() ? "matches" : "differs", breaches, file);
  }

  private static PlanChecks.Result result(
      String name, String measured, List<String> breaches, BaselineFile file) {
    return new PlanChecks.Result(
        new ClaimAssert.Finding("baseline " + name, measured, "", "expected the plans in " + file),
        breaches.isEmpty(),
        () ->
            "Expected the plans in %s, but %s\nIf the plans are right, run with -Dplanfacts.baselines=write and commit the file."
                .formatted(
                    file, breaches.stream().limit(10).collect(Collectors.joining("\nAlso, "))));
  }
}
