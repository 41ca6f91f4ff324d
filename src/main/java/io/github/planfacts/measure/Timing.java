package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.report.timing.Pairing;
import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.report.timing.Samples;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Times variants against each other: a warm-up, then rounds in alternating order, until the verdict
 * asked for is settled. {@code planfacts.reps} fixes the number of rounds instead.
 *
 * <pre>{@code
 * Timing timing = Timing.of(db, lookup.named("b-tree"), lookup.withoutIndex("t_k").named("none"));
 * assertThat(timing.faster("b-tree", "none", 20)).holds();
 * }</pre>
 */
public final class Timing {
  // In fewer rounds, stalls that happen to hit one variant each time look like a steady difference.
  private static final Rounds.Effort CLAIM =
      new Rounds.Effort(Ratio.CLAIM_ERROR_RATE, 5, Duration.ofSeconds(60));
  private static final Rounds.Effort REPORT =
      new Rounds.Effort(Ratio.REPORT_ERROR_RATE, 3, Duration.ofMillis(1_500));

  private final Rounds rounds;
  private final Optional<Control> control;
  private final Rounds.Effort report;

  /**
   * Two variants that do the same, so that any difference between them is the method's own. The
   * twin takes part in every round.
   */
  record Control(String original, String twin) {}

  Timing(Rounds rounds) {
    this(rounds, Optional.empty(), REPORT);
  }

  Timing(Rounds rounds, Optional<Control> control) {
    this(rounds, control, REPORT);
  }

  private Timing(Rounds rounds, Optional<Control> control, Rounds.Effort report) {
    this.rounds = rounds;
    this.control = control;
    this.report = report;
  }

  /** A timing that takes further rounds for a claim alone. */
  static Timing reportingWhatItHas(Rounds rounds) {
    return new Timing(
        rounds,
        Optional.empty(),
        new Rounds.Effort(REPORT.errorRate(), REPORT.fewestRounds(), Duration.ZERO));
  }

  /** Times named statements. Skips the running test under {@code planfacts.timings=off}. */
  public static Timing of(PgSession db, Sql... statements) {
    requireTimings(Configuration.read());
    return of(Arrays.stream(statements).map(sql -> Variant.of(db, sql)).toArray(Variant[]::new));
  }

  /**
   * Times statements or any actions. Skips the running test under {@code planfacts.timings=off}.
   */
  public static Timing of(Variant... variants) {
    Configuration configuration = Configuration.read();
    requireTimings(configuration);
    return new Timing(new Rounds("", Arrays.asList(variants), configuration.number(Setting.REPS)));
  }

  static void requireTimings(Configuration configuration) {
    if (configuration.timingsOff()) {
      throw TestSignals.skip("Timings are off. Use -Dplanfacts.timings=on to judge this.");
    }
  }

  /** The plan of a statement. Before each sample, the statement is checked to still get it. */
  public Plan plan(String variant) {
    return rounds
        .variant(variant)
        .plan()
        .orElseThrow(
            () -> new SetupException("'" + variant + "' is no statement, so it has no plan."));
  }

  /**
   * Judges the claim that one variant is faster than another, by 2% at least. Assert the result.
   */
  public Comparison faster(String fast, String slow) {
    return faster(fast, slow, Ratio.MARGIN);
  }

  /**
   * Judges the claim that one variant is at least {@code times} as fast. Assert the result. If the
   * slow one reads from storage that shows no cold penalty, the claim is never broken, only
   * inconclusive.
   */
  public Comparison faster(String fast, String slow, double times) {
    if (!(times >= 1 && Double.isFinite(times))) {
      throw new SetupException("A speed-up is 1 or more, not " + times + ". Swap the variants?");
    }
    return claim(fast, slow, Math.max(times, Ratio.MARGIN));
  }

  /**
   * Judges the claim that one variant takes at most {@code times} as long as another: 1.05 allows
   * it 5% more. Assert the result, whose speed-up is still that of the first variant.
   */
  public Comparison noSlower(String variant, String reference, double times) {
    if (!(times > 1 && Double.isFinite(times))) {
      throw new SetupException(
          "No timing proves two times equal, so the allowance must be above 1, not "
              + times
              + ". For 5%, give 1.05.");
    }
    return claim(variant, reference, 1 / times);
  }

  private Comparison claim(String fast, String slow, double claimed) {
    Ratio ratio =
        rounds.settle(
            fast,
            slow,
            twins(),
            CLAIM,
            next -> next.widened(noise()).reaches(claimed) != Verdict.INCONCLUSIVE);
    Optional<String> doubt = doubt(slow, ratio, claimed);
    Verdict verdict = doubt.isPresent() ? Verdict.INCONCLUSIVE : ratio.reaches(claimed);
    Comparison claim =
        new Comparison(name(fast, slow), ratio, times(fast, slow), claimed, verdict, doubt);
    Fact found = Fact.of(claim.name(), Text.plain(claim.speedUp()), "x", verdict, claim.toString());
    CurrentTest.listener().onClaim(claim, found);
    return claim;
  }

  /** Measures a speed-up and puts it in the report, claiming nothing. */
  public Comparison report(String first, String second) {
    Comparison found = unclaimed(first, second, compare(first, second));
    String fact = Fact.name(found.name(), "speed-up");
    CurrentTest.listener()
        .onFact(Fact.reported(fact, Text.plain(found.speedUp()), "x", found.detail()));
    return found;
  }

  /** The median of a variant's samples so far. */
  public Duration median(String variant) {
    return Duration.ofNanos(Math.round(samples(variant).median() * Variant.NANOS_PER_MILLI));
  }

  /** From the first rounds and any since, without sampling more. */
  Samples samples(String variant) {
    return rounds.samples(variant);
  }

  /**
   * Samples the first variant's speed-up briefly, until it is clear which is faster or that neither
   * is.
   */
  Ratio compare(String first, String second) {
    return rounds.settle(
        first,
        second,
        twins(),
        report,
        next -> next.isClearlyAboveOne() || next.isClearlyBelowOne() || next.isWithinMargin());
  }

  Comparison unclaimed(String first, String second, Ratio speedUp) {
    return new Comparison(
        name(first, second),
        speedUp,
        times(first, second),
        Ratio.MARGIN,
        Verdict.REPORTED,
        Optional.empty());
  }

  /** Why an interval that looks decided is not. */
  private Optional<String> doubt(String slow, Ratio ratio, double claimed) {
    Verdict verdict = ratio.reaches(claimed);
    if (verdict != Verdict.HOLDS && claimed > 1 && rounds.variant(slow).lacksColdPenalty()) {
      return Optional.of(
          "but reading from this storage takes under twice the time of reading from the page cache, so it has no cold penalty to show");
    }
    return Optional.of(noise())
        .filter(noise -> ratio.widened(noise).reaches(claimed) != verdict)
        .map(
            noise ->
                "but two servers of one build differ by %s%%, which is enough to explain that"
                    .formatted(Text.significant(100 * (noise - 1), 3)));
  }

  /** The factor by which the control's two variants differ, or 1 without a control. */
  private double noise() {
    return control
        .map(pair -> rounds.soFar(pair.original()).over(rounds.soFar(pair.twin())).difference())
        .orElse(1.0);
  }

  private Pairing times(String first, String second) {
    return rounds.soFar(first).pairedWith(rounds.soFar(second), Ratio.REPORT_ERROR_RATE);
  }

  private List<String> twins() {
    return control.map(Control::twin).stream().toList();
  }

  private String name(String first, String second) {
    return rounds.prefix() + first + " against " + second;
  }
}
