package io.github.planfacts.audit.rules;

import io.github.planfacts.base.text.Text;
import java.util.List;
import java.util.Optional;

/**
 * Every partition is read, because no condition names the partition key in a form that can choose
 * among them.
 */
enum NoPartitionPruningRule implements Rule {
  /** The statement tests the key, but inside an expression or against a volatile value. */
  HIDDEN_KEY,
  /**
   * The statement does not test the key. This comes after an index, which spares the caller from
   * knowing it.
   */
  ABSENT_KEY;

  @Override
  public Optional<Diagnosis> diagnose(Suspect suspect) {
    return suspect
        .find(Circumstance.BoundAcrossJoin.class)
        .filter(
            bound ->
                this == HIDDEN_KEY
                    && suspect.criteria().stream()
                        .noneMatch(test -> prunes(test, bound.key(), suspect)))
        .map(
            bound ->
                Diagnosis.toRewrite(
                    Cause.NO_PARTITION_PRUNING,
                    "%s partitions of %s are read, since the condition on the column that %s is joined to does not reach it"
                        .formatted(
                            Text.grouped(bound.partitions()),
                            suspect.table().shortName(),
                            bound.key()),
                    "Write what %s means for %s of %s as a condition of its own"
                        .formatted(
                            Text.brief(bound.condition(), 200),
                            bound.key(),
                            suspect.table().shortName())))
        .or(() -> ofIdlePartitions(suspect));
  }

  private Optional<Diagnosis> ofIdlePartitions(Suspect suspect) {
    Optional<Circumstance.Partitions> partitions = suspect.find(Circumstance.Partitions.class);
    List<String> open =
        suspect.table().partitionColumns().stream()
            .filter(
                column ->
                    suspect.criteria().stream().noneMatch(test -> prunes(test, column, suspect)))
            .toList();
    if (partitions.isEmpty() || open.isEmpty()) {
      return Optional.empty();
    }
    String read =
        "%s partitions of %s are read%s"
            .formatted(
                Text.grouped(partitions.get().read()),
                suspect.table().shortName(),
                partitions.get().fruitful().stream()
                    .mapToObj(count -> ", and " + Text.grouped(count) + " of them had a row")
                    .findFirst()
                    .orElse(""));
    String key = String.join(" and ", open);
    if (this == ABSENT_KEY) {
      return Optional.of(
          Diagnosis.toRewrite(
              Cause.NO_PARTITION_PRUNING,
              read + ", since no condition compares the partition key " + key + " with a value",
              "Add a condition on " + key + ", whose value or range the caller has to know"));
    }
    return suspect.discarding().stream()
        .filter(
            test ->
                test.place() != Criterion.Place.JOIN
                    && test.clause().tree().columns().anyMatch(open::contains))
        .filter(test -> test.share() < 0.5)
        .findFirst()
        .map(
            test ->
                Diagnosis.toRewrite(
                    Cause.NO_PARTITION_PRUNING,
                    read + ", since " + test.text() + " cannot choose among them",
                    "Compare %s itself with a value of its own type that is not volatile, as in %<s >= the start AND %<s < the end"
                        .formatted(open.get(0))));
  }

  private static boolean prunes(Criterion test, String column, Suspect suspect) {
    return test.suitsBtree()
        && test.place() != Criterion.Place.JOIN
        && test.key().filter(key -> key.isColumn() && key.column().equals(column)).isPresent()
        && suspect.table().volatileFunctionIn(test.clause().tree()).isEmpty();
  }
}
