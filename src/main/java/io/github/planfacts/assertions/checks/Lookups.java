package io.github.planfacts.assertions.checks;

import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.IndexSearch;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.flow.Kept;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Tells a scan that goes straight to its rows from one that reads many and keeps few.
 *
 * <p>A search is a lookup if all its rows are wanted, if it leaves a tenth of the table at most, or
 * if it does more than its filter. A filter above the scan counts if it drops half of the rows, and
 * a join if it drops nine in ten. An ordered scan under a LIMIT may read a tenth of the table, and
 * ten rows for each that it returns. Estimates cannot tell where the wanted rows lie, so in a plan
 * that was not executed such a scan must keep nine rows in ten.
 */
final class Lookups {
  /** In a table with fewer rows, one value is often a large share, and that says little. */
  private static final int TINY_TABLE = 100;

  private static final double SHARE_OF_TINY_TABLE = 0.9;
  private static final int FEW_ROWS = 5;
  private static final int FEW_BUFFERS = 10;

  /** A page holds this many rows at least, since the server moves long values out of it. */
  private static final int LEAST_ROWS_A_PAGE = 3;

  private static final Pattern PATTERN = Pattern.compile("~~?\\*?|\\^@");

  private final RowFlow flow;
  private final Scans scans;

  /** Why a scan is no lookup, as the end of a sentence. If that is not certain, nobody can tell. */
  record Flaw(boolean certain, String words) {}

  Lookups(Plan plan) {
    this.flow = RowFlow.of(plan);
    this.scans = flow.scans();
  }

  /** Whether a condition bounds the scan's search, however little it narrows that. */
  boolean isKeyed(PlanNode scan) {
    return search(scan).kind() == IndexSearch.Kind.KEYED;
  }

  /** This is empty for a lookup. */
  Optional<Flaw> flaw(PlanNode scan) {
    if (scan.index().isEmpty() && PlanTree.bitmapsOf(scan).isEmpty()) {
      return Optional.of(new Flaw(true, ""));
    }
    IndexSearch search = search(scan);
    if (search.kind() == IndexSearch.Kind.UNKNOWN) {
      return Optional.of(
          new Flaw(
              false,
              flow.plan().origin().isEmpty()
                  ? "and a saved plan does not say what an index's keys are. Explain the statement on a session, or claim usesIndex"
                  : "and the catalog did not say which of the index's keys it searches. Connect as a role that may read the table"));
    }
    boolean keyed = search.kind() == IndexSearch.Kind.KEYED;
    double removed =
        perLoop(scan, Counter.REMOVED_BY_FILTER) + perLoop(scan, Counter.REMOVED_BY_RECHECK);
    // An index such as BRIN finds whole ranges of pages, and a recheck then drops what is not
    // wanted.
    boolean lossy =
        scan.index().isEmpty()
            && !scan.isParallel()
            && search.entries().orElse(0) > 2 * scan.estimate().rows();
    boolean discards = search.checksLaterKeys() || scan.has(Qual.FILTER) || removed > 0 || lossy;
    Optional<LimitedScan> limited = LimitedScan.of(scan, scans);
    if (keyed && limited.filter(LimitedScan::skipsMuch).isPresent()) {
      return Optional.of(
          new Flaw(true, "which reads and drops over a tenth of the table before its first row"));
    }
    Kept above = flow.kept(scan);
    if (keyed && !discards && above.by().isEmpty()) {
      return Optional.empty();
    }
    Optional<Flaw> flaw =
        search.kind() == IndexSearch.Kind.WALK
            ? Optional.of(unbounded())
            : breadth(scan, search, removed, above);
    if (flaw.isPresent() && limited.isPresent() && !scan.ran() && hasTies()) {
      return Optional.of(
          new Flaw(
              false,
              "and an estimate does not count the rows that WITH TIES adds. Use explainAnalyze or Guard.ofExecution"));
    }
    return limited.isEmpty()
        ? flaw
        : flaw.filter(found -> !limited.get().stopsEarly(search))
            .map(
                found ->
                    found.certain()
                        ? new Flaw(
                            true,
                            found.words()
                                + "; its LIMIT may not end it soon, because of a filter, an OFFSET or its size")
                        : found);
  }

  private boolean hasTies() {
    return Tokens.of(PlanOrigin.sqlOf(flow.plan())).has("with", "ties");
  }

