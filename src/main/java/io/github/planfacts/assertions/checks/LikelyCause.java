package io.github.planfacts.assertions.checks;

import io.github.planfacts.audit.rules.Cause;
import io.github.planfacts.audit.rules.Diagnosis;
import io.github.planfacts.audit.rules.Rules;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.nodes.NodeKind;
import java.util.Optional;
import java.util.Set;

/**
 * The likeliest reason why a scan uses no index, or none that narrows its search. The rules give
 * it, but nothing is tried.
 *
 * @param forcedInVain whether no index was searched even with Seq Scans turned off
 */
record LikelyCause(
    PlanNode scan, Relation table, Optional<TableFacts> facts, boolean forcedInVain) {
  private static final int SMALL_TABLE_PAGES = 10;

  /** A small table, or one without statistics, is a likelier reason than these. */
  private static final Set<Cause> LACK_OF_AN_INDEX =
      Set.of(
          Cause.MISSING_INDEX,
          Cause.UNINDEXED_FOREIGN_KEY,
          Cause.INDEX_COLUMN_ORDER,
          Cause.PARTIAL_INDEX_MISMATCH);

  Optional<String> sentence() {
    Optional<TableScan> tested = facts.map(known -> TableScan.of(scan, known));
    Optional<Diagnosis> first = tested.flatMap(known -> Rules.diagnose(known).stream().findFirst());
    Optional<String> why = first.map(Diagnosis::why);
    if (first.filter(found -> !LACK_OF_AN_INDEX.contains(found.cause())).isPresent()
        || (why.isPresent() && tested.flatMap(TableScan::invalidIndex).isPresent())) {
      return why;
    }
    if (forcedInVain) {
      return first
          .filter(found -> found.cause() == Cause.PARTIAL_INDEX_MISMATCH)
          .map(Diagnosis::why)
          .or(
              () ->
                  Optional.of(
                      table.name()
                          + " has no usable index: it is read whole even with enable_seqscan=off"));
    }
    return statistics().or(() -> why);
  }

  private Optional<String> statistics() {
    if (!table.analyzed()) {
      return Optional.of("the planner has no statistics; run ANALYZE " + table.name());
    }
    return table.pages() < SMALL_TABLE_PAGES && scan.is(NodeKind.SEQ_SCAN)
        ? Optional.of(table.name() + " is so small that reading it whole is cheapest")
        : Optional.empty();
  }
}
