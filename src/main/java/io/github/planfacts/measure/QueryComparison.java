package io.github.planfacts.measure;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.builds.Behaviour;
import io.github.planfacts.measure.builds.Differences;
import io.github.planfacts.measure.builds.PerServer;
import io.github.planfacts.measure.builds.PlacedStatement;
import io.github.planfacts.measure.builds.QueryResult;
import io.github.planfacts.measure.builds.Running;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.sql.Instructions;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One statement on both builds of a {@link BuildComparison}. Its results and plans are taken at
 * once; its times and its instructions are measured when first asked for. A write commits, each
 * time on a new copy of the database.
 */
public final class QueryComparison {
  private static final Duration FIRST_ROUNDS = Duration.ofSeconds(15);
  private static final Duration PLANNING_ROUNDS = Duration.ofSeconds(3);

  /** Callgrind runs a statement twice, and about fifty times as slowly. */
  private static final double QUICK_MILLIS = 250;

  private final String name;
  private final PerServer<PlacedStatement> placed;
  private final Behaviour observed;
  private final Consumer<QueryComparison> afterMeasuring;
  private final Set<String> omissions = new LinkedHashSet<>();
  private @Nullable BuildTiming execution;
  private @Nullable BuildTiming planning;
  private QueryResult.@Nullable Counts instructions;
  private boolean isPast;

  QueryComparison(
      String name,
      PerServer<PlacedStatement> statements,
      boolean executes,
      Consumer<QueryComparison> afterMeasuring) {
    this.name = name;
    this.placed =
        statements.map(
            each ->
                new PlacedStatement(
                    each.side(), each.sql().named(name + ", " + each.side().build().role())));
    this.observed = Behaviour.of(placed, executes, CurrentTest.listener());
    this.afterMeasuring = afterMeasuring;
    observed
        .plans()
        .ifPresent(
            plans ->
                CurrentTest.listener().onPlansCompared(name, plans.baseline(), plans.candidate()));
  }

  /** The statement's name. */
  public String name() {
    return name;
  }

  /** The baseline's plan, from a warm execution. */
  public Plan baselinePlan() {
    return plans().baseline();
  }

  /** The candidate's plan, from a warm execution. */
  public Plan candidatePlan() {
    return plans().candidate();
  }

  /**
   * A row that the builds do not give equally often; empty if they agree. Order is not compared.
   *
   * @throws SetupException if two servers of the baseline disagree too
   */
  @Internal
  public Optional<String> resultDifference() {
    if (observed.rows().vary()) {
      throw new SetupException(
          "'%s' gives different rows on two servers of the baseline, so its results cannot be compared. Take the clock and random values out of the statement."
              .formatted(name));
    }
    return observed.rows().difference();
  }

  /**
   * The plans' shapes with - before the baseline's lines and + before the candidate's; empty if
   * equal.
   */
  @Internal
  public Optional<String> planDifference() {
    return Differences.ofShapes(baselinePlan(), candidatePlan());
  }

  /** The candidate's speed-up over the baseline, claiming nothing. */
  public Comparison latency() {
    return timed(BuildTiming::unclaimed);
  }

  /** As {@link Timing#faster}, but inconclusive if the A/A control could explain the verdict. */
  public Comparison faster(double times) {
    return timed(timing -> timing.faster(times));
  }

  /** As {@link Timing#noSlower}, but inconclusive if the A/A control could explain the verdict. */
  public Comparison noSlower(double times) {
    return timed(timing -> timing.noSlower(times));
  }

  /** See {@link io.github.planfacts.sql.PgSession#instructions}. */
  public Instructions baselineInstructions() {
    return counted().baseline();
  }

  /** See {@link io.github.planfacts.sql.PgSession#instructions}. */
  public Instructions candidateInstructions() {
    return counted().candidate();
  }

