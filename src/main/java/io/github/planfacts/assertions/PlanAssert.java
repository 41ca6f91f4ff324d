package io.github.planfacts.assertions;

import io.github.planfacts.assertions.checks.BaselineCheck;
import io.github.planfacts.assertions.checks.Bound;
import io.github.planfacts.assertions.checks.CounterChecks;
import io.github.planfacts.assertions.checks.NodeChecks;
import io.github.planfacts.assertions.checks.ScanMethod;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.report.run.CurrentTest;
import java.util.List;
import java.util.function.Predicate;

/**
 * Assertions about a plan. None passes by accident: a table or index that the plan does not scan, a
 * scan that never ran and a counter that was not collected all fail.
 *
 * <p>Names resolve as in SQL, by the session's search path. A partitioned table or index stands for
 * its partitions, and a view for its tables. The examples are about {@code SELECT * FROM t WHERE id
 * = 1}, which reads 3 buffers through {@code t_pkey}.
 */
public final class PlanAssert extends ClaimAssert<PlanAssert, Plan> {
  private final NodeChecks nodes;
  private final CounterChecks counters;

  PlanAssert(Plan actual) {
    super(actual, PlanAssert.class);
    this.nodes = new NodeChecks(actual);
    this.counters = new CounterChecks(actual);
    CurrentTest.listener().onPlan(actual);
  }

  /**
   * Passes if a Seq Scan, parallel or not, reads the table.
   *
   * <pre>{@code
   * assertThat(db.explain("SELECT * FROM t")).usesSeqScanOn("t"); // passes
   * assertThat(plan).usesSeqScanOn("t");                          // fails
   * }</pre>
   */
  public PlanAssert usesSeqScanOn(String table) {
    return conclude(nodes.seqScanOn(table, true));
  }

  /**
   * Passes if the plan scans the table, and never by a Seq Scan. Empty partitions are not judged.
   *
   * <pre>{@code
   * assertThat(plan).hasNoSeqScanOn("t");  // passes
   * assertThat(plan).hasNoSeqScanOn("tt"); // fails: no such table in the plan
   * }</pre>
   */
  public PlanAssert hasNoSeqScanOn(String table) {
    return conclude(nodes.forAnyBinds(any -> any.seqScanOn(table, false)));
  }

  /**
   * Passes if any kind of scan uses the index, even one that walks all of it.
   *
   * <pre>{@code
   * assertThat(plan).usesIndex("t_pkey");  // passes
   * assertThat(plan).usesIndex("t_email"); // fails
   * }</pre>
   */
  public PlanAssert usesIndex(String index) {
    return conclude(nodes.usesIndex(index, ScanMethod.ANY_INDEX));
  }

  /**
   * Passes if every scan of the table goes straight to its rows. The index must do the narrowing: a
   * scan fails if its index leaves over a tenth of the table and a filter does the rest, be it in
   * the scan or above it. A range passes however wide it is if all its rows are wanted, and so does
   * an ordered scan that a LIMIT ends soon. Empty partitions are not judged.
   *
   * <p>A saved plan does not tell an index's keys, so an index scan in one is a set-up error. So is
   * a filtered search of a table without statistics, unless a unique key or the execution's own
   * counts settle it.
   *
   * <pre>{@code
   * assertThat(plan).looksUpByIndex("t");                                      // passes
   * assertThat(db.explain("SELECT * FROM t ORDER BY id")).looksUpByIndex("t"); // fails
   * }</pre>
   */
  public PlanAssert looksUpByIndex(String table) {
    return conclude(nodes.forAnyBinds(any -> any.lookup(table)));
  }

  /** Like {@link #usesIndex}, but only a plain Index Scan passes. */
  public PlanAssert usesIndexScan(String index) {
    return conclude(nodes.usesIndex(index, ScanMethod.INDEX));
  }

  /** Like {@link #usesIndex}, but only an Index Only Scan passes. */
  public PlanAssert usesIndexOnlyScan(String index) {
    return conclude(nodes.usesIndex(index, ScanMethod.INDEX_ONLY));
  }

  /** Like {@link #usesIndex}, but only a Bitmap Index Scan passes. */
  public PlanAssert usesBitmapScan(String index) {
    return conclude(nodes.usesIndex(index, ScanMethod.BITMAP));
  }

  /**
   * Passes if the statement returned this many rows.
   *
   * <pre>{@code
   * assertThat(db.explainAnalyze(sql)).hasRows(1); // passes
   * assertThat(db.explain(sql)).hasRows(1);        // fails: nothing was executed
   * }</pre>
   */
  public PlanAssert hasRows(long expected) {
    return conclude(counters.rows(Bound.exactly(expected)));
  }

  /**
   * Passes if the plan has filters, join filters aside, and together they removed this many rows.
   * Fails if one ran in several loops or processes, since the server then gives a rounded average.
   */
  public PlanAssert hasRowsRemovedByFilter(long expected) {
    return conclude(counters.rowsRemovedByFilter(Bound.exactly(expected)));
  }

