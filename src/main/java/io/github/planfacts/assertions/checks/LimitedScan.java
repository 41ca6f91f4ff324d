package io.github.planfacts.assertions.checks;

import static io.github.planfacts.plan.catalog.IndexSearch.FEW_ENTRIES;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.IndexSearch;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.flow.Limit;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.Qual;
import java.util.Optional;
import java.util.OptionalDouble;

/** An index scan under a LIMIT, which is a lookup if that ends it soon, as in a page of a list. */
record LimitedScan(PlanNode scan, Limit limit, OptionalDouble tableRows) {
  /** It may read this many rows for each that it returns. */
  private static final int READ_PER_ROW = 10;

  /** The planner takes an unknown limit for a tenth of the rows, and rounds that. */
  private static final double MOST_SHARE = 1.05 * IndexSearch.SELECTIVE_SHARE;

  static Optional<LimitedScan> of(PlanNode scan, Scans scans) {
    return scan.index()
        .flatMap(index -> Limit.above(scan))
        .map(limit -> new LimitedScan(scan, limit, scans.tableRows(scan)));
  }

  /** An execution must stop soon. So must the estimate, wherever an execution can just be lucky. */
  boolean stopsEarly(IndexSearch search) {
    if (search.entries().isEmpty()) {
      return false;
    }
    double entries = search.entries().getAsDouble();
    double kept = Math.min(scan.estimate().someRows(), limit.input().estimate().someRows());
    boolean keepsNearlyAll = kept / Math.max(entries, 1) >= 1 - MOST_SHARE;
    boolean unfiltered = keepsNearlyAll && !scan.has(Qual.FILTER);
    double share = Math.min(1, limit.shareRead(1));
    double wanted = limit.node().estimate().someRows();
    boolean estimated =
        (unfiltered && share * entries <= FEW_ENTRIES)
            || (share <= MOST_SHARE && share * entries <= READ_PER_ROW * wanted + 1);
    if (scan.ran()) {
      double read = Counter.ROWS.of(scan).orElse(0) + Counter.REMOVED_BY_FILTER.of(scan).orElse(0);
      return (unfiltered || estimated)
          && (read <= FEW_ENTRIES
              || (read <= MOST_SHARE * tableRows.orElse(entries)
                  && read <= READ_PER_ROW * Counter.ROWS.of(limit.node()).orElse(0)));
    }
    // An estimate takes the wanted rows to be spread evenly, and they may all lie at the far end.
    // And for a limit that a sub-select gives, it is a guess that no custom plan ever checks.
    return estimated
        && (keepsNearlyAll || search.kind() == IndexSearch.Kind.KEYED)
        && !(limit.isUnknown() && limit.node().children().size() > 1);
  }

  /** Whether an OFFSET has the scan read and drop more of its table than a lookup may. */
  boolean skipsMuch() {
    double skipped = limit.skippedShare() * scan.estimate().someRows();
    return skipped > FEW_ENTRIES && skipped > MOST_SHARE * tableRows.orElse(Double.MAX_VALUE);
  }
}
