package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** A sweep's variants at one value of its parameter. Each result is measured once, on first use. */
final class SweepPoint {
  /**
   * A statement this slow gets no third run before it is timed, which would cost much and gain
   * little.
   */
  private static final double WARM_ENOUGH_MILLIS = 250;

  /** A shorter limit would save nothing, and noise could reach it. */
  private static final double SHORTEST_LIMIT_MILLIS = 100;

  private final PgSession db;
  private final String prefix;
  private final Map<String, Sql> statements;
  private final Map<String, List<List<@Nullable Object>>> rows = new HashMap<>();
  private final Map<String, Plan> plans = new HashMap<>();

  SweepPoint(PgSession db, String label, List<Sql> variants) {
    this.db = db;
    this.prefix = label + ", ";
    this.statements = Names.index(variants, Sql::name);
  }

  Set<String> variants() {
    return statements.keySet();
  }

  Sql statement(String variant) {
    return Names.find(statements, variant).named(prefix + variant);
  }

  List<List<@Nullable Object>> rows(String variant) {
    return rows.computeIfAbsent(variant, name -> db.rows(statement(name)));
  }

  Plan plan(String variant, TestContext context) {
    rows(variant); // This also warms the statement up.
    Plan plan = plans.computeIfAbsent(variant, name -> db.explainAnalyze(statement(name)));
    context.listener().onPlan(plan); // Another test may have measured it.
    return plan;
  }

  long buffers(String variant, TestContext context) {
    return plan(variant, context)
        .buffers()
        .orElseThrow(
            () ->
                new SetupException(
                    prefix
                        + variant
                        + " has a data-modifying CTE, so its buffers cannot be told."));
  }

  Rounds rounds(TestContext context, Optional<Long> fixedCount) {
    return new Rounds(
        prefix,
        statements.values().stream().map(sql -> variant(sql, context)).toList(),
        fixedCount);
  }

  /**
   * A variant that is far behind all the others has lost, and need not run to its end again. Its
   * limit is twice the time of the next slowest, and it must have taken twice that.
   */
  void limitLoser(Rounds rounds, TestContext context) {
    ToDoubleFunction<String> millis = name -> rounds.soFar(name).median();
    List<String> slowestFirst =
        variants().stream().sorted(Comparator.comparingDouble(millis).reversed()).toList();
    if (slowestFirst.size() < 2) {
      return;
    }
    String loser = slowestFirst.get(0);
    Sql sql = Names.find(statements, loser);
    double limit = Math.max(2 * millis.applyAsDouble(slowestFirst.get(1)), SHORTEST_LIMIT_MILLIS);
    // A cache state is proved after the run, which a stopped run does not allow.
    if (millis.applyAsDouble(loser) > 2 * limit && sql.conditions().evictions().isEmpty()) {
      Duration within = Duration.ofMillis((long) limit);
      rounds.limit(Variant.within(within, db, sql, plan(loser, context)), within);
    }
  }

  private Variant variant(Sql sql, TestContext context) {
    Plan shown = plan(sql.name(), context);
    boolean needsWarmUp = shown.executionMillis().orElse(0) < WARM_ENOUGH_MILLIS;
    return Variant.of(sql.name(), db, sql, Optional.of(shown), needsWarmUp);
  }
}
