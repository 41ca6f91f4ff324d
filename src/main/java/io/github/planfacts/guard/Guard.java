package io.github.planfacts.guard;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.assertions.PlanAssert;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.Enforcement;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A claim about a statement's plan, to try under the conditions that break plans in production.
 * Each method but {@link #reportGrowth} is an assertion, and all that it changes is rolled back. A
 * claim that calls no assertion of planfacts is a set-up error.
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

  private final GuardPlanner planner;
  private final Sql sql;
  private final PlanClaim claim;

  /** The statement as {@link #failsWithout} tries it. */
  private volatile Sql toProve;

  private Guard(PgSession db, boolean executes, Sql sql, Consumer<PlanAssert> claim) {
    this.planner = new GuardPlanner(db.session(), executes);
    this.toProve = sql;
    this.sql = sql;
    this.claim = new PlanClaim(claim);
    String name = "the guard of " + Text.brief(Passwords.masked(sql.toString()), 80);
    CurrentTest.listener().onClaim(this, Fact.of(name, "", "", Verdict.SKIPPED, ""));
  }

  /** A guard whose statement is only explained. */
  public static Guard of(PgSession db, Sql sql, Consumer<PlanAssert> claim) {
    return new Guard(db, false, sql, claim);
  }

  /** A guard whose statement is executed each time, so that its claim can be about counters. */
  public static Guard ofExecution(PgSession db, Sql sql, Consumer<PlanAssert> claim) {
    return new Guard(db, true, sql, claim);
  }

  /**
   * The claim holds for the plans that the statement can really get. One is the plan for these
   * binds. The other is the generic plan, if the server would switch to it after runs with these
   * binds or with the most common values of their columns.
   */
  public Guard holds() {
    holdsForCustomPlan();
    TestContext context = asserting();
    Sql generic = named(sql.withGenericPlan(), "generic plan");
    Plan plan = planner.plan(generic, context.listener());
    if (claim.surelyHolds(plan, context) || planner.session().mayChoose(sql, plan)) {
      claim.enforce(plan);
    } else {
      context
          .listener()
          .onFact(
              Fact.reported(
                  generic.name(),
                  "never chosen",
                  "",
                  "the server prefers custom plans for these binds"));
    }
    return this;
  }

  /** The planner chooses such a plan for these binds. */
  public Guard holdsForCustomPlan() {
    return holdsFor(sql.withCustomPlan(), "custom plan");
  }

  /**
   * It does so without seeing the binds, whether or not the server would ever switch to that plan.
   * A claim about every scan must hold for every partition that any binds could reach.
   */
  public Guard holdsForGenericPlan() {
    return holdsFor(sql.withGenericPlan(), "generic plan");
  }

  /**
   * The claim holds once the planner must search an index if any can serve: the index can be used,
   * chosen or not. This is for tables too small for an index to pay. It forces bitmap scans, or
   * else an ordered scan that a LIMIT ends soon, so claim a lookup or an index, not a kind of scan.
   */
  public Guard holdsIfIndexesAreForced() {
    TestContext context = asserting();
    toProve = planner.forced(sql, plan -> claim.surelyHolds(plan, context));
    return holdsFor(toProve, "indexes forced");
  }

  /**
   * Proves that the guard can fail: a claim that holds with the indexes must be false without them.
   * After {@link #holdsIfIndexesAreForced}, both are tried that way. For a superuser they are only
   * hidden from the planner. Any other role must own them, and their tables are locked while they
   * are dropped.
   */
  public Guard failsWithout(String index, String... more) {
    TestContext context = asserting();
    List<String> indexes = Stream.concat(Stream.of(index), Stream.of(more)).toList();
    String condition = "without " + String.join(", ", indexes);
    Sql holding = toProve;
    if (!claim.holdsBeforeChange(planner.quietly(named(holding, "with its indexes")), context)) {
      return this;
    }
    Plan plan = planner.without(indexes, named(holding, condition), context.listener());
    boolean stillHolds = claim.holds(plan, context);
    return conclude(
        context,
        condition,
        stillHolds ? "still holds" : "fails",
        !stillHolds,
        "Expected the guard to fail %s, but it still holds, so it guards nothing of that.\n%s\nClaim more, such as looksUpByIndex; or if another index serves as well, name both."
            .formatted(condition, brief(plan.shape())),
        plan);
  }

  /**
   * The plan keeps its shape, and the claim holds, after each of so many runs of ANALYZE on its
   * tables. A table of up to 30,000 rows is read whole, so its statistics cannot vary.
   */
  public Guard survivesAnalyze(int times) {
    if (times < 1 || times > 1_000) {
      throw new SetupException("ANALYZE can be repeated 1 to 1,000 times, not " + times + ".");
    }
    TestContext context = asserting();
    Plan first = planner.quietly(sql);
    Sql analyzed = sql;
    for (String table : tables(first)) {
      analyzed = analyzed.afterAnalyze(table);
    }
    Map<String, Integer> shapes = new LinkedHashMap<>(Map.of(first.shape(), 0));
    Plan judged = first;
    for (int run = 0; run < times; run++) {
      Plan plan = planner.quietly(named(analyzed, "after ANALYZE"));
      shapes.merge(plan.shape(), 1, Integer::sum);
      judged = claim.surelyHolds(judged, context) ? plan : judged;
    }
    conclude(
        context,
        "shapes over " + times + " runs of ANALYZE",
        String.valueOf(shapes.size()),
        shapes.size() == 1,
        "Expected one plan over %s runs of ANALYZE, but it flips between %s. The first is the present one.\n%s"
            .formatted(
                times,
                shapes.size(),
                shapes.entrySet().stream()
                    .limit(5)
                    .map(
                        shape ->
                            Text.counted(shape.getValue(), "time") + ":\n" + brief(shape.getKey()))
                    .collect(Collectors.joining("\n"))));
    claim.enforce(judged);
    return this;
  }

  /**
   * At a size or on a stand-in: an estimate that the claim holds until the tables are {@code
   * factor} times as large. The plan may change on the way. Without names, every table that the
   * plan scans grows.
   */
  public Guard survivesGrowth(double factor, String... tables) {
    if (!(factor > 1)) {
      throw new SetupException("Growth is a factor above 1, not " + factor + ".");
    }
    GrowthSweep sweep = new GrowthSweep(planner::quietly, sql, List.of(tables), factor);
    TestContext context = asserting();
    if (!claim.holdsBeforeChange(planner.quietly(named(sql, "today")), context)) {
      return this;
    }
    Growth growth = sweep.judge(plan -> claim.holds(plan, context), context.listener());
    String size = GrowthSweep.times(factor) + " times the size";
    boolean holds = growth.claimFailsAt().isEmpty();
    return conclude(
        context,
        "estimate up to " + size,
        holds ? "holds" : "fails",
        holds,
        "Expected the claim to hold up to %s, but it is estimated to break at %s.\n%s"
            .formatted(size, sweep.describe(growth.claimFailsAt().orElse(factor)), growth));
  }

  /**
   * At a size or on a stand-in: estimates where, up to 100 times the size, the plan changes and the
   * claim fails, and claims nothing. Without names, every table that the plan scans grows.
   */
  public Growth reportGrowth(String... tables) {
    TestContext context = asserting();
    return new GrowthSweep(planner::quietly, sql, List.of(tables), REPORTED_GROWTH)
        .judge(plan -> claim.holds(plan, context), context.listener());
  }

  private static List<String> tables(Plan plan) {
    List<String> tables =
        plan.scans().stream().map(node -> Name.of(node).quoted()).distinct().toList();
    if (tables.isEmpty()) {
      throw new SetupException(
          "The plan scans no table, so there is nothing to analyze:\n" + brief(plan.shape()));
    }
    return tables;
  }

  private Guard holdsFor(Sql variant, String condition) {
    claim.enforce(planner.plan(named(variant, condition), asserting().listener()));
    return this;
  }

  /** Gives the running test's context, and tells the test that this guard was asserted. */
  private TestContext asserting() {
    TestContext context = CurrentTest.context();
    context.listener().onVerdictRead(this);
    return context;
  }

  private Guard conclude(
      TestContext context,
      String what,
      String measured,
      boolean holds,
      String failure,
      Plan... about) {
    Fact fact = Fact.of(Fact.name(sql.name(), what), measured, "", Fact.verdictOf(holds), "");
    Enforcement.enforce(
        context,
        new Judgement(
            Judgement.Subject.PLAN,
            fact,
            () -> Text.about(sql.name(), failure),
            Focus.onWhole(List.of(about))),
        AssertionError::new);
    return this;
  }

  static Sql named(Sql sql, String condition) {
    return sql.named(sql.name().isEmpty() ? condition : sql.name() + ", " + condition);
  }

  static String brief(String shape) {
    return shape.lines().limit(15).map(line -> "  " + line).collect(Collectors.joining("\n"));
  }
}
