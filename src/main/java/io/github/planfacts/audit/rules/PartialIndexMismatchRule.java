package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A partial index is used only where the statement proves its predicate, when the plan is made. */
final class PartialIndexMismatchRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(TableScan scan) {
    List<TableFacts.Index> unproved =
        scan.validIndexes()
            .filter(
                index ->
                    index.isPartial()
                        && scan.usedIndex().filter(index::equals).isEmpty()
                        && !isSpelledOut(index, scan)
                        && (hasTheSearchedKey(index, scan) || !isForOtherRows(index, scan)))
            .toList();
    // An index with the right key says more than one whose predicate has the right column.
    return unproved.stream()
        .filter(index -> hasTheKey(index, scan))
        .findFirst()
        .or(() -> unproved.stream().filter(index -> sharesAColumn(index, scan)).findFirst())
        .filter(index -> scan.invalidIndex().isEmpty())
        .map(index -> diagnosis(index, scan));
  }

  private static Stream<Expression> predicate(TableFacts.Index index) {
    return ExpressionParser.clauses(index.definition().predicate(), Optional.empty()).stream()
        .map(Clause::tree);
  }

  private static boolean isSpelledOut(TableFacts.Index index, TableScan scan) {
    return predicate(index)
        .allMatch(scan.criteria().stream().map(test -> test.clause().tree()).toList()::contains);
  }

  /**
   * The statement asks for another value of the predicate's column, alone or beside the index's.
   */
  private static boolean isForOtherRows(TableFacts.Index index, TableScan scan) {
    List<Clause> asked =
        Stream.concat(
                scan.criteria().stream()
                    .flatMap(
                        test ->
                            Stream.concat(
                                Stream.of(test),
                                test.branches(scan.table()).stream().flatMap(List::stream)))
                    .map(Criterion::clause),
                scan.usedIndex().stream()
                    .flatMap(
                        used ->
                            ExpressionParser.clauses(
                                used.definition().predicate(), Optional.empty())
                                .stream()))
            .filter(test -> test.operator().equals("=") && !test.tree().hasUnknownValue())
            .toList();
    return ExpressionParser.clauses(index.definition().predicate(), Optional.empty()).stream()
        .filter(own -> own.operator().equals("="))
        .anyMatch(
            own ->
                asked.stream()
                    .anyMatch(
                        test -> test.left().equals(own.left()) && !test.tree().equals(own.tree())));
  }

  private static boolean hasTheSearchedKey(TableFacts.Index index, TableScan scan) {
    return scan.decisive().stream()
        .flatMap(test -> test.key().stream())
        .anyMatch(key -> scan.canSearch(index, key) && scan.indexOn(key).isEmpty());
  }

  private static boolean hasTheKey(TableFacts.Index index, TableScan scan) {
    List<String> order = scan.orderKeys();
    return hasTheSearchedKey(index, scan)
        || (!order.isEmpty()
            && order.get(0).replaceFirst(" DESC$", "").equals(index.definition().keys().get(0)));
  }

  private static boolean sharesAColumn(TableFacts.Index index, TableScan scan) {
    Set<String> tested =
        scan.decisive().stream()
            .flatMap(test -> test.clause().tree().columns())
            .collect(Collectors.toSet());
    return predicate(index).flatMap(Expression::columns).anyMatch(tested::contains);
  }

  private static Diagnosis diagnosis(TableFacts.Index index, TableScan scan) {
    String predicate = Text.brief(index.definition().predicate(), 200);
    boolean hasBind =
        scan.criteria().stream()
            .flatMap(test -> test.clause().tree().parts())
            .anyMatch(
                part -> part instanceof Expression.Parameter bind && bind.name().startsWith("$"));
    List<Candidate> candidates = MissingIndexRule.indexesFor(scan);
    boolean aboutABind = hasBind && sharesAColumn(index, scan);
    return new Diagnosis(
        Cause.PARTIAL_INDEX_MISMATCH,
        "%s holds only rows where %s, which the filter must prove%s"
            .formatted(
                index.name(),
                predicate,
                hasBind ? "; in a generic plan, a bind proves nothing" : ""),
        aboutABind ? List.of() : candidates,
        Optional.of(
            "If only such rows are wanted, write "
                + predicate
                + " into the statement, without a bind"));
  }
}