  /**
   * Counts the instructions if that can be done and is wanted. Otherwise the table says why not.
   */
  @Internal
  public boolean tryToCount() {
    String wanted = Configuration.read().instructions();
    double millis =
        observed.plans().map(plans -> plans.baseline().executionMillis().orElse(0)).orElse(0.0);
    if (instructions != null) {
      return true;
    }
    requirePresent();
    if (wanted.equals("off")) {
      omit("instructions", "They are off.");
    } else if (wanted.equals("quick") && millis > QUICK_MILLIS) {
      omit("instructions", "That would be slow. Use -Dplanfacts.instructions=all.");
    } else {
      try {
        QueryResult.Counts counts = observed.count(placed);
        if (observed.confirms(counts, placed)) {
          keep(counts);
        } else {
          omit("instructions", "They differ from run to run on one build.");
        }
      } catch (RuntimeException e) {
        if (!(e instanceof SetupException) && !TestSignals.isSkip(e)) {
          throw e;
        }
        omit(
            "instructions",
            Text.brief(
                String.valueOf(e.getMessage())
                    .replaceFirst(".*Cannot count the statement's instructions", "The reason"),
                400));
      }
    }
    afterMeasuring.accept(this);
    return instructions != null;
  }

  /** Records that something was not judged, in the facts and in the table. */
  @Internal
  public void omit(String what, String why) {
    omissions.add("its " + what + " were not judged. " + why);
    CurrentTest.listener().onFact(Fact.of(Fact.name(name, what), "", "", Verdict.SKIPPED, why));
    afterMeasuring.accept(this);
  }

  /** Its story goes on, so its database will no longer be as the statement found it. */
  @Internal
  public void leave() {
    isPast = true;
  }

  /**
   * All that has been measured so far.
   *
   * @hidden
   */
  @Internal
  public QueryResult soFar() {
    return new QueryResult(
        name,
        observed,
        Optional.ofNullable(execution).flatMap(BuildTiming::latency),
        Optional.ofNullable(planning).flatMap(BuildTiming::latency),
        Optional.ofNullable(instructions),
        List.copyOf(omissions));
  }

  private PerServer<Plan> plans() {
    return observed
        .plans()
        .orElseThrow(
            () ->
                new SetupException(
                    "'" + name + "' has no plan, since it is no query or change of rows."));
  }

  /** The time of a statement that is only planned is that of its planning. */
  private Comparison timed(Function<BuildTiming, Comparison> question) {
    requirePresent();
    Configuration configuration = Configuration.read();
    Timing.requireTimings(configuration);
    if (planning == null && execution == null) {
      placed.all().forEach(PlacedStatement::pin);
    }
    if (planning == null && observed.plans().isPresent()) {
      planning =
          new BuildTiming(
              name + ", planning",
              placed.map(
                  each ->
                      new Variant(
                          each.side().build().role(),
                          each::planningMillis,
                          Optional.empty(),
                          false)),
              PLANNING_ROUNDS,
              configuration);
      Comparison unused = planning.unclaimed();
    }
    if (execution == null && !observed.running().is(Running.Mode.PLANNED)) {
      execution = new BuildTiming(name, executions(), FIRST_ROUNDS, configuration);
    }
    Comparison answer =
        question.apply(Objects.requireNonNull(execution == null ? planning : execution));
    Stream.of(execution, planning)
        .filter(Objects::nonNull)
        .forEach(timing -> timing.tell(CurrentTest.listener()));
    afterMeasuring.accept(this);
    return answer;
  }

  private PerServer<Variant> executions() {
    PerServer<Optional<Plan>> shown =
        observed
            .plans()
            .map(plans -> plans.map(Optional::of))
            .orElseGet(() -> placed.map(each -> Optional.empty()));
    return placed.zip(
        shown,
        (each, plan) -> {
          String role = each.side().build().role();
          return observed.running().is(Running.Mode.COMMITTED)
              ? new Variant(
                  role,
                  () -> Variant.millis(each.timeCommitted(plan, shown.baseline())),
                  plan,
                  false)
              : Variant.of(role, each.side().db(), each.sql(), plan, false);
        });
  }

  private QueryResult.Counts counted() {
    if (instructions == null) {
      requirePresent();
      keep(observed.count(placed));
    }
    afterMeasuring.accept(this);
    return Objects.requireNonNull(instructions);
  }

  private void keep(QueryResult.Counts counts) {
    instructions = counts;
    counts.facts(name).forEach(CurrentTest.listener()::onFact);
  }

  private void requirePresent() {
    if (isPast) {
      throw new SetupException(
          "The story has gone on since '"
              + name
              + "'. Ask for its times and instructions in the claims that you give the workload.");
    }
  }
}