  /** A search narrows if it leaves little of the table, or does more than the filter after it. */
  private Optional<Flaw> breadth(PlanNode scan, IndexSearch search, double removed, Kept above) {
    boolean keyed = search.kind() == IndexSearch.Kind.KEYED;
    OptionalDouble found = search.entries();
    double kept = scan.estimate().rows();
    OptionalDouble all = scans.tableRows(scan);
    boolean guessed = search.guessed() && dropsUnknownShare(scan, search, above);
    if (scan.ran()) {
      double actual = perLoop(scan, Counter.ROWS) + removed;
      boolean exact =
          !search.checksLaterKeys()
              && (found.isEmpty() || search.guessed() || !flow.mayBeStopped(scan));
      found = OptionalDouble.of(exact ? actual : Math.max(actual, found.orElse(0)));
      kept = exact ? perLoop(scan, Counter.ROWS) : kept;
      guessed = guessed && mayHideBreadth(scan, search, actual, all.isPresent());
      all = OptionalDouble.of(Math.max(actual, all.orElseGet(() -> rowsByPages(scan))));
    }
    Optional<Flaw> unknown = guessed ? Optional.of(withoutStatistics(scan)) : Optional.empty();
    if (guessed && !scan.ran()) {
      return unknown;
    }
    kept *= above.share();
    if (all.isEmpty()) {
      return keyed ? Optional.empty() : Optional.of(unbounded());
    }
    if (found.isEmpty()) {
      return Optional.of(
          keyed
              ? new Flaw(
                  false,
                  "and the server did not say how many rows the index leaves. Use explainAnalyze, or a role that may read the table")
              : unbounded());
    }
    double entries = found.getAsDouble();
    double share = entries / Math.max(all.getAsDouble(), 1);
    if (share <= IndexSearch.SELECTIVE_SHARE) {
      return unknown;
    }
    if (!keyed) {
      return Optional.of(unbounded());
    }
    boolean tiny =
        entries <= FEW_ROWS || (all.getAsDouble() < TINY_TABLE && share < SHARE_OF_TINY_TABLE);
    if (tiny || kept / entries >= Math.min(share, 1)) {
      return tiny ? unknown : Optional.empty();
    }
    String leaves =
        "it leaves about %s of %s rows"
            .formatted(
                Text.grouped(Math.round(entries)), Text.grouped(Math.round(all.getAsDouble())));
    String dropper = above.by().map(node -> "the " + node.type() + " above it").orElse("");
    return Optional.of(
        above.known()
            ? new Flaw(
                true,
                "where the index does not narrow the search: %s, and %s of them %s wanted%s"
                    .formatted(
                        leaves,
                        Text.grouped(Math.round(kept)),
                        Math.round(kept) == 1 ? "is" : "are",
                        dropper.isEmpty() ? "" : " by " + dropper))
            : new Flaw(
                false,
                "where %s, and an estimate does not say how many %s keeps. Use explainAnalyze or Guard.ofExecution"
                    .formatted(leaves, dropper)));
  }

  /**
   * A filter may only repeat the index's own condition more exactly, as that of a prefix does. And
   * without statistics, the estimate of a join says nothing.
   */
  private static boolean dropsUnknownShare(PlanNode scan, IndexSearch search, Kept above) {
    List<String> searched = PlanTree.searchedColumns(scan);
    Predicate<Clause> repeats =
        clause ->
            (clause.tree() instanceof Expression.Call
                    || PATTERN.matcher(clause.operator()).matches())
                && clause.tree().columns().allMatch(searched::contains);
    return search.checksLaterKeys()
        || above.by().filter(node -> node.ran() || !node.isJoin()).isPresent()
        || !scan.clauses(Qual.FILTER).stream().allMatch(repeats);
  }

  /**
   * Whether an execution's own counts can make a wide search look narrow. It does not count the
   * entries that a later key rejects, and under a LIMIT it can be lucky. And a table that was never
   * counted may have far fewer rows than its pages could hold.
   */
  private boolean mayHideBreadth(PlanNode scan, IndexSearch search, double read, boolean counted) {
    double buffers = scan.buffers().orElse(0) / Counter.LOOPS.of(scan).orElseThrow();
    double pages = scans.tablePages(scan);
    return (search.checksLaterKeys() && buffers > FEW_BUFFERS)
        || (LimitedScan.of(scan, scans).isPresent() && flow.mayBeStopped(scan))
        || (!counted
            && read > FEW_ROWS
            && buffers >= pages / 2
            && read >= LEAST_ROWS_A_PAGE * Math.min(buffers, pages));
  }

  private Flaw withoutStatistics(PlanNode scan) {
    String table = scan.relation().orElse("");
    return new Flaw(
        false,
        "and without statistics nobody knows how much of %1$s the index leaves to a filter. Load rows like production's and run ANALYZE %1$s, or plan the statement at a size"
            .formatted(table));
  }

  private static Flaw unbounded() {
    return new Flaw(true, "with no condition on the index's first column");
  }

  /** A bitmap's search is its narrowest arm under AND, and the sum of its arms under OR. */
  private IndexSearch search(PlanNode node) {
    List<IndexSearch> arms = PlanTree.bitmapsOf(node).stream().map(this::search).toList();
    if (arms.isEmpty()) {
      return scans.searchOf(node);
    }
    Comparator<IndexSearch> byKind = Comparator.comparing(IndexSearch::kind);
    boolean later = arms.stream().anyMatch(IndexSearch::checksLaterKeys);
    if (node.is(NodeKind.BITMAP_OR)) {
      boolean known = arms.stream().allMatch(arm -> arm.entries().isPresent());
      return new IndexSearch(
          Collections.max(arms, byKind).kind(),
          later,
          known
              ? OptionalDouble.of(
                  arms.stream().mapToDouble(arm -> arm.entries().orElseThrow()).sum())
              : OptionalDouble.empty(),
          arms.stream().anyMatch(IndexSearch::guessed));
    }
    IndexSearch best =
        Collections.min(
            arms,
            byKind
                .thenComparing(IndexSearch::guessed)
                .thenComparing(arm -> arm.entries().orElse(Double.MAX_VALUE)));
    return node.is(NodeKind.BITMAP_AND) && !later
        ? new IndexSearch(
            best.kind(), false, OptionalDouble.of(node.estimate().rows()), best.guessed())
        : best;
  }

  /** The processes of a parallel scan share its rows, and each counts as a loop. */
  private static double perLoop(PlanNode scan, Counter counter) {
    return (scan.isParallel() ? counter.inAll(scan) : counter.of(scan)).orElse(0);
  }

  /** As the planner guesses it: a row takes 28 bytes beside its columns, of a page's 8,168. */
  private double rowsByPages(PlanNode scan) {
    return scans.tablePages(scan) * 8_168.0 / (28 + scan.estimate().width());
  }
}
