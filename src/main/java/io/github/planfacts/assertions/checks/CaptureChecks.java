package io.github.planfacts.assertions.checks;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.catalog.TableContent;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.sql.capture.Captured;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Judges claims about all that a block of code ran. */
public record CaptureChecks(Captured captured) {
  private static final int SHOWN = 5;

  public Judgement statements(Bound bound) {
    return count("statements", captured.executions().size(), bound);
  }

  public Judgement repeats(Bound bound) {
    return count(
        "runs of one statement",
        captured.countsByPattern().values().stream().mapToLong(Long::longValue).max().orElse(0),
        bound);
  }

  public Stream<Plan> plansOn(String table) {
    return captured.distinctPlans().filter(plan -> !new Scans(plan).ofTable(table).isEmpty());
  }

  public Judgement noPlanOn(String table) {
    return judgement(
        Fact.of("plans on " + table, "0", "plans", Verdict.BROKEN, "expected one at least"),
        "a plan that scans " + table,
        () ->
            "none does."
                + Text.suggestion(
                    table,
                    captured
                        .distinctPlans()
                        .flatMap(plan -> new Scans(plan).tableNames().stream())
                        .distinct()
                        .toList()));
  }

  /** For a claim that needs plans or statements, of which the capture has none. */
  public Judgement none(String needed, String fact) {
    return judgement(
        Fact.of(fact, "", "", Verdict.BROKEN, "expected " + needed),
        needed,
        () -> "there are none.");
  }

  public void requireEveryPlan() {
    if (!captured.missingPlans().isEmpty()) {
      throw new SetupException(
          "The capture has no plan for %s.\nRun that by itself, or outside the capture; or assert on capture.plans()."
              .formatted(captured.missingPlans().get(0)));
    }
  }

  /**
   * A claim that holds for what was captured says nothing if the block's own work may be missing.
   */
  public Optional<Judgement> doubt(String what) {
    return captured.unattributed() == 0
        ? Optional.empty()
        : Optional.of(
            new Judgement(
                Judgement.Subject.PLAN,
                Fact.of(what, "", "", Verdict.INCONCLUSIVE, "other threads ran statements"),
                () ->
                    "The capture cannot tell the %s: other threads ran %s meanwhile.\nIf they work for the captured code, use captureAllThreads. If not, give them the DataSource that is wrapped."
                        .formatted(what, Text.counted(captured.unattributed(), "statement"))));
  }

  private Judgement count(String what, long measured, Bound bound) {
    if (captured.isOfStandIn()) {
      TableContent.STAND_IN.requireRows("Counting statements");
    }
    String expected = Text.withUnit(bound.words(), what);
    Verdict verdict = Fact.verdictOf(measured > 0 && bound.test().test((double) measured));
    Judgement counted =
        judgement(
            Fact.of(what, String.valueOf(measured), "statements", verdict, "expected " + expected),
            expected,
            () -> (measured == 1 ? "there was " : "there were ") + Text.grouped(measured) + ".");
    return doubt(what).map(counted::orWorse).orElse(counted);
  }

  private Judgement judgement(Fact fact, String expected, Supplier<String> found) {
    return new Judgement(Judgement.Subject.PLAN, fact, () -> message(expected, found.get()));
  }

  private String message(String expected, String found) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Expected %s, but %s"
            .formatted(
                expected,
                captured.executions().isEmpty()
                    ? "the capture saw no statement.\nLikely    the code uses another DataSource or thread, answers from a cache, or flushes later"
                    : found));
    captured.countsByPattern().entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(SHOWN)
        .forEach(
            statement ->
                lines.add(
                    "  %sx  %s"
                        .formatted(
                            Text.grouped(statement.getValue().longValue()),
                            Text.brief(statement.getKey(), 200))));
    lines.addAll(captured.blindSpots());
    return String.join("\n", lines);
  }
}
