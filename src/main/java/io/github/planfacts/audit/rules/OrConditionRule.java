package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.TableScan;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** An OR is served by indexes only if each of its alternatives is, on this one table. */
final class OrConditionRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(TableScan scan) {
    return scan.firstDecisive(
            test -> test.kind() == Criterion.Kind.OR && !isOfOneUnindexedColumn(test, scan))
        .map(test -> diagnosis(test, scan))
        .or(
            () ->
                scan.discarding().stream()
                    .filter(test -> scan.isAssumed() && hasASubquery(test))
                    .findFirst()
                    .map(OrConditionRule::ofASubquery));
  }

  /**
   * The planner takes half of all rows to pass such a test, so an index for their order only seems
   * to help.
   */
  private static boolean hasASubquery(Criterion test) {
    return test.kind() == Criterion.Kind.OR && test.clause().sql().contains("hashed SubPlan");
  }

  private static Diagnosis ofASubquery(Criterion test) {
    return Diagnosis.toRewrite(
        Cause.OR_CONDITION,
        "no index can be searched for an OR with a subquery: " + test.text(),
        "Write a query for each alternative, and join them with UNION");
  }

  /** Such an OR is only a list of values, and lacks an index as one would. */
  static boolean isOfOneUnindexedColumn(Criterion test, TableScan scan) {
    List<Criterion> parts = test.branches(scan.table()).stream().flatMap(List::stream).toList();
    return test.clause().tree().columns().distinct().count() == 1
        && !parts.isEmpty()
        && parts.stream()
            .allMatch(part -> part.isOnColumn() && part.suitsBtree() && !isServed(part, scan));
  }

  /** One candidate with an index for each alternative that has none. */
  static List<Candidate> indexesForBranches(Criterion test, TableScan scan) {
    List<Candidate> parts =
        unserved(test, scan).stream()
            .flatMap(
                branch ->
                    branch.stream()
                        .sorted(Comparator.comparing(Criterion::kind))
                        .flatMap(part -> new IndexCandidates(scan).ofItsKind(part).stream())
                        .limit(1))
            .toList();
    return parts.isEmpty() ? List.of() : List.of(Candidate.of(parts));
  }

  /** The alternatives that test this table, and that no index serves. */
  private static List<List<Criterion>> unserved(Criterion test, TableScan scan) {
    return test.branches(scan.table()).stream()
        .filter(
            branch ->
                branch.stream().anyMatch(part -> part.key().isPresent())
                    && branch.stream().noneMatch(part -> isServed(part, scan)))
        .toList();
  }

  private static boolean isServed(Criterion part, TableScan scan) {
    return (part.suitsBtree() || part.kind() == Criterion.Kind.CONTAINMENT)
        && part.key().flatMap(scan::indexOn).isPresent();
  }

  private static Diagnosis diagnosis(Criterion test, TableScan scan) {
    List<List<Criterion>> branches = test.branches(scan.table());
    List<List<Criterion>> unserved = unserved(test, scan);
    if (!unserved.isEmpty()) {
      return new Diagnosis(
          Cause.OR_CONDITION,
          "an OR can use indexes only if each alternative can, and none serves "
              + unserved.get(0).get(0).text(),
          indexesForBranches(test, scan),
          Optional.of("Index each alternative, write a query for each, and join them with UNION")
              .filter(any -> test.clause().tree().hasUnknownValue()));
    }
    String why = "no index can be searched for " + test.text();
    if (branches.stream().flatMap(List::stream).noneMatch(part -> isServed(part, scan))) {
      return Diagnosis.toTry(Cause.OR_CONDITION, why, List.of());
    }
    List<String> pageKeys = pageKeys(branches);
    if (!pageKeys.isEmpty()) {
      return Diagnosis.toRewrite(
          Cause.OR_CONDITION,
          "the start of the page is written with OR, so it is only a filter, and the index is walked up to it",
          "Compare rows: (%s) > (the last row's values), or < for a descending order"
              .formatted(String.join(", ", pageKeys)));
    }
    boolean optional =
        branches.stream()
            .anyMatch(
                branch ->
                    branch.stream()
                        .allMatch(
                            part ->
                                part.operator().equals("IS NULL")
                                    && part.clause().sql().startsWith("$")));
    return Diagnosis.toRewrite(
        Cause.OR_CONDITION,
        why
            + (optional
                ? ", since a generic plan has to allow for a bind that is null"
                : ", though one can for an alternative by itself"),
        optional
            ? "Leave the condition out of the SQL when its bind is null, and test only the column otherwise"
            : "Write a query for each alternative, and join them with UNION");
  }

  /** The keys of {@code a > 1 OR (a = 1 AND b > 2)}, or none if it is another OR. */
  private static List<String> pageKeys(List<List<Criterion>> branches) {
    List<Criterion> longest =
        branches.stream().max(Comparator.comparingInt(List::size)).orElse(List.of());
    boolean isPage =
        longest.size() == branches.size()
            && branches.stream()
                .allMatch(
                    branch ->
                        branch.stream().allMatch(Criterion::isOnColumn)
                            && branch.stream()
                                    .filter(part -> part.kind() == Criterion.Kind.RANGE)
                                    .count()
                                == 1);
    return isPage
        ? longest.stream()
            .sorted(Comparator.comparing(Criterion::kind))
            .map(part -> part.key().orElseThrow().sql())
            .toList()
        : List.of();
  }
}
