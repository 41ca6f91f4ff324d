package io.github.planfacts.measure;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.timing.Pairing;
import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.report.timing.Samples;
import io.github.planfacts.sql.Eviction;
import java.util.Optional;

/**
 * What a {@link CacheMatrix} measured of one statement in one cache state.
 *
 * @param off the times with the setting under test off, or the only ones if there is none
 * @param cached the same without an eviction
 * @param master the times on a server without the patch
 */
record MatrixCell(
    String group,
    String statement,
    Eviction eviction,
    Plan plan,
    Samples off,
    Samples cached,
    Optional<Samples> on,
    Optional<Samples> master) {
  String label() {
    return Fact.name(group, statement + ", evict " + eviction);
  }

  Optional<Ratio> slowdown() {
    return eviction == Eviction.OFF ? Optional.empty() : Optional.of(off.over(cached));
  }

  Optional<Ratio> effect() {
    return onAndOff().map(Pairing::ratio);
  }

  /** Beside a time with the setting on, it is the one that {@link #effect} follows from. */
  double offMillis() {
    return onAndOff().map(Pairing::second).orElseGet(off::median);
  }

  Optional<Double> onMillis() {
    return onAndOff().map(Pairing::first);
  }

  Optional<Double> masterMillis() {
    return master.map(samples -> samples.pairedWith(off, Ratio.REPORT_ERROR_RATE).first());
  }

  private Optional<Pairing> onAndOff() {
    return on.map(samples -> samples.pairedWith(off, Ratio.REPORT_ERROR_RATE));
  }
}
