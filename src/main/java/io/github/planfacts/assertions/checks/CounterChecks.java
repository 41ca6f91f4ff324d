package io.github.planfacts.assertions.checks;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.assertions.checks.PlanJudge.Measured;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.SortMethods;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import io.github.planfacts.report.judgement.Judgement;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;

/** Judges the claims of {@code PlanAssert} about what a plan counted. */
public record CounterChecks(Plan plan) {
  public Judgement rows(Bound bound) {
    return ofRoot("rows", "rows", bound, plan.root().actualRows(), "");
  }

  public Judgement buffers(Bound bound) {
    return blocks(
        "buffers", "buffers", bound, plan.buffers().stream().asDoubleStream().findFirst());
  }

  public Judgement tempBlocks(Bound bound) {
    return blocks(
        "temp blocks written", "blocks", bound, Counter.TEMP_BLOCKS_WRITTEN.of(plan.root()));
  }

  private Judgement blocks(String name, String unit, Bound bound, OptionalDouble count) {
    String whenAbsent =
        plan.root().buffers().isEmpty()
            ? "EXPLAIN was run without BUFFERS"
            : "a data-modifying CTE can go on after the root's count ends; use PgSession.work";
    return ofRoot(
        name, unit, bound, plan.buffers().isPresent() ? count : OptionalDouble.empty(), whenAbsent);
  }

  /** A count of the root, which stands for the whole statement. */
  private Judgement ofRoot(
      String name, String unit, Bound bound, OptionalDouble count, String whenAbsent) {
    boolean ran = plan.root().mayHaveRun();
    return new PlanJudge(plan, List.of(plan.root()))
        .count(
            name,
            unit,
            bound,
            ran ? count : OptionalDouble.empty(),
            "the statement had",
            whyNot(ran ? whenAbsent : "it never ran"))
        .about(Focus.onWhole(List.of(plan)));
  }

  public Judgement rowsRemovedByFilter(Bound bound) {
    List<PlanNode> filters = having(Counter.REMOVED_BY_FILTER);
    boolean rounded = filters.stream().anyMatch(node -> Counter.LOOPS.of(node).orElse(0) > 1);
    String whenAbsent =
        rounded
            ? "a filter ran in several loops, and the server rounds their average"
            : "no node has a filter";
    OptionalDouble removed =
        rounded ? OptionalDouble.empty() : sum(Counter.REMOVED_BY_FILTER, filters);
    return new PlanJudge(plan, filters)
        .count(
            "rows removed by filter", "rows", bound, removed, "the plan had", whyNot(whenAbsent));
  }

  public Judgement heapFetches(Bound bound) {
    List<PlanNode> scans = having(Counter.HEAP_FETCHES);
    String who =
        scans.size() == 1
            ? "the scan of " + scans.get(0).index().orElse("the index") + " made"
            : scans.size() + " scans made";
    List<String> switches = scans.isEmpty() ? ScanMethod.INDEX_ONLY.switches() : List.of();
    return new PlanJudge(plan, scans, switches, !scans.isEmpty() && bound.test().test(0))
        .count(
            "heap fetches",
            "fetches",
            bound,
            sum(Counter.HEAP_FETCHES, scans),
            who,
            whyNot("no Index Only Scan ran"));
  }

  public Judgement sortMethod(String method) {
    List<PlanNode> sorts =
        plan.nodes().stream().filter(node -> !SortMethods.of(node).isEmpty()).toList();
    List<String> used =
        sorts.stream().flatMap(node -> SortMethods.of(node).stream()).distinct().toList();
    String found = String.join(" and ", used);
    return new PlanJudge(plan, sorts)
        .judge(
            new Measured("sort method", found, ""),
            used.equals(List.of(method)),
            "a sort by " + method,
            () -> used.isEmpty() ? whyNot("no Sort ran") : "it was by " + found);
  }

  /** Here absent is zero: a plan without a Gather asks for no worker. */
  public Judgement workersPlanned(Bound bound) {
    List<PlanNode> gathers =
        plan.nodes().stream().filter(node -> Counter.WORKERS_PLANNED.of(node).isPresent()).toList();
    OptionalDouble planned = OptionalDouble.of(sum(Counter.WORKERS_PLANNED, gathers).orElse(0));
    return new PlanJudge(plan, gathers)
        .count("workers planned", "workers", bound, planned, "the plan has", "");
  }

  public Judgement rowsRemoved(long most) {
    Scans scans = new Scans(plan);
    RemovedRows total =
        plan.nodes().stream()
            .map(node -> RemovedRows.by(node, scans))
            .reduce(RemovedRows::plus)
            .orElseThrow();
    boolean executed = plan.isExecuted();
    boolean undecided = executed && total.least() <= most && total.most() > most;
    List<PlanNode> removing =
        plan.nodes().stream().filter(node -> RemovedRows.by(node, scans).most() > 0).toList();
    return new PlanJudge(
            plan, removing, undecided ? List.of() : ScanMethod.ANY_INDEX.switches(), false)
        .judge(
            new Measured("rows removed", executed ? Text.plain(total.shown()) : "", "rows"),
            undecided ? Verdict.INCONCLUSIVE : Fact.verdictOf(executed && total.most() <= most),
            "at most " + Text.counted(most, "row") + " removed",
            () ->
                undecided
                    ? "the server rounds the rows removed in each loop, so there were from %s to %s. Allow as many, or claim buffers"
                        .formatted(Text.grouped(total.least()), Text.grouped(total.most()))
                    : whyNot("the plan removed " + Text.grouped(total.shown())));
  }

  public Judgement estimates(double factor) {
    if (!(factor >= 1)) {
      throw new SetupException("An estimate is off by a factor of 1 or more, not " + factor + ".");
    }
    RowFlow flow = RowFlow.of(plan);
    List<PlanNode> worst =
        plan.nodes().stream()
            .filter(node -> (node.scansTable() || node.isJoin()) && node.ran())
            .max(Comparator.comparingDouble(node -> errorOf(node, flow)))
            .stream()
            .toList();
    double error = worst.isEmpty() ? Double.NaN : errorOf(worst.get(0), flow);
    return new PlanJudge(plan, worst)
        .judge(
            new Measured("worst estimate", worst.isEmpty() ? "" : Text.plain(error), "x"),
            error <= factor,
            "row estimates within " + Text.grouped(factor) + "x",
            () ->
                worst.isEmpty()
                    ? whyNot("no scan or join ran")
                    : "that of %s is off by %sx"
                        .formatted(Scans.describe(worst), Text.grouped(error)));
  }

  /** A node that was stopped early may well give fewer rows than were estimated. */
  private static double errorOf(PlanNode node, RowFlow flow) {
    double ratio = Math.max(Counter.ROWS.of(node).orElse(1), 1) / node.estimate().someRows();
    return Math.max(ratio, flow.mayBeStopped(node) ? 1 : 1 / ratio);
  }

  private List<PlanNode> having(Counter counter) {
    return plan.nodes().stream()
        .filter(node -> counter.of(node).isPresent() && node.mayHaveRun())
        .toList();
  }

  private static OptionalDouble sum(Counter counter, List<PlanNode> nodes) {
    return nodes.stream().flatMapToDouble(node -> counter.of(node).stream()).reduce(Double::sum);
  }

  private String whyNot(String ifExecuted) {
    return plan.isExecuted() ? ifExecuted : "the statement was not executed; use explainAnalyze";
  }
}
