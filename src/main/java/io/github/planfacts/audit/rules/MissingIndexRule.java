package io.github.planfacts.audit.rules;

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
  public Optional<Diagnosis> diagnose(Suspect suspect) {
    List<Candidate> candidates = indexesFor(suspect);
    return candidates.isEmpty() && suspect.invalidIndex().isEmpty()
        ? Optional.empty()
        : Optional.of(Diagnosis.toTry(Cause.MISSING_INDEX, why(suspect), candidates));
  }

  /** The plain indexes that may serve a scan, the smallest first. */
  static List<Candidate> indexesFor(Suspect suspect) {
    IndexCandidates candidates = new IndexCandidates(suspect);
    List<Criterion> tests =
        suspect.discarding().stream()
            .filter(test -> test.share() < 1 && isPlain(test, suspect))
            .limit(MOST_TESTS)
            .toList();
    List<Criterion> decisive = suspect.decisive();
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
                .flatMap(test -> PatternMatchRule.indexesFor(test, suspect).stream()),
            tests.stream()
                .filter(test -> test.kind() == Criterion.Kind.CONTAINMENT)
                .flatMap(test -> candidates.ofItsKind(test).stream()),
            decisive.stream()
                .filter(test -> OrConditionRule.isOfOneUnindexedColumn(test, suspect))
                .flatMap(test -> OrConditionRule.indexesForBranches(test, suspect).stream()),
            candidates.inOrder().stream(),
            candidates
                .partial(decisive.stream().filter(MissingIndexRule::fitsOnlyAPredicate).toList())
                .stream())
        .flatMap(some -> some)
        .distinct()
        .toList();
  }

  private static boolean isPlain(Criterion test, Suspect suspect) {
    return test.key()
            .filter(
                key ->
                    key.isColumn()
                        || suspect
                            .validIndexes()
                            .anyMatch(index -> suspect.position(index, key) >= 0))
            .isPresent()
        && suspect.table().volatileFunctionIn(test.clause().tree()).isEmpty();
  }

  /** Such as {@code state <> 'done'} or {@code shipped < ordered}. */
  private static boolean fitsOnlyAPredicate(Criterion test) {
    return test.kind() == Criterion.Kind.OTHER
        && test.place() == Criterion.Place.FILTER
        && !test.clause().tree().hasUnknownValue()
        && (test.operator().startsWith("<>")
            || test.clause().tree().parts().noneMatch(Expression.Constant.class::isInstance));
  }

  private static String why(Suspect suspect) {
    String table = suspect.table().shortName();
    Optional<TableFacts.Index> invalid = suspect.invalidIndex();
    if (invalid.isPresent()) {
      return invalid.get().name()
          + " is invalid, as a failed CREATE INDEX CONCURRENTLY leaves it; run REINDEX";
    }
    List<Criterion> tests =
        suspect.decisive().isEmpty() ? suspect.discarding() : suspect.decisive();
    if (suspect.decisive().isEmpty() && !suspect.orderKeys().isEmpty()) {
      return "no index of %s gives the wanted rows in the order of %s"
          .formatted(table, String.join(", ", suspect.orderKeys()));
    }
    String conditions =
        tests.stream().limit(MOST_TESTS).map(Criterion::text).collect(Collectors.joining(" AND "));
    if (tests.stream().anyMatch(test -> test.kind() == Criterion.Kind.CONTAINMENT)) {
      return "no GIN or GiST index of %s serves %s".formatted(table, conditions);
    }
    Optional<TableFacts.Index> passedOver =
        tests.size() == 1 ? tests.get(0).key().flatMap(suspect::indexOn) : Optional.empty();
    if (passedOver.isPresent()
        && suspect.criteria().size() == 1
        && tests.get(0).kind() == Criterion.Kind.FLAG) {
      return "%s could serve %s, but the planner expects too many rows to pass"
          .formatted(passedOver.get().name(), conditions);
    }
    return tests.stream()
            .flatMap(test -> test.key().stream())
            .anyMatch(key -> suspect.indexOn(key).isPresent())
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
