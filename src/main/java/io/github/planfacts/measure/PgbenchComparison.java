package io.github.planfacts.measure;

import io.github.planfacts.Internal;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.builds.Latency;
import io.github.planfacts.measure.builds.PerServer;
import io.github.planfacts.measure.builds.ScriptResult;
import io.github.planfacts.measure.builds.ScriptRuns;
import io.github.planfacts.measure.pgbench.PgbenchRun;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.timing.Pairing;
import io.github.planfacts.report.timing.Samples;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/**
 * A pgbench script on both builds of a {@link BuildComparison}. Its speed-ups are those of the
 * throughput. The table also has the median and the 99th percentile of its latency.
 */
public final class PgbenchComparison {
  private static final Duration FIRST_ROUNDS = Duration.ofSeconds(45);

  private final String name;
  private final PerServer<ScriptRuns> runs;
  private final BuildTiming timing;
  private final Consumer<PgbenchComparison> afterMeasuring;

  PgbenchComparison(
      String name,
      PerServer<ScriptRuns> runs,
      Configuration configuration,
      Consumer<PgbenchComparison> afterMeasuring) {
    this.name = name;
    this.runs = runs;
    this.afterMeasuring = afterMeasuring;
    this.timing =
        new BuildTiming(
            name + ", 1/tps",
            runs.map(each -> new Variant(each.role(), each::run, Optional.empty(), false)),
            FIRST_ROUNDS,
            configuration);
    Comparison unused = timing.unclaimed();
  }

  /** The script's file and its clients, such as {@code insert.sql, 4 clients}. */
  public String name() {
    return name;
  }

  /** The candidate's throughput over the baseline's, claiming nothing. */
  public Comparison throughput() {
    return told(timing.unclaimed());
  }

  /** As {@link Timing#faster}, but inconclusive if the A/A control could explain the verdict. */
  public Comparison faster(double times) {
    return told(timing.faster(times));
  }

  /** As {@link Timing#noSlower}, but inconclusive if the A/A control could explain the verdict. */
  public Comparison noSlower(double times) {
    return told(timing.noSlower(times));
  }

  /** Drops the copies of the database that its runs have kept. */
  @Internal
  public void leave() {
    runs.all().forEach(ScriptRuns::close);
  }

  ScriptResult soFar() {
    Latency perTransaction = timing.latency().orElseThrow();
    int rounds = perTransaction.samples().baseline().count();
    return new ScriptResult(
        name,
        perTransaction,
        latency(PgbenchRun::median, rounds),
        latency(PgbenchRun::p99, rounds),
        runs.all().stream()
            .flatMap(each -> each.runs().stream())
            .mapToLong(PgbenchRun::transactions)
            .min()
            .orElseThrow(),
        runs.all().stream().anyMatch(ScriptRuns::hasWritten));
  }

  private Latency latency(ToDoubleFunction<PgbenchRun> figure, int rounds) {
    return new Latency(
        runs.map(
            each -> new Samples(each.runs().stream().limit(rounds).mapToDouble(figure).toArray())));
  }

  private Comparison told(Comparison answer) {
    EvidenceListener listener = CurrentTest.listener();
    ScriptResult result = soFar();
    Pairing tps = result.perTransaction().change().asRates(1_000);
    listener.onFact(
        Fact.reported(
            Fact.name(name, "baseline's throughput"), Text.plain(tps.second()), "tps", ""));
    listener.onFact(
        Fact.reported(
            Fact.name(name, "candidate's throughput"), Text.plain(tps.first()), "tps", ""));
    timing.tell(listener);
    tell(listener, name + ", median", result.median());
    tell(listener, name + ", p99", result.p99());
    afterMeasuring.accept(this);
    return answer;
  }

  private static void tell(EvidenceListener listener, String name, Latency latency) {
    BuildTiming.tell(listener, name, latency);
    PerServer.ROLES
        .zip(latency.samples(), (role, samples) -> Map.of(Fact.name(name, role), samples))
        .all()
        .forEach(listener::onSamples);
  }
}
