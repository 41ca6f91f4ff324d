package io.github.planfacts.assertions.checks;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.IndexSearch;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells a scan that goes straight to its rows from one that reads many and keeps few. */
final class Lookups {
  /** In a table with fewer rows, one value is often a large share, and that says little. */
  private static final int TINY_TABLE = 100;

  private static final double SHARE_OF_TINY_TABLE = 0.9;
  private static final int FEW_ROWS = 5;
  private static final int FEW_BUFFERS = 10;

  /** A page holds this many rows at least, since the server moves long values out of it. */
  private static final int LEAST_ROWS_A_PAGE = 3;

  private static final Pattern PATTERN = Pattern.compile("~~?\\*?|\\^@");

  private final Plan plan;
  private final Scans scans;
  private final Map<PlanNode, IndexSearch> searches = new HashMap<>();
  private final boolean hasLimit;
  private final Optional<LaterFilters> later;
  private @Nullable LimitedScans limited;

  /** Why a scan is no lookup, as the end of a sentence. If that is not certain, nobody can tell. */
  record Flaw(boolean certain, String words) {}

  Lookups(Plan plan, Scans scans) {
    this.plan = plan;
    this.scans = scans;
    this.hasLimit = plan.nodes().stream().anyMatch(node -> node.type().equals("Limit"));
    this.later =
        plan.nodes().stream().anyMatch(Nodes::dropsInput)
            ? Optional.of(new LaterFilters(plan, node -> limited().mayBeStopped(node)))
            : Optional.empty();
    Iterator<IndexSearch> known =
        plan.origin().map(PlanOrigin::searches).orElse(List.of()).iterator();
    for (PlanNode node : plan.nodes()) {
      if (node.index().isPresent() && known.hasNext()) {
        searches.put(node, known.next());
      }
    }
  }

  /** Whether a condition bounds the scan's search, however little it narrows that. */
  boolean isKeyed(PlanNode scan) {
    return search(scan).kind() == IndexSearch.Kind.KEYED;
  }

  /** This is empty for a lookup. */
  Optional<Flaw> flaw(PlanNode scan) {
    if (scan.index().isEmpty() && Nodes.bitmapsOf(scan).isEmpty()) {
      return Optional.of(new Flaw(true, ""));
    }
    IndexSearch search = search(scan);
    if (search.kind() == IndexSearch.Kind.UNKNOWN) {
      return Optional.of(
          new Flaw(
              false,
              plan.origin().isEmpty()
                  ? "and a saved plan does not say what an index's keys are. Explain the statement on a session, or claim usesIndex"
                  : "and the catalog did not say which of the index's keys it searches. Connect as a role that may read the table"));
    }
    boolean keyed = search.kind() == IndexSearch.Kind.KEYED;
    double removed =
        perLoop(scan, "Rows Removed by Filter") + perLoop(scan, "Rows Removed by Index Recheck");
    // An index such as BRIN finds whole ranges of pages, and a recheck then drops what is not
    // wanted.
    boolean lossy =
        scan.index().isEmpty()
            && !Nodes.isParallel(scan)
            && search.entries().orElse(0) > 2 * scan.number("Plan Rows").orElse(0);
    boolean discards =
        search.checksLaterKeys() || scan.text("Filter").isPresent() || removed > 0 || lossy;
    if (keyed && hasLimit && limited().skipsMuch(scan)) {
      return Optional.of(
          new Flaw(true, "which reads and drops over a tenth of the table before its first row"));
    }
    LaterFilters.Kept above = later.map(filters -> filters.of(scan)).orElse(LaterFilters.ALL);
    if (keyed && !discards && above.by().isEmpty()) {
      return Optional.empty();
    }
    Optional<Flaw> flaw =
        search.kind() == IndexSearch.Kind.WALK
            ? Optional.of(unbounded())
            : breadth(scan, search, removed, above);
    return flaw.isEmpty() || !limited().isUnderLimit(scan)
        ? flaw
        : flaw.filter(found -> !limited().stopsEarly(scan, search))
            .map(
                found ->
                    found.certain()
                        ? new Flaw(
                            true,
                            found.words()
                                + "; its LIMIT may not end it soon, because of a filter, an OFFSET or its size")
                        : found);
  }

