package io.github.planfacts.measure;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.Optional;
import java.util.function.DoubleSupplier;

/** One of the things that a {@link Timing} compares. */
final class Variant {
  static final double NANOS_PER_MILLI = 1e6;

  private final String name;
  private final DoubleSupplier sampleMillis;
  private final Optional<Plan> plan;
  private final boolean needsWarmUp;

  Variant(String name, DoubleSupplier sampleMillis, Optional<Plan> plan, boolean needsWarmUp) {
    this.name = name;
    this.sampleMillis = sampleMillis;
    this.plan = plan;
    this.needsWarmUp = needsWarmUp;
  }

  static Variant of(PgSession db, Sql sql, Plan shown, boolean needsWarmUp) {
    return new Variant(
        sql.name(),
        () -> db.time(sql, shown).toNanos() / NANOS_PER_MILLI,
        Optional.of(shown),
        needsWarmUp);
  }

  String name() {
    return name;
  }

  Optional<Plan> plan() {
    return plan;
  }

  void warmUp() {
    if (needsWarmUp) {
      sample();
    }
  }

  double sample() {
    return sampleMillis.getAsDouble();
  }
}
