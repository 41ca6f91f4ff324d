package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.PlanTree;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Weighs the scans of one plan. */
public final class PlanWork {
  /** A plan may have thousands of scans, and only the heaviest can matter. */
  public static final int MOST_SCANS = 8;

  private final RowFlow flow;
  private final String statement;
  private final double times;
  private final boolean isAssumed;
  private final Rereads rereads;

  /** The plan counts as many times as its statement ran. */
  public PlanWork(Plan plan, String statement, double times) {
    this.flow = RowFlow.of(plan);
    this.statement = statement;
    this.times = times;
    this.isAssumed = PlanOrigin.isAssumed(plan);
    this.rereads = new Rereads(flow);
  }

  public RowFlow flow() {
    return flow;
  }

  public double times() {
    return times;
  }

  /** All the work of a node and those below it. */
  public Cost costOf(PlanNode top) {
    List<PlanNode> scans = PlanTree.subtree(top).stream().filter(PlanNode::scansTable).toList();
    double rows = scans.stream().mapToDouble(scan -> flow.read(scan) + rereads.rows(scan)).sum();
    double buffers = scans.stream().mapToDouble(flow::buffers).sum();
    return new Cost(rows, Math.max(buffers, (double) top.buffers().orElse(0))).times(times);
  }

  /** Those of the reads that the plan alone does not clear, the heaviest first. */
  public List<ScanWork> heaviest(Stream<TableRead> reads) {
    return reads
        .map(read -> ScanWork.of(read, flow, rereads))
        .filter(
            work ->
                Thresholds.isMuch(work.discarded().times(times))
                    || work.indexBuffers() >= Thresholds.IDLE_BUFFERS
                    || work.readsIdlePartitions()
                    || (work.given() >= Thresholds.ROWS
                        && Repetition.subplanOf(work.read().top(), flow).isPresent())
                    || work.isProbedUnexpectedly()
                    || DeadRows.areSuspected(work))
        .sorted(Comparator.comparingDouble(work -> -work.done().weight()))
        .limit(MOST_SCANS)
        .toList();
  }

  /** This is empty if the table's size excuses the work, or too little of it is lost. */
  public Optional<Waste> wasteOf(
      ScanWork work,
      TableScan bare,
      Optional<Waste.Misestimate> misestimate,
      DatabaseQuestions database)
      throws SQLException {
    TableSize size = database.size(bare.table());
    Cost done = work.done();
    double toastRead =
        Math.max(0, Math.min(size.toastPages(), done.buffers() / work.loops() - size.pages()));
    double rowsEachTime = (done.rows() - work.compared()) / work.loops();
    double dead = DeadRows.buffers(work, bare, size, database);
    if (dead == 0
        && Thresholds.excuses(size.pages() + toastRead, rowsEachTime, done.rows() * times)) {
      return Optional.empty();
    }
    Stream<Criterion> own =
        bare.criteria().stream()
            .map(
                test ->
                    test.place() == Criterion.Place.FILTER ? test.withShare(work.passing()) : test);
    TableScan scan =
        bare.withCriteria(Stream.concat(own, JoinCriteria.of(bare, work).stream()).toList());
    Optional<Repetition> repetition = Repetition.of(scan, work, size, database);
    double repeats = repetition.map(Repetition::repeats).orElse(1.0);
    boolean passesEntries =
        scan.criteria().stream().anyMatch(test -> test.place() == Criterion.Place.INDEX_ENTRIES);
    double idleBuffers = passesEntries ? work.indexBuffers() : 0;
    boolean beatsTheTable =
        work.isProbedUnexpectedly() && done.buffers() >= Cost.GAIN * size.pages();
    Cost lost =
        work.discarded()
            .plus(new Cost(0, idleBuffers))
            .atLeast(work.ofIdlePartitions())
            .atLeast(new Cost(0, dead))
            .atLeast(done.times(1 - 1 / repeats))
            .atLeast(new Cost(0, beatsTheTable ? done.buffers() - size.pages() : 0))
            .times(times);
    boolean isMuch =
        isAssumed
            ? Thresholds.isBeyondGuessing(lost) && !hasItsOwnIndex(scan)
            : Thresholds.isMuch(lost) || idleBuffers >= Thresholds.IDLE_BUFFERS;
    if (!isMuch && !work.readsIdlePartitions()) {
      return Optional.empty();
    }
    return Optional.of(
        new Waste(
            scan.weighed(WantedOrder.of(scan, work, statement), isAssumed),
            new Waste.Surplus(work, size, repetition, misestimate, dead, statement),
            done.times(times),
            lost,
            work.needed() / repeats * times,
            times,
            Optional.empty()));
  }

  /**
   * A partial index that is searched for a range was made for that search, which finds few rows.
   */
  private static boolean hasItsOwnIndex(TableScan scan) {
    return scan.usedIndex().filter(TableFacts.Index::isPartial).isPresent()
        && scan.criteria().stream()
            .anyMatch(
                test ->
                    test.place() == Criterion.Place.INDEX && test.kind() == Criterion.Kind.RANGE);
  }
}