  /** A search narrows if it leaves little of the table, or does more than the filter after it. */
  private Optional<Flaw> breadth(
      PlanNode scan, IndexSearch search, double removed, LaterFilters.Kept above) {
    boolean keyed = search.kind() == IndexSearch.Kind.KEYED;
    OptionalDouble found = search.entries();
    double kept = scan.number("Plan Rows").orElse(0);
    OptionalDouble all =
        scans.tableOf(scan).map(Relation::presentRows).orElse(OptionalDouble.empty());
    boolean guessed = search.guessed() && dropsUnknownShare(scan, search, above);
    if (Nodes.ran(scan)) {
      double actual = perLoop(scan, "Actual Rows") + removed;
      boolean exact =
          !search.checksLaterKeys()
              && (found.isEmpty() || search.guessed() || !limited().mayBeStopped(scan));
      found = OptionalDouble.of(exact ? actual : Math.max(actual, found.orElse(0)));
      kept = exact ? perLoop(scan, "Actual Rows") : kept;
      guessed = guessed && mayHideBreadth(scan, search, actual, all.isPresent());
      all = OptionalDouble.of(Math.max(actual, all.orElseGet(() -> rowsByPages(scan))));
    }
    Optional<Flaw> unknown = guessed ? Optional.of(withoutStatistics(scan)) : Optional.empty();
    if (guessed && !Nodes.ran(scan)) {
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
  private static boolean dropsUnknownShare(
      PlanNode scan, IndexSearch search, LaterFilters.Kept above) {
    List<String> searched =
        Stream.concat(Stream.of(scan), Nodes.bitmapsOf(scan).stream())
            .flatMap(node -> Nodes.clauses(node, "Index Cond").stream())
            .flatMap(clause -> clause.tree().columns())
            .toList();
    Predicate<Clause> repeats =
        clause ->
            (clause.tree() instanceof Expression.Call
                    || PATTERN.matcher(clause.operator()).matches())
                && clause.tree().columns().allMatch(searched::contains);
    return search.checksLaterKeys()
        || above
            .by()
            .filter(node -> Nodes.ran(node) || node.text("Join Type").isEmpty())
            .isPresent()
        || !Nodes.clauses(scan, "Filter").stream().allMatch(repeats);
  }

  /**
   * Whether an execution's own counts can make a wide search look narrow. It does not count the
   * entries that a later key rejects, and under a LIMIT it can be lucky. And a table that was never
   * counted may have far fewer rows than its pages could hold.
   */
  private boolean mayHideBreadth(PlanNode scan, IndexSearch search, double read, boolean counted) {
    double buffers = scan.buffers().orElse(0) / scan.number("Actual Loops").orElseThrow();
    double pages = (double) scans.tableOf(scan).map(Relation::presentPages).orElse(0L);
    return (search.checksLaterKeys() && buffers > FEW_BUFFERS)
        || (limited().isUnderLimit(scan) && limited().mayBeStopped(scan))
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
    List<IndexSearch> arms = Nodes.bitmapsOf(node).stream().map(this::search).toList();
    if (arms.isEmpty()) {
      return searches.getOrDefault(node, IndexSearch.UNKNOWN);
    }
    Comparator<IndexSearch> byKind = Comparator.comparing(IndexSearch::kind);
    boolean later = arms.stream().anyMatch(IndexSearch::checksLaterKeys);
    if (node.type().equals("BitmapOr")) {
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
    return node.type().equals("BitmapAnd") && !later
        ? new IndexSearch(best.kind(), false, node.number("Plan Rows"), best.guessed())
        : best;
  }

  /** The processes of a parallel scan share its rows, and each counts as a loop. */
  private static double perLoop(PlanNode scan, String key) {
    return (Nodes.isParallel(scan) ? scan.total(key) : scan.number(key)).orElse(0);
  }

  /** As the planner guesses it: a row takes 28 bytes beside its columns, of a page's 8,168. */
  private double rowsByPages(PlanNode scan) {
    return scans.tableOf(scan).map(Relation::presentPages).orElse(0L)
        * 8_168.0
        / (28 + scan.number("Plan Width").orElse(0));
  }

  private LimitedScans limited() {
    if (limited == null) {
      limited = new LimitedScans(plan, scans);
    }
    return limited;
  }
}
