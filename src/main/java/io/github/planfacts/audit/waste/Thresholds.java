package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.flow.RowFlow;
import java.util.Optional;

/**
 * Where waste begins. Below these a fix saves a fraction of a millisecond, or less than it seems
 * to. The manual states them.
 */
public final class Thresholds {
  /** The fewest rows that a scan has to throw away. */
  public static final double ROWS = 2_000;

  /** Or the fewest buffers. */
  public static final double BUFFERS = 64;

  /** How many rows it has to read for each that is needed. */
  public static final double RATIO = 15;

  /** A table with fewer rows may be read whole. */
  public static final double SMALL_TABLE_ROWS = 5_000;

  public static final int PARTITIONS = 8;
  static final double IDLE_PARTITIONS = 0.85;

  /** The fewest buffers that are spent on finding nothing, inside an index or in partitions. */
  static final double IDLE_BUFFERS = 48;

  private static final double BUFFERS_AT_ASSUMED_SIZES = 500;
  private static final double SMALL_TABLE_PAGES = 64;
  private static final double TINY_TABLE_PAGES = 4;
  private static final double ROWS_OF_A_SMALL_TABLE = 50_000;

  private Thresholds() {}

  /** The cost of an executed plan that does so little in all that none of it needs a look. */
  public static Optional<Cost> costIfSlight(Plan plan) {
    RowFlow flow = RowFlow.of(plan);
    double read = 0;
    double passedOn = 0;
    double buffers = 0;
    for (PlanNode node : plan.nodes()) {
      read += node.scansTable() ? flow.read(node) : 0;
      passedOn += flow.rows(node) + flow.rejected(node);
      buffers = Math.max(buffers, (double) node.buffers().orElse(0));
    }
    return read + passedOn < ROWS / 2 && buffers < IDLE_BUFFERS
        ? Optional.of(new Cost(read, buffers))
        : Optional.empty();
  }

  static boolean isMuch(Cost lost) {
    return lost.rows() >= ROWS || lost.buffers() >= BUFFERS;
  }

  /** Assumed statistics give each parent ten children, so two joins alone make a hundred rows. */
  static boolean isBeyondGuessing(Cost lost) {
    return lost.rows() >= ROWS || lost.buffers() >= BUFFERS_AT_ASSUMED_SIZES;
  }

  /** Reading a small table whole is right, unless that is done over and over. */
  static boolean excuses(double pages, double rowsEachTime, double rowsInAll) {
    return pages < SMALL_TABLE_PAGES
        && rowsEachTime < SMALL_TABLE_ROWS
        && (pages < TINY_TABLE_PAGES || rowsInAll < ROWS_OF_A_SMALL_TABLE);
  }
}
