package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.catalog.TableFacts;
import java.util.List;
import java.util.Optional;

/**
 * A column is converted to the type of what it is compared with, and its index holds the
 * unconverted values.
 */
final class TypeMismatchRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(TableScan scan) {
    return scan.firstDecisive(
            test ->
                test.kind() != Criterion.Kind.OTHER
                    && test.key()
                        .filter(key -> key.convertedTo().isPresent() && scan.indexOn(key).isEmpty())
                        .isPresent())
        .map(test -> diagnosis(test, test.key().orElseThrow(), scan));
  }

  private static Diagnosis diagnosis(Criterion test, Key key, TableScan scan) {
    String from = scan.column(key).map(TableFacts.Column::type).orElse("its type");
    String to = key.convertedTo().orElseThrow();
    Optional<TableFacts.Index> index = scan.indexOnColumnOf(key);
    boolean ofAnotherTable =
        test.value().stream().anyMatch(value -> value.tree().outerColumns().findAny().isPresent());
    String why =
        "%s is cast from %s to %s, which %s"
            .formatted(
                key.column(),
                from,
                to,
                index
                    .map(known -> known.name() + " cannot serve")
                    .orElse("an index on it could not serve"));
    // An index of numbers in a wider type would only hide a bind of the wrong type.
    boolean worthAnIndex = ofAnotherTable || !List.of("numeric", "double precision").contains(to);
    return new Diagnosis(
        Cause.TYPE_MISMATCH,
        ofAnotherTable ? why : why + "; if " + to + " is the bind's type, give it the column's",
        worthAnIndex ? new IndexCandidates(scan).ofItsKind(test) : List.of(),
        Optional.of(
            "Leave %s as it is, and cast %s to %s%s"
                .formatted(
                    key.column(),
                    test.value().map(value -> Text.brief(value.sql(), 80)).orElse("the value"),
                    from,
                    Diagnosis.alsoAnIndex(key, scan))));
  }
}
