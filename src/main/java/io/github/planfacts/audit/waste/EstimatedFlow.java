package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.IndexSearch;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The flow that the planner expects. A plan gives the rows of one whole loop, so loops and early
 * stops are worked out here.
 */
final class EstimatedFlow implements Flow {
  private static final double INDEX_HEIGHT = 3;

  /** For a table that was never analyzed. */
  private static final double ROWS_A_PAGE = 50;

  private final Scans scans;
  private final BlindEstimates blind;
  private final Map<PlanNode, IndexSearch> searches = new HashMap<>();
  private final Map<PlanNode, Runs> runs = new HashMap<>();

  /** How often a node is started, and which share of its rows is then taken. */
  private record Runs(double loops, double share) {}

  EstimatedFlow(Plan plan) {
    scans = new Scans(plan);
    blind = new BlindEstimates(plan);
    Iterator<IndexSearch> known =
        plan.origin().map(PlanOrigin::searches).orElse(List.of()).iterator();
    plan.nodes().stream()
        .filter(node -> node.index().isPresent() && known.hasNext())
        .forEach(node -> searches.put(node, known.next()));
    for (PlanNode node : plan.nodes()) {
      node.children().forEach(child -> runs.put(child, runsBelow(node, child)));
    }
  }

  private Runs runsBelow(PlanNode parent, PlanNode child) {
    Runs above = runs(parent);
    if (PlanTree.isSubquery(child)) {
      boolean once = Nodes.role(child).equals("InitPlan") || Subqueries.isHashed(parent, child);
      return new Runs(once ? 1 : Subqueries.probes(parent, this), 1);
    }
    if (child.type().equals("Hash") || readsAllFirst(parent)) {
      return new Runs(above.loops(), 1);
    }
    return switch (parent.type()) {
      case "Materialize" -> new Runs(1, above.share());
      case "Limit" ->
          new Runs(
              above.loops(),
              Math.max(
                  blind.offset() / planned(child),
                  Math.min(
                      1,
                      (skipped(parent, child) + above.share() * planned(parent))
                          / (planned(child) * ofGuess(child)))));
      case "Nested Loop" ->
          Nodes.role(child).equals("Inner")
              ? new Runs(rows(PlanTree.inputs(parent).get(0)), 1)
              : above;
      default -> above;
    };
  }

  /** That of the scan which drives the node, or the mean of those that it appends. */
  private double ofGuess(PlanNode node) {
    List<PlanNode> arms =
        PlanTree.drivingPath(node).stream()
            .filter(next -> next.type().endsWith("Append"))
            .findFirst()
            .map(PlanTree::inputs)
            .filter(inputs -> !inputs.isEmpty())
            .orElse(List.of(node));
    return arms.stream()
            .mapToDouble(
                arm -> planned(arm) * PlanTree.drivingScan(arm).map(blind::ofGuess).orElse(1.0))
            .sum()
        / arms.stream().mapToDouble(EstimatedFlow::planned).sum();
  }

  private static boolean readsAllFirst(PlanNode node) {
    return List.of("Sort", "Hash").contains(node.type())
        || node.text("Strategy").filter(strategy -> !strategy.equals("Sorted")).isPresent();
  }

  /** The planner counts an OFFSET's rows into the cost of the first row. */
  private static double skipped(PlanNode limit, PlanNode input) {
    double start = input.number("Startup Cost").orElse(0);
    double run = input.number("Total Cost").orElse(0) - start;
    double initPlans =
        limit.children().stream()
            .filter(PlanTree::isSubquery)
            .mapToDouble(child -> child.number("Total Cost").orElse(0))
            .sum();
    return run <= 0
        ? 0
        : planned(input)
            * Math.max(0, limit.number("Startup Cost").orElse(0) - initPlans - start)
            / run;
  }

  private static double planned(PlanNode node) {
    return Math.max(1, node.number("Plan Rows").orElse(1));
  }

  private Runs runs(PlanNode node) {
    return runs.getOrDefault(node, new Runs(1, 1));
  }

  private double passes(PlanNode node) {
    return runs(node).loops() * runs(node).share();
  }

  /** The cost of the scans that go on for longer than the planner has counted on. */
  double costOfUnderrated() {
    return runs.keySet().stream()
        .filter(scan -> blind.ofGuess(scan) < 1)
        .mapToDouble(scan -> scan.number("Total Cost").orElse(0) * passes(scan))
        .sum();
  }

  @Override
  public boolean isMeasured() {
    return false;
  }

  @Override
  public double loops(PlanNode node) {
    return runs(node).loops();
  }

  @Override
  public double rows(PlanNode node) {
    return BlindEstimates.confirmsItsSearch(node)
        ? read(node)
        : planned(node) * passes(node) * blind.narrowing(node) * blind.ofGuess(node);
  }

  @Override
  public double read(PlanNode scan) {
    double each =
        scan.type().equals("Seq Scan")
            ? scans
                .tableOf(scan)
                .map(
                    table ->
                        table.presentRows().orElse(ROWS_A_PAGE * (double) table.presentPages()))
                .orElse(0.0)
            : Stream.concat(Stream.of(scan), Nodes.bitmapsOf(scan).stream())
                .mapToDouble(this::entries)
                .max()
                .orElse(0);
    double before =
        runs(scan).share() < 1 && blind.walksToItsStart(scan)
            ? Math.max(0, each - planned(scan)) * loops(scan)
            : 0;
    return Math.max(each, planned(scan)) * passes(scan) + before;
  }

  private double entries(PlanNode node) {
    return searches.getOrDefault(node, IndexSearch.UNKNOWN).entries().orElse(planned(node));
  }

  @Override
  public double buffers(PlanNode scan) {
    double pages = scans.tableOf(scan).map(table -> (double) table.presentPages()).orElse(0.0);
    return scan.type().equals("Seq Scan")
        ? pages * passes(scan)
        : Math.min(read(scan), pages * loops(scan)) + INDEX_HEIGHT * loops(scan);
  }

  @Override
  public double rejected(PlanNode join) {
    return join.type().equals("Nested Loop") && join.text("Join Filter").isPresent()
        ? Math.max(0, rows(PlanTree.inputs(join).get(1)) - rows(join))
        : 0;
  }
}
