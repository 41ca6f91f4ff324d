package io.github.planfacts.assertions.checks;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Judges the claims of {@code PlanAssert} that are about which nodes a plan has, and how well they
 * do.
 */
public record NodeChecks(Plan plan, Scans scans, PlanChecks checks) {
  private static final List<String> JOINS =
      Stream.of(NodeKind.NESTED_LOOP, NodeKind.HASH_JOIN, NodeKind.MERGE_JOIN)
          .map(NodeKind::type)
          .toList();

  public Judgement lookup(String table) {
    List<PlanNode> ofTable = scans.ofFilledParts(table);
    Lookups lookups = new Lookups(plan);
    Map<PlanNode, Lookups.Flaw> flaws = new LinkedHashMap<>();
    ofTable.forEach(scan -> lookups.flaw(scan).ifPresent(flaw -> flaws.put(scan, flaw)));
    boolean certain = flaws.values().stream().anyMatch(Lookups.Flaw::certain);
    flaws.values().removeIf(flaw -> flaw.certain() != certain);
    List<PlanNode> others = List.copyOf(flaws.keySet());
    boolean ran = ofTable.stream().anyMatch(PlanNode::mayHaveRun);
    Verdict verdict =
        ran && !certain && !flaws.isEmpty()
            ? Verdict.INCONCLUSIVE
            : Fact.verdictOf(ran && flaws.isEmpty());
    return checks.result(
        new PlanChecks.Measured("lookup in " + table, PlanChecks.types(ofTable), ""),
        verdict,
        "an indexed lookup in " + table,
        () ->
            ofTable.isEmpty()
                ? scans.noSuchTable(table)
                : "the plan has "
                    + Scans.describe(others.isEmpty() ? ofTable : others)
                    + flaws.values().stream()
                        .map(Lookups.Flaw::words)
                        .filter(words -> !words.isEmpty())
                        .findFirst()
                        .map(words -> ", " + words)
                        .orElse(""),
        new PlanMessage.Subject(
            others, certain || !ran ? PlanChecks.INDEX_SWITCHES : List.of(), false));
  }

  /** Whether every scan of every table goes straight to its rows. */
  public boolean hasOnlyLookups() {
    Lookups lookups = new Lookups(plan);
    return plan.scans().stream().allMatch(scan -> lookups.flaw(scan).isEmpty());
  }

  public Judgement partitions(String table, long expected) {
    List<PlanNode> ofTable = scans.ofTable(table);
    List<PlanNode> ran = ofTable.stream().filter(PlanNode::mayHaveRun).toList();
    long scanned =
        ran.stream().map(node -> List.of(node.schema(), node.relation())).distinct().count();
    return checks.result(
        new PlanChecks.Measured("partitions of " + table, String.valueOf(scanned), "partitions"),
        !ofTable.isEmpty() && scanned == expected,
        Text.grouped(expected) + " of the partitions of " + table + " to be scanned",
        () ->
            ofTable.isEmpty()
                ? scans.noSuchTable(table)
                : "the plan scans " + Text.grouped(scanned),
        about(ran));
  }

  public Judgement joinMethod(String method) {
    if (!JOINS.contains(method)) {
      throw new SetupException(
          "There is no join method " + method + "." + Text.suggestion(method, JOINS));
    }
    List<PlanNode> joins = where(PlanNode::isJoin);
    return checks.result(
        new PlanChecks.Measured("join method", PlanChecks.types(joins), ""),
        PlanChecks.types(joins).equals(method),
        "every join to be a " + method,
        () -> "the plan has " + (joins.isEmpty() ? "no join" : Scans.describe(joins)),
        about(joins));
  }

  public Judgement matching(String description, Predicate<PlanNode> test, boolean wanted) {
    List<PlanNode> found = where(test);
    return checks.result(
        new PlanChecks.Measured(description, String.valueOf(found.size()), "nodes"),
        wanted ? found.stream().anyMatch(PlanNode::mayHaveRun) : found.isEmpty(),
        wanted ? Scans.withArticle(description) : "no " + description,
        () -> "the plan has " + (found.isEmpty() ? "none" : Scans.describe(found)),
        about(found));
  }

  public Judgement rowsRemoved(long most) {
    RemovedRows total =
        plan.nodes().stream()
            .map(node -> RemovedRows.by(node, scans))
            .reduce(RemovedRows::plus)
            .orElseThrow();
    boolean executed = plan.isExecuted();
    boolean undecided = executed && total.least() <= most && total.most() > most;
    return checks.result(
        new PlanChecks.Measured("rows removed", executed ? Text.plain(total.shown()) : "", "rows"),
        undecided ? Verdict.INCONCLUSIVE : Fact.verdictOf(executed && total.most() <= most),
        "at most " + Text.grouped(most) + " rows removed",
        () ->
            undecided
                ? "the server rounds the rows removed in each loop, so there were from %s to %s. Allow as many, or claim buffers"
                    .formatted(Text.grouped(total.least()), Text.grouped(total.most()))
                : checks.whyNot("the plan removed " + Text.grouped(total.shown())),
        new PlanMessage.Subject(
            where(node -> RemovedRows.by(node, scans).most() > 0),
            undecided ? List.of() : PlanChecks.INDEX_SWITCHES,
            false));
  }

  public Judgement estimates(double factor) {
    if (!(factor >= 1)) {
      throw new SetupException("An estimate is off by a factor of 1 or more, not " + factor + ".");
    }
    RowFlow flow = RowFlow.of(plan);
    Map<PlanNode, Double> errors = new LinkedHashMap<>();
    for (PlanNode node : plan.nodes()) {

      if ((node.scansTable() || node.isJoin()) && node.ran()) {
        double ratio = Math.max(Counter.ROWS.of(node).orElse(1), 1) / node.estimate().someRows();
        errors.put(node, Math.max(ratio, flow.mayBeStopped(node) ? 1 : 1 / ratio));
      }
    }
    Optional<Map.Entry<PlanNode, Double>> worst =
        errors.entrySet().stream().max(Map.Entry.comparingByValue());
    return checks.result(
        new PlanChecks.Measured(
            "worst estimate", worst.map(error -> Text.plain(error.getValue())).orElse(""), "x"),
        worst.filter(error -> error.getValue() <= factor).isPresent(),
        "row estimates within " + Text.grouped(factor) + "x",
        () ->
            worst
                .map(
                    error ->
                        "that of %s is off by %sx"
                            .formatted(
                                Scans.describe(List.of(error.getKey())),
                                Text.grouped(error.getValue())))
                .orElseGet(() -> checks.whyNot("no scan or join ran")),
        about(worst.map(Map.Entry::getKey).stream().toList()));
  }

  private List<PlanNode> where(Predicate<PlanNode> test) {
    return plan.nodes().stream().filter(test).toList();
  }

  private static PlanMessage.Subject about(List<PlanNode> nodes) {
    return new PlanMessage.Subject(nodes, List.of(), false);
  }
}
