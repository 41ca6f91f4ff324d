package io.github.planfacts.plan.flow;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.JoinType;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.plan.nodes.Subplan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/**
 * The flow that the planner expects. A plan gives the rows of one whole loop, so loops and early
 * stops are worked out here.
 */
final class EstimatedFlow extends RowFlow {
  private static final double INDEX_HEIGHT = 3;

  /** For a table that was never analyzed. */
  private static final double ROWS_A_PAGE = 50;

  private final BlindEstimates blind;
  private final Map<PlanNode, Runs> runs = new HashMap<>();
  private final Map<PlanNode, Double> fewer = new HashMap<>();

  /** How often a node is started, and which share of its rows is then taken. */
  private record Runs(double loops, double share) {}

  EstimatedFlow(Plan plan) {
    super(plan);
    blind = new BlindEstimates(plan);
    for (int at = plan.nodes().size() - 1; at >= 0; at--) {
      fewer.put(plan.nodes().get(at), fewerThanPlanned(plan.nodes().get(at)));
    }
    for (PlanNode node : plan.nodes()) {
      node.children().forEach(child -> runs.put(child, runsBelow(node, child)));
    }
  }

  /** Where a scan gives fewer rows than the planner guessed, so do the joins and sorts above it. */
  private double fewerThanPlanned(PlanNode node) {
    if (node.scansTable()) {
      return Math.min(1, blind.ofGuess(node));
    }
    List<PlanNode> inputs = node.inputs();
    List<PlanNode> deciding =
        !node.isJoin()
            ? Yield.of(node) == Yield.ONE_FOR_ONE || Yield.of(node) == Yield.APPENDED
                ? inputs
                : List.of()
            : switch (JoinType.of(node)) {
              case INNER, SEMI, RIGHT_SEMI -> inputs;
              case LEFT, ANTI -> inputs.subList(0, 1);
              case RIGHT, RIGHT_ANTI -> inputs.subList(1, 2);
              default -> List.of();
            };
    DoubleStream shares = deciding.stream().mapToDouble(input -> fewer.getOrDefault(input, 1.0));
    return (node.isJoin() ? shares.min() : shares.max()).orElse(1);
  }

  private Runs runsBelow(PlanNode parent, PlanNode child) {
    Runs above = runs(parent);
    return switch (Intake.of(parent, child)) {
      case SUBPLAN -> {
        Subplan subplan = new Subplan(child, parent);
        yield new Runs(subplan.runsOnce() ? 1 : probes(subplan), 1);
      }
      case WHOLE -> new Runs(above.loops(), 1);
      case STORED -> new Runs(1, above.share());
      case LIMITED -> {
        double read = Limit.of(parent, child).shareRead(above.share()) / ofGuess(child);
        yield new Runs(above.loops(), Math.max(blind.offset() / planned(child), Math.min(1, read)));
      }
      case RESCANNED -> new Runs(rows(parent.inputs().get(0)), 1);
      case STREAMED, READ_AHEAD -> above;
    };
  }

  /** That of the scan which drives the node, or the mean of those that it appends. */
  private double ofGuess(PlanNode node) {
    List<PlanNode> arms =
        PlanTree.drivingPath(node).stream()
            .filter(next -> next.kind().appends())
            .findFirst()
            .map(PlanNode::inputs)
            .filter(inputs -> !inputs.isEmpty())
            .orElse(List.of(node));
    return arms.stream()
            .mapToDouble(
                arm -> planned(arm) * PlanTree.drivingScan(arm).map(blind::ofGuess).orElse(1.0))
            .sum()
        / arms.stream().mapToDouble(EstimatedFlow::planned).sum();
  }

  private static double planned(PlanNode node) {
    return node.estimate().someRows();
  }

  private Runs runs(PlanNode node) {
    return runs.getOrDefault(node, new Runs(1, 1));
  }

  private double passes(PlanNode node) {
    return runs(node).loops() * runs(node).share();
  }

  /** The cost of a node and those below it in all its loops. Stored rows are paid for once. */
  double cost(PlanNode node) {
    double once = node.estimate().startupCost() + runs(node).share() * node.estimate().runCost();
    return node.is(NodeKind.MATERIALIZE) ? once : once * loops(node);
  }

  /** The cost of the scans that go on for longer than the planner has counted on. */
  double costOfUnderrated() {
    return runs.keySet().stream()
        .filter(scan -> scan.scansTable() && blind.ofGuess(scan) < 1)
        .mapToDouble(scan -> scan.estimate().totalCost() * passes(scan))
        .sum();
  }

  @Override
  public double loops(PlanNode node) {
    return runs(node).loops();
  }

  @Override
  public double rows(PlanNode node) {
    return BlindEstimates.confirmsItsSearch(node)
        ? read(node)
        : planned(node)
            * passes(node)
            * blind.narrowing(node)
            * (node.scansTable() ? blind.ofGuess(node) : fewer.getOrDefault(node, 1.0));
  }

  @Override
  public double read(PlanNode scan) {
    double each =
        scan.is(NodeKind.SEQ_SCAN)
            ? scans().tableRows(scan).orElse(ROWS_A_PAGE * scans().tablePages(scan))
            : PlanTree.withBitmaps(scan).stream()
                .mapToDouble(node -> scans().searchOf(node).entries().orElse(planned(node)))
                .max()
                .orElse(0);
    double before =
        runs(scan).share() < 1 && blind.walksToItsStart(scan)
            ? Math.max(0, each - planned(scan)) * loops(scan)
            : 0;
    return Math.max(each, planned(scan)) * passes(scan) + before;
  }

  @Override
  public double buffers(PlanNode scan) {
    double pages = scans().tablePages(scan);
    return scan.is(NodeKind.SEQ_SCAN)
        ? pages * passes(scan)
        : Math.min(read(scan), pages * loops(scan)) + INDEX_HEIGHT * loops(scan);
  }

  @Override
  public double rejected(PlanNode join) {
    return join.is(NodeKind.NESTED_LOOP) && join.has(Qual.JOIN_FILTER)
        ? Math.max(0, rows(join.inputs().get(1)) - rows(join))
        : 0;
  }
}
