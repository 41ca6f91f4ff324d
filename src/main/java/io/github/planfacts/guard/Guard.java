package io.github.planfacts.guard;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.assertions.PlanAssert;
import io.github.planfacts.assertions.PlanAssertions;
import io.github.planfacts.internal.Failures;
import io.github.planfacts.internal.PlanText;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Fact;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A claim about a statement's plan, to try under the conditions that break plans in production.
 * Each method but {@link #reportGrowth} is an assertion, and all that it changes is rolled back.
 *
 * <pre>{@code
 * Guard.of(db, lookup, plan -> plan.looksUpByIndex("orders"))
 *     .holds()
 *     .failsWithout("orders_customer")
 *     .survivesAnalyze(10);
 * }</pre>
 */
public final class Guard {
  private static final double REPORTED_GROWTH = 100;

  private final Function<Sql, Plan> planner;
  private final Sql sql;
  private final Consumer<PlanAssert> claim;
  private boolean indexesForced;

  private Guard(Function<Sql, Plan> planner, Sql sql, Consumer<PlanAssert> claim) {
    this.planner = planner;
    this.sql = sql;
    this.claim = claim;
    Journal.record(
        journal -> journal.judged(this, "the guard of " + Text.brief(sql.toString(), 80)));
  }

  /** A guard whose statement is only explained. */
  public static Guard of(PgSession db, Sql sql, Consumer<PlanAssert> claim) {
    return new Guard(db::explain, sql, claim);
  }

  /** A guard whose statement is executed each time, so that its claim can be about counters. */
  public static Guard ofExecution(PgSession db, Sql sql, Consumer<PlanAssert> claim) {
    return new Guard(db::explainAnalyze, sql, claim);
  }

  /** The planner chooses such a plan, both for these binds and as the generic plan. */
  public Guard holds() {
    return holdsForCustomPlan().holdsForGenericPlan();
  }

  /** The planner chooses such a plan for these binds. */
  public Guard holdsForCustomPlan() {
    return holdsFor(sql.withCustomPlan(), "custom plan");
  }

  /** It does so without seeing the binds, as it may from a prepared statement's tenth run on. */
  public Guard holdsForGenericPlan() {
    return holdsFor(sql.withGenericPlan(), "generic plan");
  }

  /**
   * The claim holds once the planner must search an index if any can serve: the index can be used,
   * chosen or not. This is for tables too small for an index to pay. It forces bitmap scans, so
   * claim a lookup or an index, not a kind of scan.
   */
  public Guard holdsIfIndexesAreForced() {
    indexesForced = true;
    return holdsFor(forced(sql), "indexes forced");
  }

  /**
   * Proves that the guard can fail: a claim that holds with the indexes must be false without them.
   * After {@link #holdsIfIndexesAreForced}, both are tried that way. Their tables are locked
   * meanwhile, and the role must own them.
   */
  public Guard failsWithout(String index, String... more) {
    List<String> indexes = Stream.concat(Stream.of(index), Stream.of(more)).toList();
    String condition = "without " + String.join(", ", indexes);
    Sql holding = indexesForced ? forced(sql) : sql;
    // A claim that is false anyway would prove nothing by being false without them.
    if (!holdsQuietly(quietPlan(holding))) {
      return holdsFor(holding, "with its indexes");
    }
    Sql without = named(holding, condition);
    for (String name : indexes) {
      without = without.withoutIndex(name);
    }
    Plan plan = planner.apply(without);
    boolean stillHolds = holdsQuietly(plan);
    return conclude(
        condition,
        stillHolds ? "still holds" : "fails",
        !stillHolds,
        "Expected the guard to fail %s, but it still holds, so it guards nothing of that.\n%s\nClaim more, such as looksUpByIndex; or if another index serves as well, name both."
            .formatted(condition, brief(plan.shape())));
  }

  /**
   * The plan keeps its shape, and the claim holds, after each of so many runs of ANALYZE on its
   * tables. A table of up to 30,000 rows is read whole, so its statistics cannot vary.
   */
  public Guard survivesAnalyze(int times) {
    if (times < 1 || times > 1_000) {
      throw new SetupException("ANALYZE can be repeated 1 to 1,000 times, not " + times + ".");
    }
    Plan first = quietPlan(sql);
    Sql analyzed = sql;
    for (String table : tables(first)) {
      analyzed = analyzed.afterAnalyze(table);
    }
    Map<String, Integer> shapes = new LinkedHashMap<>(Map.of(first.shape(), 0));
    Plan judged = first;
    for (int run = 0; run < times; run++) {
      Plan plan = quietPlan(named(analyzed, "after ANALYZE"));
      shapes.merge(plan.shape(), 1, Integer::sum);
      judged = holdsQuietly(judged) ? plan : judged;
    }
    conclude(
        "shapes over " + times + " runs of ANALYZE",
        String.valueOf(shapes.size()),
        shapes.size() == 1,
        "Expected one plan over %s runs of ANALYZE, but it flips between %s. The first is the present one.\n%s"
            .formatted(
                times,
                shapes.size(),
                shapes.entrySet().stream()
                    .limit(5)
                    .map(shape -> shape.getValue() + " times:\n" + brief(shape.getKey()))
                    .collect(Collectors.joining("\n"))));
    claim.accept(PlanAssertions.assertThat(judged));
    return this;
  }

  /**
   * On a stand-in: an estimate that the claim holds until the tables are {@code factor} times as
   * large. The plan may change on the way. Without names, every table that the plan scans grows.
   */
  public Guard survivesGrowth(double factor, String... tables) {
    if (!(factor > 1)) {
      throw new SetupException("Growth is a factor above 1, not " + factor + ".");
    }
    GrowthSweep sweep = new GrowthSweep(this::quietPlan, sql, List.of(tables), factor);
    if (!holdsQuietly(quietPlan(sql))) {
      return holdsFor(sql, "today");
    }
    Growth growth = sweep.judge(this::holdsQuietly);
    String size = GrowthSweep.times(factor) + " times the size";
    boolean holds = growth.claimFailsAt().isEmpty();
    return conclude(
        "estimate up to " + size,
        holds ? "holds" : "fails",
        holds,
        "Expected the claim to hold up to %s, but it is estimated to fail at %s.\n%s"
            .formatted(size, sweep.describe(growth.claimFailsAt().orElse(factor)), growth));
  }

  /**
   * On a stand-in: estimates where, up to 100 times the size, the plan changes and the claim fails,
   * and claims nothing. Without names, every table that the plan scans grows.
   */
  public Growth reportGrowth(String... tables) {
    Journal.record(journal -> journal.verdictRead(this));
    return new GrowthSweep(this::quietPlan, sql, List.of(tables), REPORTED_GROWTH)
        .judge(this::holdsQuietly);
  }

  private static List<String> tables(Plan plan) {
    List<String> tables =
        plan.nodes().stream()
            .filter(PlanText::scansTable)
            .map(
                node ->
                    Text.identifier(
                        node.text("Schema").orElseThrow(), node.relation().orElseThrow()))
            .distinct()
            .toList();
    if (tables.isEmpty()) {
      throw new SetupException(
          "The plan scans no table, so there is nothing to analyze:\n" + brief(plan.shape()));
    }
    return tables;
  }

  /** A bitmap scan is the one kind that cannot walk a whole index for its order. */
  private static Sql forced(Sql sql) {
    return sql.with("enable_seqscan", "off")
        .with("enable_indexscan", "off")
        .with("enable_bitmapscan", "on");
  }

  private Guard holdsFor(Sql variant, String condition) {
    Journal.record(journal -> journal.verdictRead(this));
    claim.accept(PlanAssertions.assertThat(planner.apply(named(variant, condition))));
    return this;
  }

  private Plan quietPlan(Sql variant) {
    return Journal.unrecorded(() -> planner.apply(variant));
  }

  private boolean holdsQuietly(Plan plan) {
    return Journal.unrecorded(
        () -> Failures.holds(() -> claim.accept(PlanAssertions.assertThat(plan))));
  }

  private Guard conclude(String what, String measured, boolean holds, String failure) {
    Journal.record(
        journal -> {
          journal.verdictRead(this);
          journal.fact(
              Fact.name(sql.name(), what),
              measured,
              "",
              holds ? Verdict.HOLDS : Verdict.BROKEN,
              "");
        });
    if (!holds) {
      Failures.raiseForGuard(new AssertionError(Text.about(sql.name(), failure)));
    }
    return this;
  }

  static Sql named(Sql sql, String condition) {
    return sql.named(sql.name().isEmpty() ? condition : sql.name() + ", " + condition);
  }

  static String brief(String shape) {
    return shape.lines().limit(15).map(line -> "  " + line).collect(Collectors.joining("\n"));
  }
}
