package io.github.planfacts.assertions;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.PlanText;
import io.github.planfacts.internal.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * Judges the claims of {@link PlanAssert} that are about which nodes a plan has, and how well they
 * do.
 */
record NodeChecks(Plan plan, Scans scans, PlanChecks checks) {
  private static final List<String> JOINS = List.of("Nested Loop", "Hash Join", "Merge Join");
  private static final List<String> REMOVALS =
      List.of(
          "Rows Removed by Filter", "Rows Removed by Join Filter", "Rows Removed by Index Recheck");

  PlanChecks.Result lookup(String table) {
    List<PlanNode> ofTable = scans.ofFilledParts(table);
    List<PlanNode> others =
        ofTable.stream().filter(node -> !Lookups.isLookup(node, scans)).toList();
    boolean walksIndex = others.stream().anyMatch(node -> node.type().matches("Index.*|Bitmap.*"));
    return checks.result(
        new PlanChecks.Measured("lookup in " + table, PlanChecks.types(ofTable), ""),
        others.isEmpty() && ofTable.stream().anyMatch(PlanText::mayHaveRun),
        "an indexed lookup in " + table,
        () ->
            ofTable.isEmpty()
                ? scans.noSuchTable(table)
                : "the plan has "
                    + Scans.describe(others.isEmpty() ? ofTable : others)
                    + (walksIndex ? ", with no condition on the index's first column" : ""),
        new PlanFailure.Subject(others, PlanChecks.INDEX_SWITCHES, false));
  }

  PlanChecks.Result partitions(String table, long expected) {
    List<PlanNode> ofTable = scans.ofTable(table);
    List<PlanNode> ran = ofTable.stream().filter(PlanText::mayHaveRun).toList();
    long scanned =
        ran.stream().map(node -> List.of(node.text("Schema"), node.relation())).distinct().count();
    return checks.result(
        new PlanChecks.Measured("partitions of " + table, String.valueOf(scanned), "partitions"),
        !ofTable.isEmpty() && scanned == expected,
        Text.grouped(expected) + " of the partitions of " + table + " to be scanned",
        () ->
            ofTable.isEmpty()
                ? scans.noSuchTable(table)
                : "the plan scans " + Text.grouped(scanned),
        about(ran));
  }

  PlanChecks.Result joinMethod(String method) {
    if (!JOINS.contains(method)) {
      throw new SetupException(
          "There is no join method " + method + "." + Text.suggestion(method, JOINS));
    }
    List<PlanNode> joins = where(node -> JOINS.contains(node.type()));
    return checks.result(
        new PlanChecks.Measured("join method", PlanChecks.types(joins), ""),
        PlanChecks.types(joins).equals(method),
        "every join to be a " + method,
        () -> "the plan has " + (joins.isEmpty() ? "no join" : Scans.describe(joins)),
        about(joins));
  }

  PlanChecks.Result matching(String description, Predicate<PlanNode> test, boolean wanted) {
    List<PlanNode> found = where(test);
    return checks.result(
        new PlanChecks.Measured(description, String.valueOf(found.size()), "nodes"),
        wanted ? found.stream().anyMatch(PlanText::mayHaveRun) : found.isEmpty(),
        wanted ? Scans.withArticle(description) : "no " + description,
        () -> "the plan has " + (found.isEmpty() ? "none" : Scans.describe(found)),
        about(found));
  }

  PlanChecks.Result rowsRemoved(long most) {
    ToDoubleFunction<PlanNode> removed =
        node -> REMOVALS.stream().mapToDouble(key -> node.total(key).orElse(0)).sum();
    double total = plan.nodes().stream().mapToDouble(removed).sum();
    boolean executed = plan.root().actualRows().isPresent();
    return checks.result(
        new PlanChecks.Measured("rows removed", executed ? Text.plain(total) : "", "rows"),
        executed && total <= most,
        "at most " + Text.grouped(most) + " rows removed",
        () -> checks.whyNot("the plan removed " + Text.grouped(total)),
        new PlanFailure.Subject(
            where(node -> removed.applyAsDouble(node) > 0), PlanChecks.INDEX_SWITCHES, false));
  }

  PlanChecks.Result estimates(double factor) {
    if (!(factor >= 1)) {
      throw new SetupException("An estimate is off by a factor of 1 or more, not " + factor + ".");
    }
    Set<PlanNode> cutShort = new HashSet<>();
    Map<PlanNode, Double> errors = new LinkedHashMap<>();
    for (PlanNode node : plan.nodes()) {
      cutShort.addAll(cutShortBy(node, cutShort.contains(node)));
      if ((PlanText.scansTable(node) || JOINS.contains(node.type()))
          && node.number("Actual Loops").orElse(0) > 0) {
        double ratio =
            Math.max(node.number("Actual Rows").orElse(1), 1)
                / Math.max(node.number("Plan Rows").orElse(Double.NaN), 1);
        errors.put(node, Math.max(ratio, cutShort.contains(node) ? 1 : 1 / ratio));
      }
    }
    Optional<Map.Entry<PlanNode, Double>> worst =
        errors.entrySet().stream().max(Map.Entry.comparingByValue());
    return checks.result(
        new PlanChecks.Measured(
            "worst estimate", worst.map(error -> Text.plain(error.getValue())).orElse(""), "x"),
        worst.filter(error -> error.getValue() <= factor).isPresent(),
        "row estimates within " + Text.grouped(factor) + "x",
        () ->
            worst
                .map(
                    error ->
                        "that of %s is off by %sx"
                            .formatted(
                                Scans.describe(List.of(error.getKey())),
                                Text.grouped(error.getValue())))
                .orElseGet(() -> checks.whyNot("no scan or join ran")),
        about(worst.map(Map.Entry::getKey).stream().toList()));
  }

  /** The children that may be stopped before their last row, so that fewer rows are no error. */
  private static List<PlanNode> cutShortBy(PlanNode node, boolean isCutShort) {
    if (node.type().matches("Limit|Merge Join")
        || (isCutShort && !node.type().matches("Sort|Hash"))) {
      return node.children();
    }
    boolean firstMatchOnly =
        node.type().equals("Nested Loop")
            && (node.text("Join Type").orElse("").matches("Semi|Anti")
                || Boolean.TRUE.equals(node.properties().get("Inner Unique")));
    return node.children().stream()
        .filter(
            child ->
                child
                    .text("Parent Relationship")
                    .orElse("")
                    .matches(firstMatchOnly ? "Inner|.*Plan" : ".*Plan"))
        .toList();
  }

  private List<PlanNode> where(Predicate<PlanNode> test) {
    return plan.nodes().stream().filter(test).toList();
  }

  private static PlanFailure.Subject about(List<PlanNode> nodes) {
    return new PlanFailure.Subject(nodes, List.of(), false);
  }
}
