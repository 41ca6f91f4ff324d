package io.github.planfacts.assertions.checks;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.assertions.checks.PlanJudge.Measured;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import io.github.planfacts.report.judgement.Judgement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Judges the claims of {@code PlanAssert} about which nodes a plan has. */
public record NodeChecks(Plan plan, Scans scans) {
  private static final List<String> INDEX_SWITCHES = ScanMethod.ANY_INDEX.switches();
  private static final List<String> JOINS =
      Stream.of(NodeKind.NESTED_LOOP, NodeKind.HASH_JOIN, NodeKind.MERGE_JOIN)
          .map(NodeKind::type)
          .toList();

  public NodeChecks(Plan plan) {
    this(plan, new Scans(plan));
  }

  /** A claim about every node must also hold for the partitions that other binds would reach. */
  public Judgement forAnyBinds(Function<NodeChecks, Judgement> check) {
    Judgement own = check.apply(this);
    return plan.origin()
        .flatMap(PlanOrigin::unpruned)
        .map(whole -> own.orWorse(check.apply(new NodeChecks(whole))))
        .orElse(own);
  }

  public Judgement usesIndex(String index, ScanMethod method) {
    List<PlanNode> using = scans.ofIndex(index);
    List<PlanNode> found = using.isEmpty() ? plan.scans() : using;
    return new PlanJudge(plan, found, method.switches(), false)
        .judge(
            new Measured("scan using " + index, types(using), ""),
            using.stream()
                .anyMatch(node -> method.kind().map(node::is).orElse(true) && node.mayHaveRun()),
            Scans.withArticle(method.kind().map(NodeKind::type).orElse("scan")) + " using " + index,
            () -> "the plan has " + Scans.describe(found));
  }

  public Judgement seqScanOn(String table, boolean wanted) {
    List<PlanNode> ofTable = scans.ofFilledParts(table);
    List<PlanNode> sequential =
        ofTable.stream().filter(node -> node.is(NodeKind.SEQ_SCAN)).toList();
    List<PlanNode> found = sequential.isEmpty() ? ofTable : sequential;
    return new PlanJudge(plan, found, wanted ? List.of("enable_seqscan") : INDEX_SWITCHES, false)
        .judge(
            new Measured("scan of " + table, types(ofTable), ""),
            sequential.isEmpty() != wanted && found.stream().anyMatch(PlanNode::mayHaveRun),
            (wanted ? "a" : "no") + " Seq Scan on " + table,
            () ->
                ofTable.isEmpty()
                    ? scans.noSuchTable(table)
                    : "the plan has " + Scans.describe(found));
  }

  public Judgement lookup(String table) {
    List<PlanNode> ofTable = scans.ofFilledParts(table);
    Lookups lookups = new Lookups(plan);
    Map<PlanNode, Lookups.Flaw> flaws = new LinkedHashMap<>();
    ofTable.forEach(scan -> lookups.flaw(scan).ifPresent(flaw -> flaws.put(scan, flaw)));
    boolean certain = flaws.values().stream().anyMatch(Lookups.Flaw::certain);
    flaws.values().removeIf(flaw -> flaw.certain() != certain);
    List<PlanNode> others = List.copyOf(flaws.keySet());
    boolean ran = ofTable.stream().anyMatch(PlanNode::mayHaveRun);
    String why =
        flaws.values().stream()
            .filter(flaw -> !flaw.words().isEmpty())
            .findFirst()
            .map(flaw -> ", " + flaw.words())
            .orElse("");
    return new PlanJudge(plan, others, certain || !ran ? INDEX_SWITCHES : List.of(), false)
        .judge(
            new Measured("lookup in " + table, types(ofTable), ""),
            ran && !certain && !flaws.isEmpty()
                ? Verdict.INCONCLUSIVE
                : Fact.verdictOf(ran && flaws.isEmpty()),
            "an indexed lookup in " + table,
            () ->
                ofTable.isEmpty()
                    ? scans.noSuchTable(table)
                    : "the plan has " + Scans.describe(others.isEmpty() ? ofTable : others) + why)
        .about(List.of(new Focus(plan, others.isEmpty() ? ofTable : others)));
  }

  /** Whether every scan of every table goes straight to its rows. */
  public boolean hasOnlyLookups() {
    Lookups lookups = new Lookups(plan);
    return plan.scans().stream().allMatch(scan -> lookups.flaw(scan).isEmpty());
  }

  public Judgement partitions(String table, long expected) {
    List<PlanNode> ofTable = scans.ofTable(table);
    List<PlanNode> ran = ofTable.stream().filter(PlanNode::mayHaveRun).toList();
    long scanned = ran.stream().map(Name::of).distinct().count();
    return new PlanJudge(plan, ran)
        .judge(
            new Measured("partitions of " + table, String.valueOf(scanned), "partitions"),
            !ofTable.isEmpty() && scanned == expected,
            Text.grouped(expected) + " of the partitions of " + table + " to be scanned",
            () ->
                ofTable.isEmpty()
                    ? scans.noSuchTable(table)
                    : "the plan scans " + Text.grouped(scanned));
  }

  public Judgement joinMethod(String method) {
    if (!JOINS.contains(method)) {
      throw new SetupException(
          "There is no join method " + method + "." + Text.suggestion(method, JOINS));
    }
    List<PlanNode> joins = plan.nodes().stream().filter(PlanNode::isJoin).toList();
    return new PlanJudge(plan, joins)
        .judge(
            new Measured("join method", types(joins), ""),
            types(joins).equals(method),
            "every join to be a " + method,
            () -> "the plan has " + (joins.isEmpty() ? "no join" : Scans.describe(joins)));
  }

  public Judgement matching(String description, Predicate<PlanNode> test, boolean wanted) {
    List<PlanNode> found = plan.nodes().stream().filter(test).toList();
    return new PlanJudge(plan, found)
        .judge(
            new Measured(description, String.valueOf(found.size()), "nodes"),
            wanted ? found.stream().anyMatch(PlanNode::mayHaveRun) : found.isEmpty(),
            wanted ? Scans.withArticle(description) : "no " + description,
            () -> "the plan has " + (found.isEmpty() ? "none" : Scans.describe(found)));
  }

  private static String types(List<PlanNode> nodes) {
    return nodes.stream().map(PlanNode::type).distinct().collect(Collectors.joining(" and "));
  }
}
