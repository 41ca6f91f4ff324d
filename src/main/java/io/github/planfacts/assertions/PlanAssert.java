package io.github.planfacts.assertions;

import io.github.planfacts.assertions.PlanChecks.Bound;
import io.github.planfacts.assertions.PlanChecks.Method;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.plan.Plan;

/**
 * Assertions about a plan. None passes by accident: a table or index that the plan does not scan, a
 * scan that never ran and a counter that was not collected all fail.
 *
 * <p>Tables and indexes are named as the catalog spells them, with or without their schema. A
 * partitioned table or index stands for its partitions. The examples are about {@code SELECT * FROM
 * t WHERE id = 1}, which reads 3 buffers through {@code t_pkey}.
 */
public final class PlanAssert extends ClaimAssert<PlanAssert, Plan> {
  private final PlanChecks checks;

  PlanAssert(Plan actual) {
    super(actual, PlanAssert.class);
    this.checks = new PlanChecks(actual);
    Journal.record(journal -> journal.plan(actual));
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
    return conclude(checks.seqScanOn(table, true));
  }

  /**
   * Passes if the plan scans the table, and never by a Seq Scan.
   *
   * <pre>{@code
   * assertThat(plan).hasNoSeqScanOn("t");  // passes
   * assertThat(plan).hasNoSeqScanOn("tt"); // fails: no such table in the plan
   * }</pre>
   */
  public PlanAssert hasNoSeqScanOn(String table) {
    return conclude(checks.seqScanOn(table, false));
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
    return conclude(checks.usesIndex(index, Method.ANY_INDEX));
  }

  /** Like {@link #usesIndex}, but only a plain Index Scan passes. */
  public PlanAssert usesIndexScan(String index) {
    return conclude(checks.usesIndex(index, Method.INDEX));
  }

  /** Like {@link #usesIndex}, but only an Index Only Scan passes. */
  public PlanAssert usesIndexOnlyScan(String index) {
    return conclude(checks.usesIndex(index, Method.INDEX_ONLY));
  }

  /** Like {@link #usesIndex}, but only a Bitmap Index Scan passes. */
  public PlanAssert usesBitmapScan(String index) {
    return conclude(checks.usesIndex(index, Method.BITMAP));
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
    return conclude(checks.rows(Bound.exactly(expected)));
  }

  /**
   * Passes if the plan has filters, join filters aside, and together they removed this many rows.
   * Fails if one ran in several loops or processes, since the server then gives a rounded average.
   */
  public PlanAssert hasRowsRemovedByFilter(long expected) {
    return conclude(checks.rowsRemovedByFilter(Bound.exactly(expected)));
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
    return conclude(checks.buffers(Bound.exactly(expected)));
  }

  /** Like {@link #hasBuffers}, but fewer pass too. */
  public PlanAssert hasBuffersAtMost(long most) {
    return conclude(checks.buffers(Bound.atMost(most)));
  }

  /** Like {@link #hasBuffers}, but more pass too. */
  public PlanAssert hasBuffersAtLeast(long least) {
    return conclude(checks.buffers(Bound.atLeast(least)));
  }

  /** Passes if Index Only Scans ran, and together went to the heap this many times. */
  public PlanAssert hasHeapFetches(long expected) {
    return conclude(checks.heapFetches(Bound.exactly(expected)));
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
    return conclude(checks.sortMethod(method));
  }

  /** Passes if the execution wrote temporary blocks, as a sort or hash beyond work_mem does. */
  public PlanAssert spillsToDisk() {
    return conclude(checks.tempBlocks(Bound.atLeast(1)));
  }

  /** Passes if the statement was executed and wrote no temporary block. */
  public PlanAssert doesNotSpill() {
    return conclude(checks.tempBlocks(Bound.exactly(0)));
  }

  /** Passes if the plan asks for this many parallel workers in all. Fewer may be launched. */
  public PlanAssert hasWorkersPlanned(long expected) {
    return conclude(checks.workersPlanned(Bound.exactly(expected)));
  }

  private PlanAssert conclude(PlanChecks.Result result) {
    return conclude(result.finding(), result.holds(), result.failure());
  }
}
