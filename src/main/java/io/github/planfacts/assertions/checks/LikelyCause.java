package io.github.planfacts.assertions.checks;

import io.github.planfacts.audit.rules.Cause;
import io.github.planfacts.audit.rules.Diagnosis;
import io.github.planfacts.audit.rules.Rules;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.nodes.NodeKind;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The likeliest reason why a claim about a plan is false. The rules give it, but nothing is tried.
 */
final class LikelyCause {
  private static final int MOST_SCANS = 15;
  private static final int SMALL_TABLE_PAGES = 10;

  /** A small table, or one without statistics, is a likelier reason than these. */
  private static final Set<Cause> LACK_OF_AN_INDEX =
      Set.of(
          Cause.MISSING_INDEX,
          Cause.UNINDEXED_FOREIGN_KEY,
          Cause.INDEX_COLUMN_ORDER,
          Cause.PARTIAL_INDEX_MISMATCH);

  private LikelyCause() {}

  static Optional<String> of(PlanJudge claim) {
    Plan plan = claim.plan();
    Map<String, String> settings = plan.settings();
    boolean seqScansOff = "off".equals(settings.get("enable_seqscan"));
    // With Seq Scans off and one kind of index scan left, an index would have been taken.
    boolean forcedToIndex =
        seqScansOff
            && claim.switches().equals(ScanMethod.ANY_INDEX.switches())
            && !settings.keySet().containsAll(claim.switches());
    for (String name : claim.switches()) {
      if ("off".equals(settings.get(name)) && !forcedToIndex) {
        return Optional.of(name + "=off keeps the planner from choosing it");
      }
    }
    if (claim.wantsNoHeapFetches()) {
      return plan.origin()
          .flatMap(known -> known.facts().oldestSession())
          .map(session -> "an older transaction (" + session + ") kept VACUUM from marking pages")
          .or(() -> Optional.of("no VACUUM has marked the pages since they were written"));
    }
    if (plan.origin().isPresent() && plan.scans().isEmpty() && !claim.switches().isEmpty()) {
      return Optional.of(
          "a plan cannot see the statements inside functions and triggers; a capture can");
    }
    Lookups lookups = new Lookups(plan);
    return claim.nodes().stream()
        .filter(scan -> claim.switches().contains("enable_indexscan"))
        .filter(scan -> lookups.flaw(scan).filter(Lookups.Flaw::certain).isPresent())
        .limit(MOST_SCANS)
        .flatMap(scan -> ofScan(scan, plan, seqScansOff && !lookups.isKeyed(scan)).stream())
        .findFirst();
  }

  /**
   * Why a scan uses no index, or none that narrows its search.
   *
   * @param forcedInVain whether no index was searched even with Seq Scans turned off
   */
  private static Optional<String> ofScan(PlanNode scan, Plan plan, boolean forcedInVain) {
    Relation table = new Scans(plan).tableOf(scan).orElse(null);
    if (table == null) {
      return Optional.empty();
    }
    Optional<TableScan> tested =
        TableFacts.scannedBy(scan, plan.origin().orElseThrow().facts().filtered())
            .map(facts -> TableScan.of(scan, facts));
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

    if (!table.analyzed()) {
      return Optional.of("the planner has no statistics; run ANALYZE " + table.name());
    }
    return table.pages() < SMALL_TABLE_PAGES && scan.is(NodeKind.SEQ_SCAN)
        ? Optional.of(table.name() + " is so small that reading it whole is cheapest")
        : why;
  }
}
