package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * The figures of one table's scans, from the plan alone.
 *
 * @param given the rows that passed the scans' own filters
 * @param compared how often a join or a NOT IN looked at those rows again
 */
record ScanWork(
    TableRead read,
    Cost done,
    double loops,
    double given,
    double compared,
    double needed,
    double indexBuffers,
    Cost ofIdlePartitions,
    long fruitfulPartitions) {
  private static final double DESCENT = 4;
  private static final double ENTRIES_A_PAGE = 50;

  /** The planner never expects fewer than one row of a partition, or of each value in a list. */
  private static final double ESTIMATE_OF_NONE = 10;

  static ScanWork of(
      TableRead read, Flow flow, NeededRows need, Map<PlanNode, Rereads.Count> rereads) {
    double compared = read.sum(scan -> rereads.getOrDefault(scan, Rereads.Count.NONE).rows());
    double needed =
        Math.max(
            read.sum(need::of),
            read.sum(scan -> rereads.getOrDefault(scan, Rereads.Count.NONE).needed()));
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
        read,
        new Cost(read.sum(flow::read) + compared, read.sum(flow::buffers)),
        loops / read.scans().size(),
        read.sum(flow::rows),
        compared,
        needed,
        read.sum(scan -> indexBuffers(scan, flow)),
        new Cost(
            read.sum(scan -> idle.applyAsDouble(scan) * flow.read(scan)),
            read.sum(scan -> idle.applyAsDouble(scan) * flow.buffers(scan))),
        read.scans().stream().filter(scan -> flow.rows(scan) > 0).count());
  }

  /**
   * The buffers that neither the rows nor the way down to them explain. EXPLAIN does not count the
   * entries that a search passes over.
   */
  private static double indexBuffers(PlanNode scan, Flow flow) {
    double forRows =
        scan.type().equals("Index Only Scan")
            ? flow.read(scan) / ENTRIES_A_PAGE + scan.number("Heap Fetches").orElse(0)
            : flow.read(scan);
    return scan.type().equals("Seq Scan")
        ? 0
        : Math.max(0, flow.buffers(scan) - forRows - DESCENT * flow.loops(scan));
  }

  /** What is lost on rows that are not needed, if they are nearly all. */
  Cost discarded() {
    if (done.rows() < Thresholds.RATIO * Math.max(1, needed)) {
      return Cost.NONE;
    }
    double rows = done.rows() - needed;
    boolean searches = read.scans().stream().noneMatch(scan -> scan.type().equals("Seq Scan"));
    return new Cost(
        rows,
        Math.max(0, searches ? Math.min(rows, done.buffers() - needed) : done.buffers() - needed));
  }

  boolean readsIdlePartitions() {
    return ofIdlePartitions.rows() >= Thresholds.ROWS
        || ofIdlePartitions.buffers() >= Thresholds.IDLE_BUFFERS;
  }
}