  /**
   * Passes if the execution hit or read this many buffers. The sum does not depend on the cache. It
   * leaves out planning, AFTER triggers, and fetching TOASTed values for the client.
   *
   * <pre>{@code
   * assertThat(plan).hasBuffers(3); // passes
   * assertThat(plan).hasBuffers(2); // fails
   * }</pre>
   */
  public PlanAssert hasBuffers(long expected) {
    return conclude(counters.buffers(Bound.exactly(expected)));
  }

  /** Like {@link #hasBuffers}, but fewer pass too. */
  public PlanAssert hasBuffersAtMost(long most) {
    return conclude(counters.buffers(Bound.atMost(most)));
  }

  /** Like {@link #hasBuffers}, but more pass too. */
  public PlanAssert hasBuffersAtLeast(long least) {
    return conclude(counters.buffers(Bound.atLeast(least)));
  }

  /** Passes if Index Only Scans ran, and together went to the heap this many times. */
  public PlanAssert hasHeapFetches(long expected) {
    return conclude(counters.heapFetches(Bound.exactly(expected)));
  }

  /**
   * Passes if Index Only Scans ran, and none went to the heap. Other scans in the plan are not
   * judged.
   *
   * <pre>{@code
   * assertThat(db.explainAnalyze("SELECT id FROM t WHERE id = 1")).hasNoHeapFetches(); // passes after VACUUM
   * assertThat(plan).hasNoHeapFetches(); // fails: no Index Only Scan ran
   * }</pre>
   */
  public PlanAssert hasNoHeapFetches() {
    return hasHeapFetches(0);
  }

  /**
   * Passes if sorts ran, and each used this method in every process: {@code quicksort}, {@code
   * top-N heapsort}, {@code external merge} or {@code external sort}.
   *
   * <pre>{@code
   * Plan top = db.explainAnalyze("SELECT * FROM t ORDER BY k LIMIT 10");
   * assertThat(top).hasSortMethod("top-N heapsort"); // passes
   * assertThat(plan).hasSortMethod("quicksort");     // fails: nothing was sorted
   * }</pre>
   */
  public PlanAssert hasSortMethod(String method) {
    return conclude(counters.sortMethod(method));
  }

  /** Passes if the execution wrote temporary blocks, as a sort or hash beyond work_mem does. */
  public PlanAssert spillsToDisk() {
    return conclude(counters.tempBlocks(Bound.atLeast(1)));
  }

  /** Passes if the statement was executed and wrote no temporary block. */
  public PlanAssert doesNotSpill() {
    return conclude(counters.tempBlocks(Bound.exactly(0)));
  }

  /** Passes if the plan asks for this many parallel workers in all. Fewer may be launched. */
  public PlanAssert hasWorkersPlanned(long expected) {
    return conclude(counters.workersPlanned(Bound.exactly(expected)));
  }

  /** Passes if the plan has no Sort or Incremental Sort. */
  public PlanAssert hasNoSort() {
    return hasNoNode("sort", node -> node.kind().sorts());
  }

  /**
   * Passes if the plan has joins, all by {@code Nested Loop}, {@code Hash Join} or {@code Merge
   * Join}.
   */
  public PlanAssert hasJoinMethod(String method) {
    return conclude(nodes.forAnyBinds(any -> any.joinMethod(method)));
  }

  /**
   * Passes if this many partitions of the table are scanned, one at least. Those pruned at
   * planning, at the start or during the execution do not count; the last kind shows only in an
   * executed plan.
   */
  public PlanAssert scansPartitions(String table, long expected) {
    return conclude(nodes.partitions(table, expected));
  }

  /**
   * Passes if the execution's filters, join filters and rechecks together threw away at most so
   * many rows. The server rounds the count of a node that looped, and if that leaves the answer
   * open, it is a set-up error.
   */
  public PlanAssert hasRowsRemovedAtMost(long most) {
    return conclude(counters.rowsRemoved(most));
  }

  /**
   * Passes if each scan and join that ran gave within this factor of its estimated rows. For one
   * that may have been stopped early, as under a LIMIT, only too many rows count.
   */
  public PlanAssert hasEstimatesWithin(double factor) {
    return conclude(counters.estimates(factor));
  }

  /**
   * Passes if a node matches, other than one that never ran.
   *
   * <pre>{@code
   * assertThat(plan).hasNode("scan of t", node -> node.relation().equals(Optional.of("t"))); // passes
   * assertThat(plan).hasNode("Memoize", node -> node.type().equals("Memoize"));              // fails
   * }</pre>
   */
  public PlanAssert hasNode(String description, Predicate<PlanNode> test) {
    return conclude(nodes.matching(description, test, true));
  }

  /** Passes if no node matches. A mistyped predicate passes too, so see it fail once. */
  public PlanAssert hasNoNode(String description, Predicate<PlanNode> test) {
    return conclude(nodes.forAnyBinds(any -> any.matching(description, test, false)));
  }

  /**
   * Passes if the plan has the shape, and keeps to the buffers, in {@code
   * src/test/resources/planfacts/NAME.txt}. {@code planfacts.baselines=write} writes that file; a
   * missing one fails.
   */
  public PlanAssert matchesBaseline(String name) {
    return conclude(BaselineCheck.of(name, List.of(actual), CurrentTest.context()));
  }
}
