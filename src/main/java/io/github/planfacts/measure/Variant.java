package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.timing.Samples;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.session.Runner;
import io.github.planfacts.sql.statement.StatementKind;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;

/** One of the things that a {@link Timing} compares: a statement, or any action. Immutable. */
public final class Variant {
  static final double NANOS_PER_MILLI = 1e6;

  private final String name;
  private final DoubleSupplier sampleMillis;
  private final boolean needsWarmUp;
  private final Traits traits;

  /**
   * What is known of a statement.
   *
   * @param lacksColdPenalty measures whether its storage is hardly slower than the page cache
   * @param untimedCommit the settings of the commit that its rollback leaves out, if it writes
   * @param lacksReset whether its effects stay, and nothing undoes them
   */
  record Traits(
      Optional<Plan> plan,
      BooleanSupplier lacksColdPenalty,
      Map<String, String> untimedCommit,
      boolean lacksReset) {}

  Variant(String name, DoubleSupplier sampleMillis, Optional<Plan> plan, boolean needsWarmUp) {
    this(name, sampleMillis, needsWarmUp, new Traits(plan, () -> false, Map.of(), false));
  }

  Variant(String name, DoubleSupplier sampleMillis, boolean needsWarmUp, Traits traits) {
    this.name = name;
    this.sampleMillis = sampleMillis;
    this.needsWarmUp = needsWarmUp;
    this.traits = traits;
  }

  /**
   * A named statement, which is rolled back after each sample. Its plan, if it has one, is taken
   * now and checked before each sample. One that cannot be rolled back, such as VACUUM, needs a
   * reset from {@link #after}, and a database that planfacts made.
   */
  public static Variant of(PgSession db, Sql sql) {
    if (StatementKind.isExplainable(sql)) {
      return of(sql.name(), db, sql, Optional.of(db.explain(sql)), true);
    }
    CurrentTest.listener().onStatement(sql.text());
    Runner runner = new Runner(db.session(), sql);
    if (runner.tryOut(CurrentTest.listener()).isPresent()) {
      return of(sql.name(), db, sql, Optional.empty(), false);
    }
    return new Variant(
        sql.name(),
        () -> millis(runner.timeCommitted(Optional.empty())),
        true,
        new Traits(Optional.empty(), () -> false, Map.of(), true));
  }

  /** Any action. Unlike a statement's, its effects stay; see {@link #after}. */
  public static Variant of(String name, Action action) {
    return new Variant(name, () -> millis(name, action), Optional.empty(), true);
  }

  static Variant of(String name, PgSession db, Sql sql, Optional<Plan> shown, boolean needsWarmUp) {
    Runner runner = new Runner(db.session(), sql);
    return new Variant(
        name,
        () -> millis(runner.time(shown, CurrentTest.listener())),
        needsWarmUp,
        new Traits(
            shown,
            () -> CurrentTest.withoutEvidence(() -> StorageProbe.lacksColdPenalty(db, sql)),
            shown.map(Plan::modifiesTable).orElse(true) ? runner.commitSettings() : Map.of(),
            false));
  }

  /** A statement whose runs are stopped at the limit. */
  static Variant within(Duration limit, PgSession db, Sql sql, Plan shown) {
    Runner runner = new Runner(db.session(), sql);
    return new Variant(
        sql.name(),
        () ->
            runner
                .timeWithin(limit, shown, CurrentTest.listener())
                .map(Variant::millis)
                .orElse(Samples.STOPPED),
        Optional.of(shown),
        false);
  }

  /** With a reset that runs, untimed, before the warm-up and before each sample. */
  public Variant after(Action reset) {
    DoubleSupplier sample =
        () -> {
          millis("the reset of " + name, reset);
          return sampleMillis.getAsDouble();
        };
    return new Variant(
        name,
        sample,
        needsWarmUp,
        new Traits(traits.plan(), traits.lacksColdPenalty(), traits.untimedCommit(), false));
  }

  /** Refuses variants whose times would say nothing about what a user would run. */
  static void requireComparable(String prefix, List<Variant> variants) {
    Map<String, String> settings = new HashMap<>();
    for (Variant variant : variants) {
      if (variant.traits.lacksReset()) {
        throw new SetupException(
            "'%s' cannot be rolled back, so each sample would find its work already done. Give it a reset: Timing.of(Variant.of(db, sql).after(reset), ...)."
                .formatted(variant.name));
      }
      variant
          .traits
          .untimedCommit()
          .forEach(
              (setting, value) -> {
                if (!settings.computeIfAbsent(setting, unseen -> value).equals(value)) {
                  throw new SetupException(
                      "'%s' is rolled back, so its commit is not timed, and the variants differ in %s, which acts at the commit. Time it with pgbench, or in Java as an action."
                          .formatted(prefix + variant.name, setting));
                }
              });
    }
  }

  static double millis(Duration time) {
    return time.toNanos() / NANOS_PER_MILLI;
  }

  String name() {
    return name;
  }

  Optional<Plan> plan() {
    return traits.plan();
  }

  /** Whether it reads from storage that is hardly slower than the page cache. Measures that now. */
  boolean lacksColdPenalty() {
    return traits.lacksColdPenalty().getAsBoolean();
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
