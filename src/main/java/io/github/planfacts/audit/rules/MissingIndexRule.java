package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** No index serves the tests that throw the rows away. */
final class MissingIndexRule implements Rule {
  private static final int MOST_TESTS = 3;

  @Override
  public Optional<Diagnosis> diagnose(TableScan scan) {
    List<Candidate> candidates = indexesFor(scan);
    return candidates.isEmpty() && scan.invalidIndex().isEmpty()
        ? Optional.empty()
        : Optional.of(Diagnosis.toTry(Cause.MISSING_INDEX, why(scan), candidates));
  }

  /** The plain indexes that may serve a scan, the smallest first. */
  static List<Candidate> indexesFor(TableScan scan) {
    IndexCandidates candidates = new IndexCandidates(scan);
    List<Criterion> tests =
        scan.discarding().stream()
            .filter(
                test -> (test.share() < 1 || joinsToFirstRows(test, scan)) && isPlain(test, scan))
            .limit(MOST_TESTS)
            .toList();
    List<Criterion> decisive = scan.decisive();
    return Stream.of(
            candidates
                .partial(
                    decisive.stream()
                        .filter(test -> test.kind() == Criterion.Kind.FLAG && test.isOnColumn())
                        .toList())
                .stream(),
            candidates.serving(tests.stream().filter(Criterion::suitsBtree).toList()).stream(),
            tests.stream()
                .filter(test -> test.kind() == Criterion.Kind.PATTERN)
                .flatMap(test -> PatternMatchRule.indexesFor(test, scan).stream()),
            tests.stream()
                .filter(test -> test.kind() == Criterion.Kind.CONTAINMENT)
                .flatMap(test -> candidates.ofItsKind(test).stream()),
            decisive.stream()
                .filter(test -> OrConditionRule.isOfOneUnindexedColumn(test, scan))
                .flatMap(test -> OrConditionRule.indexesForBranches(test, scan).stream()),
            candidates.inOrder().stream(),
            candidates
                .partial(decisive.stream().filter(MissingIndexRule::fitsOnlyAPredicate).toList())
                .stream())
        .flatMap(some -> some)
        .distinct()
        .toList();
  }

  /**
   * A join that keeps every row still needs an index, once a LIMIT takes few of the other table's.
   */
  private static boolean joinsToFirstRows(Criterion test, TableScan scan) {
    return test.place() == Criterion.Place.JOIN
        && scan.order().isPresent()
        && scan.orderKeys().isEmpty();
  }

  private static boolean isPlain(Criterion test, TableScan scan) {
    return test.key()
            .filter(
                key ->
                    key.isColumn()
                        || scan.validIndexes().anyMatch(index -> scan.position(index, key) >= 0))
            .isPresent()
        && scan.table().volatileFunctionIn(test.clause().tree()).isEmpty();
  }

  /** Such as {@code state <> 'done'} or {@code shipped < ordered}. */
  private static boolean fitsOnlyAPredicate(Criterion test) {
    return test.kind() == Criterion.Kind.OTHER
        && test.place() == Criterion.Place.FILTER
        && !test.clause().tree().hasUnknownValue()
        && (test.operator().startsWith("<>")
            || test.clause().tree().parts().noneMatch(Expression.Constant.class::isInstance));
  }

  private static String why(TableScan scan) {
    String table = scan.table().shortName();
    Optional<TableFacts.Index> invalid = scan.invalidIndex();
    if (invalid.isPresent()) {
      return invalid.get().name()
          + " is invalid, as a failed CREATE INDEX CONCURRENTLY leaves it; run REINDEX";
    }
    List<Criterion> tests = scan.decisive().isEmpty() ? scan.discarding() : scan.decisive();
    if (scan.decisive().isEmpty() && !scan.orderKeys().isEmpty()) {
      return "no index of %s gives the wanted rows in the order of %s"
          .formatted(table, String.join(", ", scan.orderKeys()));
    }
    String conditions =
        tests.stream().limit(MOST_TESTS).map(Criterion::text).collect(Collectors.joining(" AND "));
    if (tests.stream().anyMatch(test -> test.kind() == Criterion.Kind.CONTAINMENT)) {
      return "no GIN or GiST index of %s serves %s".formatted(table, conditions);
    }
    Optional<TableFacts.Index> passedOver =
        tests.size() == 1 ? tests.get(0).key().flatMap(scan::indexOn) : Optional.empty();
    if (passedOver.isPresent()
        && scan.criteria().size() == 1
        && tests.get(0).kind() == Criterion.Kind.FLAG) {
      return "%s could serve %s, but the planner expects too many rows to pass"
          .formatted(passedOver.get().name(), conditions);
    }
    return tests.stream()
            .flatMap(test -> test.key().stream())
            .anyMatch(key -> scan.indexOn(key).isPresent())
        ? "no index of %s serves all of %s".formatted(table, conditions)
        : "no index of %s starts with a column that the %s compares: %s"
            .formatted(
                table,
                tests.stream().allMatch(test -> test.place() == Criterion.Place.JOIN)
                    ? "join"
                    : "filter",
                conditions);
  }
}
