package io.github.planfacts.measure;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.config.Setting;
import io.github.planfacts.measure.builds.Differences;
import io.github.planfacts.measure.builds.Latency;
import io.github.planfacts.measure.builds.QueryResult;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.sql.Instructions;
import io.github.planfacts.sql.PgSession;
import io.github.planfacts.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One statement on both builds of a {@link BuildComparison}. Its results and plans are taken at
 * once; its latency and its instructions are measured when first asked for.
 */
public final class QueryComparison {
  private static final String BASELINE = "baseline";
  private static final String CANDIDATE = "candidate";
  private static final String TWIN = "baseline's twin";

  /** Three variants have six orders. */
  private static final int ORDERS = 6;

  private static final int MOST_FIRST_ROUNDS = 4 * ORDERS;
  private static final Duration FIRST_ROUNDS_BUDGET = Duration.ofSeconds(15);

  private final Sql sql;
  private final Side baseline;
  private final Side candidate;
  private final PgSession twin;
  private final Consumer<QueryComparison> afterMeasuring;
  private final boolean repeatable;
  private final boolean hasRows;
  private final Optional<String> resultDifference;
  private @Nullable Timing timing;
  private @Nullable Latency latency;
  private QueryResult.@Nullable Counts instructions;

  private record Side(PgSession db, Plan plan) {}

  QueryComparison(
      Sql sql,
      PgSession baseline,
      PgSession candidate,
      PgSession twin,
      Consumer<QueryComparison> afterMeasuring) {
    this.sql = sql;
    this.twin = twin;
    this.afterMeasuring = afterMeasuring;
    Map<String, Long> rows =
        Differences.counted(baseline.rowsAsText(on(BASELINE))); // Also the warm-ups.
    this.repeatable = rows.equals(Differences.counted(twin.rowsAsText(on(TWIN))));
    this.hasRows = !rows.isEmpty();
    this.resultDifference =
        Differences.ofRows(rows, Differences.counted(candidate.rowsAsText(on(CANDIDATE))));
    this.baseline = new Side(baseline, baseline.explainAnalyze(on(BASELINE)));
    this.candidate = new Side(candidate, candidate.explainAnalyze(on(CANDIDATE)));
  }

  /** The statement's name. */
  public String name() {
    return sql.name();
  }

  /** The baseline's plan, from a warm execution. */
  public Plan baselinePlan() {
    return baseline.plan();
  }

  /** The candidate's plan, from a warm execution. */
  public Plan candidatePlan() {
    return candidate.plan();
  }

  /**
   * A row that the builds do not give equally often; empty if they agree. Order is not compared.
   *
   * @throws SetupException if two servers of the baseline disagree too
   */
  @Internal
  public Optional<String> resultDifference() {
    if (!repeatable) {
      throw new SetupException(
          "'%s' gives different rows on two servers of the baseline, so its results cannot be compared. Take the clock and random values out of the statement and the dataset."
              .formatted(name()));
    }
    return resultDifference;
  }

  /**
   * The plans' shapes with - before the baseline's lines and + before the candidate's; empty if
   * equal.
   */
  @Internal
  public Optional<String> planDifference() {
    return Differences.ofShapes(baseline.plan(), candidate.plan());
  }

  /** The candidate's speed-up over the baseline, claiming nothing. */
  public Comparison latency() {
    Ratio change = measuredLatency().change();
    return timing().unclaimed(CANDIDATE, BASELINE, change);
  }

  /** As {@link Timing#faster}, but inconclusive if the A/A control could explain the verdict. */
  public Comparison faster(double times) {
    measuredLatency();
    return timing().faster(CANDIDATE, BASELINE, times);
  }

  /** As {@link Timing#noSlower}, but inconclusive if the A/A control could explain the verdict. */
  public Comparison noSlower(double times) {
    measuredLatency();
    return timing().noSlower(CANDIDATE, BASELINE, times);
  }

  /** See {@link PgSession#instructions}. */
  public Instructions baselineInstructions() {
    return measuredInstructions().baseline();
  }

  /** See {@link PgSession#instructions}. */
  public Instructions candidateInstructions() {
    return measuredInstructions().candidate();
  }

  QueryResult soFar() {
    return new QueryResult(
        name(),
        baseline.plan(),
        candidate.plan(),
        repeatable,
        hasRows,
        repeatable ? resultDifference : Optional.empty(),
        Optional.ofNullable(latency),
        Optional.ofNullable(instructions));
  }

  private Latency measuredLatency() {
    if (latency == null) {
      Timing sampled = timing();
      latency =
          new Latency(sampled.samples(BASELINE), sampled.samples(CANDIDATE), sampled.samples(TWIN));
      CurrentTest.listener().onFact(latency.control().asFact(Fact.name(name(), "A/A speed-up")));
    }
    afterMeasuring.accept(this);
    return latency;
  }

  private Timing timing() {
    if (timing == null) {
      Configuration configuration = Configuration.read();
      Timing.requireTimings(configuration);
      List<Variant> variants =
          List.of(
              Variant.of(
                  BASELINE, baseline.db(), on(BASELINE), Optional.of(baseline.plan()), false),
              Variant.of(
                  CANDIDATE, candidate.db(), on(CANDIDATE), Optional.of(candidate.plan()), false),
              Variant.of(TWIN, twin, on(TWIN), Optional.of(twin.explain(on(TWIN))), true));
      double roundMillis = variants.stream().mapToDouble(Variant::sample).sum();
      long affordable =
          (long) ((double) FIRST_ROUNDS_BUDGET.toMillis() / roundMillis) / ORDERS * ORDERS;
      long rounds = Math.max(ORDERS, Math.min(affordable, MOST_FIRST_ROUNDS));
      timing =
          new Timing(
              new Rounds(name() + ": ", variants, configuration.number(Setting.REPS), rounds),
              Optional.of(new Timing.Control(BASELINE, TWIN)));
    }
    return timing;
  }

  private QueryResult.Counts measuredInstructions() {
    if (instructions == null) {
      // A count is the same on a busy machine, so the two need not take turns.
      CompletableFuture<Instructions> ofCandidate =
          CompletableFuture.supplyAsync(() -> candidate.db().instructions(on(CANDIDATE)));
      Instructions ofBaseline;
      try {
        ofBaseline = baseline.db().instructions(on(BASELINE));
      } finally {
        ofCandidate.handle((counts, failure) -> this).join();
      }
      instructions =
          new QueryResult.Counts(
              reported(BASELINE, ofBaseline), reported(CANDIDATE, result(ofCandidate)));
    }
    afterMeasuring.accept(this);
    return instructions;
  }

  private static Instructions result(CompletableFuture<Instructions> count) {
    try {
      return count.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private Instructions reported(String build, Instructions count) {
    String fact = Fact.name(on(build).name(), "instructions");
    CurrentTest.listener()
        .onFact(Fact.reported(fact, String.valueOf(count.warm()), "", count.toString()));
    return count;
  }

  private Sql on(String build) {
    return sql.named(name() + ", " + build);
  }
}
