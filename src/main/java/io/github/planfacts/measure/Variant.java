package io.github.planfacts.measure;

import io.github.planfacts.internal.Faults;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.Optional;
import java.util.function.DoubleSupplier;

/** One of the things that a {@link Timing} compares: a statement, or any action. Immutable. */
public final class Variant {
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

  /** A named statement, whose plan is taken now and checked before each sample. */
  public static Variant of(PgSession db, Sql sql) {
    return of(db, sql, db.explain(sql), true);
  }

  /** Any action. Unlike a statement's, its effects stay; see {@link #after}. */
  public static Variant of(String name, Action action) {
    DoubleSupplier sample =
        () -> {
          long start = System.nanoTime();
          Faults.run(name, action::run);
          return (System.nanoTime() - start) / NANOS_PER_MILLI;
        };
    return new Variant(name, sample, Optional.empty(), true);
  }

  static Variant of(PgSession db, Sql sql, Plan shown, boolean needsWarmUp) {
    return new Variant(
        sql.name(),
        () -> db.time(sql, shown).toNanos() / NANOS_PER_MILLI,
        Optional.of(shown),
        needsWarmUp);
  }

  /** With a reset that runs, untimed, before the warm-up and before each sample. */
  public Variant after(Action reset) {
    DoubleSupplier sample =
        () -> {
          Faults.run("the reset of " + name, reset::run);
          return sampleMillis.getAsDouble();
        };
    return new Variant(name, sample, plan, needsWarmUp);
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
    // An action that explains something must not write files while it is timed.
    return Journal.unrecorded(sampleMillis::getAsDouble);
  }
}
