package io.github.planfacts.assertions.checks;

import io.github.planfacts.assertions.baseline.Baseline;
import io.github.planfacts.assertions.baseline.BaselineFile;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.TestContext;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Judges plans against a stored baseline, or stores them if that was asked for. */
public final class BaselineCheck {
  private BaselineCheck() {}

  public static Judgement of(String name, List<Plan> plans, TestContext context) {
    BaselineFile file = BaselineFile.named(name, context.configuration());
    if (context.configuration().writesBaselines() && !context.isCollecting()) {
      return judgement(name, file.update(plans) ? "written" : "unchanged", List.of(), file);
    }
    Optional<Baseline> stored = file.read(plans);
    List<String> breaches =
        stored.map(known -> known.breachesBy(plans)).orElse(List.of("there is no such file"));
    // Of several plans, the report draws the first that is at fault.
    List<Plan> drawn =
        plans.stream()
            .filter(
                plan ->
                    plans.size() == 1 || stored.filter(known -> !known.allows(plan)).isPresent())
            .limit(1)
            .toList();
    return judgement(name, breaches.isEmpty() ? "matches" : "differs", breaches, file)
        .about(Focus.onWhole(drawn));
  }

  private static Judgement judgement(
      String name, String measured, List<String> breaches, BaselineFile file) {
    return new Judgement(
        Judgement.Subject.PLAN,
        Fact.of(
            "baseline " + name,
            measured,
            "",
            Fact.verdictOf(breaches.isEmpty()),
            "expected the plans in " + file),
        () ->
            "Expected the plans in %s, but %s\nIf the plans are right, run with -Dplanfacts.baselines=write and commit the file."
                .formatted(
                    file, breaches.stream().limit(10).collect(Collectors.joining("\nAlso, "))));
  }
}
