package io.github.planfacts.measure.builds;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.machine.SideBySide;
import io.github.planfacts.measure.builds.PlacedStatement.Result;
import io.github.planfacts.measure.builds.Running.Mode;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.sql.Instructions;
import io.github.planfacts.sql.instructions.Profile;
import io.github.planfacts.sql.session.Runner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What a statement does on the three servers, apart from its times and instructions.
 *
 * @param plans each from a warm execution, unless the statement has none
 * @param warnings what a reader must know to trust the comparison
 */
public record Behaviour(
    Running running, Rows rows, Optional<PerServer<Plan>> plans, List<String> warnings) {
  /**
   * A parallel sum of floats, for example, differs now and then. So the candidate alone has to
   * differ in half of so many runs.
   */
  private static final int LOOKS_AT_A_DIFFERENCE = 8;

  /**
   * How the results compare.
   *
   * @param reading "same", "no rows", "DIFFERS", "varies", or "-" for a statement that did not run
   */
  public record Rows(String reading, Optional<String> difference) {
    private static final Rows NOT_RUN = new Rows("-", Optional.empty());
    private static final Rows VARYING = new Rows("varies", Optional.empty());

    public boolean vary() {
      return equals(VARYING);
    }

    private static Rows of(PerServer<Result> results) {
      PerServer<Map<String, Long>> counted =
          results.map(result -> Differences.counted(result.rows()));
      Optional<String> difference =
          Differences.ofRows(counted.baseline(), counted.candidate()).or(() -> ofTables(results));
      if (!counted.isRepeatable()) {
        return VARYING;
      }
      return new Rows(
          difference.isPresent() ? "DIFFERS" : counted.baseline().isEmpty() ? "no rows" : "same",
          difference);
    }

    private static Optional<String> ofTables(PerServer<Result> results) {
      List<String> tables =
          new ArrayList<>(
              Checksum.tables(results.map(Result::after), Checksum::differsOnCandidateAlone));
      tables.removeAll(
          Checksum.tables(results.map(Result::before), Checksum::differsOnCandidateAlone));
      return tables.isEmpty()
          ? Optional.empty()
          : Optional.of(
              "On the candidate it leaves other rows in " + Checksum.listed(tables) + ".");
    }
  }

  /** Runs the statement on each server, which also warms them up, or only plans it. */
  public static Behaviour of(
      PerServer<PlacedStatement> placed, boolean executes, EvidenceListener listener) {
    Running running = Running.as(executes ? Mode.READ : Mode.PLANNED);
    Rows rows = Rows.NOT_RUN;
    if (executes) {
      Optional<PerServer<Runner.Tryout>> read =
          Optional.of(placed)
              .filter(all -> !all.baseline().isDeclaredWrite())
              .map(all -> all.map(each -> each.tryOut("it is a query", listener)))
              .filter(tried -> tried.all().stream().noneMatch(Runner.Tryout::wrote));
      if (read.isEmpty()) {
        running = Running.ofWrite(placed.baseline().side(), placed.baseline().sql());
      }
      rows = confirmed(placed, running, read.map(tried -> tried.map(Result::of)), listener);
    }
    return new Behaviour(running, rows, plans(placed, running, listener), warnings(placed));
  }

  private static Rows confirmed(
      PerServer<PlacedStatement> placed,
      Running running,
      Optional<PerServer<Result>> known,
      EvidenceListener listener) {
    Supplier<PerServer<Result>> run = () -> placed.map(each -> each.result(running, listener));
    Rows first = Rows.of(known.orElseGet(run));
    int differing = 1;
    for (int look = 1; look < LOOKS_AT_A_DIFFERENCE && first.difference().isPresent(); look++) {
      Rows again = Rows.of(run.get());
      if (again.vary()) {
        return again;
      }
      differing += again.difference().isPresent() ? 1 : 0;
    }
    return first.difference().isEmpty() || 2 * differing >= LOOKS_AT_A_DIFFERENCE
        ? first
        : Rows.VARYING;
  }

  private static Optional<PerServer<Plan>> plans(
      PerServer<PlacedStatement> placed, Running running, EvidenceListener listener) {
    PerServer<Optional<Plan>> plans =
        placed.zip(
            new PerServer<>(listener, listener, EvidenceListener.NONE),
            (each, hearer) -> each.plan(running, hearer));
    return plans.all().stream().allMatch(Optional::isPresent)
        ? Optional.of(plans.map(Optional::orElseThrow))
        : Optional.empty();
  }

  private static List<String> warnings(PerServer<PlacedStatement> placed) {
    return Stream.of(placed.baseline(), placed.candidate())
        .flatMap(
            each ->
                Stream.concat(
                        each.side().overriddenSettings().stream(),
                        each.sql().conditions().settings().keySet().stream()
                            .filter(each.side().build().givenSettings()::containsKey))
                    .map(
                        setting ->
                            "it sets %s itself, so the value that the %s was given has no effect on it."
                                .formatted(setting, each.side().build().role())))
        .distinct()
        .toList();
  }

  /** The plans' shapes as a diff, if they differ. */
  public Optional<String> planDifference() {
    return plans.flatMap(all -> Differences.ofShapes(all.baseline(), all.candidate()));
  }

  /**
   * Counts the instructions of the baseline and the candidate. A busy machine does not change a
   * count, so they run at once.
   */
  public QueryResult.Counts count(PerServer<PlacedStatement> placed) {
    if (plans.isEmpty()) {
      throw new SetupException(
          "Only a query or a change of rows reaches the executor, whose instructions are counted.");
    }
    List<Instructions> counts =
        SideBySide.map(
            List.of(placed.baseline(), placed.candidate()), each -> each.instructions(running));
    return new QueryResult.Counts(counts.get(0), counts.get(1));
  }

  /**
   * Whether a difference in instructions is more than chance, as that of a random key. One of over
   * 2% is counted twice more on both builds.
   */
  public boolean confirms(QueryResult.Counts first, PerServer<PlacedStatement> placed) {
    List<Long> totals = first.ofRun(1, Profile::total);
    List<Long> executor = first.ofRun(1, run -> run.execution().orElseGet(run::total));
    if (Stream.of(totals, executor)
        .allMatch(
            both ->
                Math.abs(Math.log((double) both.get(1) / (double) both.get(0)))
                    < Math.log(Ratio.MARGIN))) {
      return true;
    }
    long allowed =
        Math.max(
                Math.abs(totals.get(1) - totals.get(0)),
                Math.abs(executor.get(1) - executor.get(0)))
            / 4;
    return Stream.of(new PerServer<>(placed.twin(), placed.candidate(), placed.baseline()), placed)
        .map(servers -> count(servers).ofRun(1, Profile::total))
        .allMatch(
            again ->
                Math.abs(again.get(0) - totals.get(0)) <= allowed
                    && Math.abs(again.get(1) - totals.get(1)) <= allowed);
  }
}
