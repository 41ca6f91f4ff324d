package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;
import java.util.List;
import java.util.Optional;

/**
 * Work that one table's scan does for nothing.
 *
 * @param done all the work of the scan
 * @param lost the part of that which the statement does not need
 * @param needed the rows that it does need
 * @param times how often its statement ran
 * @param nested the statement that has the scan, if the audited one only sets that off
 */
public record Waste(
    TableScan scan,
    Loss loss,
    Cost done,
    Cost lost,
    double needed,
    double times,
    Optional<Nested> nested) {
  /** How the work is lost. */
  public sealed interface Loss {}

  /**
   * The scan reads more than is needed.
   *
   * @param misestimate the scan of the same plan whose estimate was furthest off
   * @param deadBuffers those that hold only dead rows, or 0 if they are not most
   * @param statement the text of the statement that has the scan
   */
  public record Surplus(
      ScanWork work,
      TableSize size,
      Optional<Repetition> repetition,
      Optional<Misestimate> misestimate,
      double deadBuffers,
      String statement)
      implements Loss {}

  /** Joins multiply the rows, and the copies are folded again. */
  public record Copies(FanOut fanOut) implements Loss {}

  /**
   * Rows are written with the values that they hold.
   *
   * @param guard the condition that would pass them over
   */
  public record SameValues(double rows, String guard) implements Loss {}

  /** A page of rows is given by throwing away all before it. */
  public record SkippedRows(PlanNode page, double rows) implements Loss {}

  /** The statement ran too long to be measured, though the planner expects little work. */
  public record Overrun(List<String> tables) implements Loss {}

  /** A scan that gave far more or fewer rows than the planner expected. */
  public record Misestimate(TableScan scan, TableSize size) {}

  /** A statement that a trigger, a foreign key or a function runs. */
  public record Nested(String statement, boolean isOfForeignKey) {}

  public Optional<Surplus> surplus() {
    return loss instanceof Surplus surplus ? Optional.of(surplus) : Optional.empty();
  }

  public Optional<ScanWork> work() {
    return surplus().map(Surplus::work);
  }

  /** The scan, or that of each partition. */
  public List<PlanNode> nodes() {
    return work().map(work -> work.read().scans()).orElse(List.of(scan.node()));
  }

  /** The table with its schema. A partition goes by its root. */
  public String table() {
    return scan.table().root();
  }

  public boolean isNested() {
    return nested.isPresent();
  }

  /** The share of the rows read that pass the scan's own filter. */
  double passing() {
    return work().map(ScanWork::passing).orElse(1.0);
  }

  /**
   * Whether an index would beat the scan even if each needed row took a page of its own, and in a
   * join a search too.
   */
  public boolean couldBeFetchedByIndex() {
    boolean byJoin = passing() * done.rows() > 2 * needed && scan.order().isEmpty();
    double probes = times * work().map(ScanWork::joinProbes).orElse(0.0);
    return new Cost(
            needed, byJoin ? Math.max(4 * needed, probes) : Math.min(needed + 3, done.buffers()))
        .isFarBelow(done);
  }

  public Waste with(TableScan other) {
    return new Waste(other, loss, done, lost, needed, times, nested);
  }

  public Waste in(Nested statement) {
    return new Waste(scan, loss, done, lost, needed, times, Optional.of(statement));
  }
}
