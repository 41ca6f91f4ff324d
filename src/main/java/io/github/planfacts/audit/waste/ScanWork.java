package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.flow.NeededRows;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * The figures of one table's scans, from the plan alone.
 *
 * @param given the rows that passed the scans' own filters
 * @param compared how often a join or a NOT IN looked at those rows again
 */
public record ScanWork(
    RowFlow flow,
    TableRead read,
    Cost done,
    double loops,
    double given,
    double compared,
    double needed,
    double indexBuffers,
    Cost ofIdlePartitions) {
  static final double DESCENT = 4;
  private static final double ENTRIES_A_PAGE = 50;

  /** The planner never expects fewer than one row of a partition, or of each value in a list. */
  private static final double ESTIMATE_OF_NONE = 10;

  static ScanWork of(TableRead read, RowFlow flow, Rereads rereads) {
    double compared = read.sum(rereads::rows);
    double needed =
        Math.max(
            read.sum(scan -> isOnlyGuarded(scan, flow) ? flow.read(scan) : flow.needed().of(scan)),
            read.sum(rereads::needed));
    double loops = read.sum(flow::loops);
    double fruitfulProbes =
        read.sum(
            scan ->
                !flow.isMeasured() && flow.rows(scan) <= ESTIMATE_OF_NONE * flow.loops(scan)
                    ? 0
                    : Math.min(flow.loops(scan), flow.rows(scan)));
    boolean mostlyIdle =
        read.scans().size() >= Thresholds.PARTITIONS
            && fruitfulProbes <= (1 - Thresholds.IDLE_PARTITIONS) * loops;
    ToDoubleFunction<PlanNode> idle =
        scan ->
            !mostlyIdle
                ? 0
                : !flow.isMeasured()
                    ? 1
                    : 1 - Math.min(1, flow.rows(scan) / Math.max(1, flow.loops(scan)));
    return new ScanWork(
        flow,
        read,
        new Cost(read.sum(flow::read) + compared, read.sum(flow::buffers)),
        loops / read.scans().size(),
        read.sum(flow::rows),
        compared,
        needed,
        read.sum(scan -> indexBuffers(scan, flow)),
        new Cost(
            read.sum(scan -> idle.applyAsDouble(scan) * flow.read(scan)),
            read.sum(scan -> idle.applyAsDouble(scan) * flow.buffers(scan))));
  }

  /** A change has to look at a row to tell that it holds the new value already. */
  private static boolean isOnlyGuarded(PlanNode scan, RowFlow flow) {
    return scan.has(Qual.FILTER)
        && flow.plan().modifiesTable()
        && scan.clauses(Qual.FILTER).stream()
            .flatMap(
                test ->
                    test.operator().equals("OR")
                        ? test.tree().children().stream()
                        : Stream.of(test.tree()))
            .allMatch(test -> test.operators().findFirst().orElse("").equals("IS DISTINCT FROM"));
  }

  /**
   * The buffers that neither the rows nor the way down to them explain. EXPLAIN does not count the
   * entries that a search passes over.
   */
  private static double indexBuffers(PlanNode scan, RowFlow flow) {
    double forRows =
        scan.is(NodeKind.INDEX_ONLY_SCAN)
            ? flow.read(scan) / ENTRIES_A_PAGE + Counter.HEAP_FETCHES.of(scan).orElse(0)
            : flow.read(scan);
    return scan.is(NodeKind.SEQ_SCAN)
        ? 0
        : Math.max(0, flow.buffers(scan) - forRows - DESCENT * flow.loops(scan));
  }

  /** What is lost on rows that are not needed, if they are nearly all. */
  Cost discarded() {
    if (done.rows() < Thresholds.RATIO * Math.max(1, needed)) {
      return Cost.NONE;
    }
    double rows = done.rows() - needed;
    boolean searches = read.scans().stream().noneMatch(scan -> scan.is(NodeKind.SEQ_SCAN));
    return new Cost(
        rows,
        Math.max(0, searches ? Math.min(rows, done.buffers() - needed) : done.buffers() - needed));
  }

  public boolean readsIdlePartitions() {
    return ofIdlePartitions.rows() >= Thresholds.ROWS
        || ofIdlePartitions.buffers() >= Thresholds.IDLE_BUFFERS;
  }

  /** The share of the rows read that pass the scans' own filters. */
  double passing() {
    return Math.min(1, Math.max(0.5, given) / Math.max(1, done.rows() - compared));
  }

  /** The scans that are worth a question to the catalog. */
  public List<PlanNode> ofHeaviestTables() {
    List<Optional<String>> tables =
        heaviestFirst().limit(PlanWork.MOST_SCANS).map(PlanNode::relation).toList();
    return read.scans().stream().filter(scan -> tables.contains(scan.relation())).toList();
  }

  private Stream<PlanNode> heaviestFirst() {
    return read.scans().stream()
        .sorted(Comparator.comparingDouble(scan -> -flow.read(scan) - flow.buffers(scan)));
  }

  public PlanNode heaviest() {
    return heaviestFirst().findFirst().orElseThrow();
  }

  /** Whether the scans are run for far more outer rows than the planner expected. */
  boolean isProbedUnexpectedly() {
    return flow.isMeasured()
        && flow.loops(read.top()) >= 1_000
        && PlanTree.upFrom(read.top()).stream()
            .filter(node -> node.is(NodeKind.NESTED_LOOP))
            .limit(1)
            .map(join -> join.inputs().get(0))
            .anyMatch(
                outer ->
                    Counter.ROWS.of(outer).orElse(0)
                        >= NeededRows.PLAIN_WASTE * outer.estimate().rows());
  }

  /** How often its first join would have to search an index of the table for the needed rows. */
  double joinProbes() {
    List<PlanNode> path = PlanTree.upFrom(read.top());
    PlanNode join = path.stream().filter(PlanNode::isJoin).findFirst().orElse(null);
    if (join == null) {
      return 0;
    }
    PlanNode other = join.inputs().get(path.contains(join.inputs().get(0)) ? 1 : 0);
    double share = flow.rows(join) > 0 ? flow.needed().of(join) / flow.rows(join) : 1;
    return share * flow.loops(join) * flow.rows(other) / Math.max(1, flow.loops(other));
  }
}
