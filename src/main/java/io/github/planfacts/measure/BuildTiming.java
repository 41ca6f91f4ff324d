package io.github.planfacts.measure;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.builds.Latency;
import io.github.planfacts.measure.builds.PerServer;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.report.timing.Pairing;
import io.github.planfacts.report.timing.Ratio;
import java.time.Duration;
import java.util.Optional;

/** Times one thing on the three servers of a comparison, which all take part in every round. */
final class BuildTiming {
  /** Three variants have six orders. */
  private static final int ORDERS = 6;

  private static final int MOST_FIRST_ROUNDS = 4 * ORDERS;
  private static final PerServer<String> ROLES = PerServer.ROLES;

  private final String name;
  private final Rounds rounds;
  private final Timing timing;

  /** Warms the variants up, and chooses as many first rounds as fit the budget. */
  BuildTiming(
      String name, PerServer<Variant> variants, Duration budget, Configuration configuration) {
    Variant.requireComparable(name + ": ", variants.all());
    long start = System.nanoTime();
    Progress.during("Warming up " + name, () -> variants.map(Variant::sample));
    long affordable = budget.toNanos() / (System.nanoTime() - start) / ORDERS * ORDERS;
    this.name = name;
    this.rounds =
        new Rounds(
            name + ": ",
            variants.all(),
            configuration.number(Setting.REPS),
            Math.max(ORDERS, Math.min(affordable, MOST_FIRST_ROUNDS)));
    this.timing =
        new Timing(rounds, Optional.of(new Timing.Control(ROLES.baseline(), ROLES.twin())));
  }

  /** Takes the first rounds, unless they have been taken. */
  Comparison unclaimed() {
    Ratio speedUp =
        timing
            .samples(ROLES.baseline())
            .over(rounds.soFar(ROLES.candidate()), Ratio.CLAIM_ERROR_RATE);
    return timing.unclaimed(ROLES.candidate(), ROLES.baseline(), speedUp);
  }

  Comparison faster(double times) {
    return timing.faster(ROLES.candidate(), ROLES.baseline(), times);
  }

  Comparison noSlower(double times) {
    return timing.noSlower(ROLES.candidate(), ROLES.baseline(), times);
  }

  /** All the samples so far. It is empty if the first rounds have failed. */
  Optional<Latency> latency() {
    return Optional.of(ROLES.map(rounds::soFar))
        .filter(samples -> samples.baseline().count() > 1)
        .map(Latency::new);
  }

  /** Tells the figures of its rows in the table. */
  void tell(EvidenceListener listener) {
    latency().ifPresent(latency -> tell(listener, name, latency));
  }

  static void tell(EvidenceListener listener, String name, Latency latency) {
    Pairing change = latency.change();
    listener.onFact(
        Fact.reported(Fact.name(name, "baseline's time"), Text.plain(change.second()), "ms", ""));
    listener.onFact(
        Fact.reported(Fact.name(name, "candidate's time"), Text.plain(change.first()), "ms", ""));
    listener.onFact(
        Fact.reported(
            Fact.name(name, "reading"),
            latency.reading(),
            "",
            "a speed-up of " + change.ratio().inverse() + change.ratio().inverse().asLoss()));
    listener.onFact(latency.control().ratio().inverse().asSpeedUp(Fact.name(name, "A/A speed-up")));
  }
}
