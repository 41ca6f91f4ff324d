package io.github.planfacts.assertions.checks;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.Comparison;
import io.github.planfacts.measure.Crossing;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;

/** Judges claims about times and crossings. */
public final class MeasurementChecks {
  private static final String MORE_ROUNDS =
      "\nThe interval is too wide to tell. Try a quieter machine, or more rounds with -Dplanfacts.reps or -Dplanfacts.sweepReps.";

  private MeasurementChecks() {}

  public static Judgement speedUp(Comparison comparison) {
    double claimed = comparison.claimed();
    String claim =
        claimed < 1
            ? "at least %sx (no more than %s%% slower)"
                .formatted(Text.significant(claimed, 3), Text.significant(100 / claimed - 100, 3))
            : "at least " + Text.grouped(claimed) + "x";
    Verdict verdict = comparison.verdict();
    boolean tooWide =
        verdict == Verdict.INCONCLUSIVE
            && comparison.lower() < claimed
            && claimed <= comparison.upper();
    return new Judgement(
        Judgement.Subject.TIMING,
        Fact.of(
            Fact.name(comparison.name(), "speed-up"),
            Text.plain(comparison.speedUp()),
            "x",
            verdict,
            comparison.detail() + "; expected " + claim),
        () ->
            "[%s] Expected a speed-up of %s, but measured %s.%s"
                .formatted(comparison.name(), claim, comparison, tooWide ? MORE_ROUNDS : ""));
  }

  public static Judgement crossing(Crossing crossing) {
    Verdict verdict = crossing.verdict();
    return new Judgement(
        Judgement.Subject.TIMING,
        Fact.of(
            Fact.name(crossing.name(), "crossing exists"), "", "", verdict, crossing.toString()),
        () ->
            "[%s] Expected the first to win at the start of the sweep and to lose at its end, but measured %s.%s"
                .formatted(
                    crossing.name(), crossing, verdict == Verdict.INCONCLUSIVE ? MORE_ROUNDS : ""));
  }
}
