package io.github.planfacts.measure;

import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;

/** One of the things that a {@link Timing} compares: a statement, or any action. Immutable. */
public final class Variant {
  static final double NANOS_PER_MILLI = 1e6;

  private final String name;
  private final DoubleSupplier sampleMillis;
  private final Optional<Plan> plan;
  private final boolean needsWarmUp;
  private final BooleanSupplier lacksColdPenalty;

  Variant(String name, DoubleSupplier sampleMillis, Optional<Plan> plan, boolean needsWarmUp) {
    this(name, sampleMillis, plan, needsWarmUp, () -> false);
  }

  Variant(
      String name,
      DoubleSupplier sampleMillis,
      Optional<Plan> plan,
      boolean needsWarmUp,
      BooleanSupplier lacksColdPenalty) {
    this.name = name;
    this.sampleMillis = sampleMillis;
    this.plan = plan;
    this.needsWarmUp = needsWarmUp;
    this.lacksColdPenalty = lacksColdPenalty;
  }

  /** A named statement, whose plan is taken now and checked before each sample. */
  public static Variant of(PgSession db, Sql sql) {
    return of(sql.name(), db, sql, db.explain(sql), true);
  }

  /** Any action. Unlike a statement's, its effects stay; see {@link #after}. */
  public static Variant of(String name, Action action) {
    return new Variant(name, () -> millis(name, action), Optional.empty(), true);
  }

  static Variant of(String name, PgSession db, Sql sql, Plan shown, boolean needsWarmUp) {
    return new Variant(
        name,
        () -> db.time(sql, shown).toNanos() / NANOS_PER_MILLI,
        Optional.of(shown),
        needsWarmUp,
        () -> CurrentTest.withoutEvidence(() -> StorageProbe.lacksColdPenalty(db, sql)));
  }

  /** With a reset that runs, untimed, before the warm-up and before each sample. */
  public Variant after(Action reset) {
    DoubleSupplier sample =
        () -> {
          millis("the reset of " + name, reset);
          return sampleMillis.getAsDouble();
        };
    return new Variant(name, sample, plan, needsWarmUp, lacksColdPenalty);
  }

  String name() {
    return name;
  }

  Optional<Plan> plan() {
    return plan;
  }

  /** Whether it reads from storage that is hardly slower than the page cache. Measures that now. */
  boolean lacksColdPenalty() {
    return lacksColdPenalty.getAsBoolean();
  }

  void warmUp() {
    if (needsWarmUp) {
      sample();
    }
  }

  double sample() {
    return sampleMillis.getAsDouble();
  }

  private static double millis(String what, Action action) {
    // An action that explains something must not write files while it is timed.
    return CurrentTest.withoutEvidence(
        () -> {
          long start = System.nanoTime();
          SetupErrors.run(what, action::run);
          return (System.nanoTime() - start) / NANOS_PER_MILLI;
        });
  }
}
