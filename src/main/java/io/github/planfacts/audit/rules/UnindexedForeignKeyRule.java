package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.plan.catalog.TableFacts;
import java.util.List;
import java.util.Optional;

/**
 * A foreign key does not index its own columns, though each change of a parent looks for its
 * children.
 */
enum UnindexedForeignKeyRule implements Rule {
  /** The server's own query for the children. It cannot be rewritten, so no other cause applies. */
  CHECK,
  /** A join or a lookup by the key. */
  LOOKUP;

  @Override
  public Optional<Diagnosis> diagnose(TableScan scan) {
    return diagnose(scan, false);
  }

  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    return diagnose(waste.scan(), waste.nested().filter(Waste.Nested::isOfForeignKey).isPresent());
  }

  private Optional<Diagnosis> diagnose(TableScan scan, boolean isCheck) {
    if (isCheck != (this == CHECK)) {
      return Optional.empty();
    }
    for (TableFacts.ForeignKey foreignKey : scan.table().foreignKeys()) {
      List<Criterion> tests =
          (isCheck ? scan.criteria() : scan.decisive())
              .stream()
                  .filter(
                      test ->
                          test.kind() == Criterion.Kind.EQUALITY
                              && test.key()
                                  .filter(key -> foreignKey.columns().contains(key.column()))
                                  .isPresent())
                  .toList();
      List<Criterion> unserved =
          tests.stream()
              .filter(
                  test ->
                      test.place() != Criterion.Place.INDEX
                          && (!test.isOnColumn()
                              || scan.indexOn(test.key().orElseThrow()).isEmpty()))
              .toList();
      if (!unserved.isEmpty()
          && (!isCheck
              || tests.size()
                  == scan.criteria().stream()
                      .filter(test -> test.kind() != Criterion.Kind.RANGE)
                      .count())) {
        String why =
            "no index of all the rows of %s starts with %s, its foreign key to %s"
                .formatted(
                    scan.table().shortName(),
                    String.join(", ", foreignKey.columns()),
                    foreignKey.parent());
        return Optional.of(
            Diagnosis.toTry(
                Cause.UNINDEXED_FOREIGN_KEY,
                isCheck
                    ? why
                        + ", so "
                        + foreignKey.name()
                        + " searches the table for each parent that is deleted or gets another key"
                    : why,
                new IndexCandidates(scan).serving(unserved)));
      }
    }
    return Optional.empty();
  }
}
