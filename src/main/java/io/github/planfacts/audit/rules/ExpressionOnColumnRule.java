package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An index on a column cannot serve a test of something that is computed from it. */
final class ExpressionOnColumnRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(TableScan scan) {
    return scan.firstDecisive(test -> applies(test, scan))
        .map(test -> diagnosis(test, test.key().orElseThrow(), scan))
        .or(
            () ->
                scan.decisive().stream()
                    .flatMap(test -> ofWrapper(test, scan).stream())
                    .findFirst());
  }

  private static Optional<Diagnosis> ofWrapper(Criterion test, TableScan scan) {
    return test.clause()
        .unwrapped()
        .map(inner -> Criterion.of(inner, test.place(), scan.table()))
        .map(
            inner ->
                Diagnosis.toRewrite(
                        Cause.EXPRESSION_ON_COLUMN,
                        "the condition is inside an expression, which no index can serve: "
                            + test.text(),
                        "Write the condition by itself, which passes the same rows"
                            + inner.key().map(key -> Diagnosis.alsoAnIndex(key, scan)).orElse(""))
                    .showing("WHERE " + inner.text()));
  }

  private static boolean applies(Criterion test, TableScan scan) {
    return test.key()
        .filter(
            key ->
                isElementOfArray(test)
                    || isNullSafe(test)
                    || (!key.isColumn()
                        && test.kind() != Criterion.Kind.OTHER
                        && scan.validIndexes().noneMatch(index -> scan.position(index, key) >= 0)))
        .isPresent();
  }

  private static boolean isElementOfArray(Criterion test) {
    return test.operator().equals("ANY =");
  }

  private static boolean isNullSafe(Criterion test) {
    return test.operator().equals(Criterion.NULL_SAFE_EQUALITY);
  }

  private static Diagnosis diagnosis(Criterion test, Key key, TableScan scan) {

    String why =
        "%s is inside an expression, which %s; compare the column itself, or index the expression"
            .formatted(
                key.column(),
                scan.indexOnColumnOf(key)
                    .map(known -> known.name() + " cannot serve")
                    .orElse("an index on the column could not serve"));
    if (key.isColumn()) {
      String better =
          isElementOfArray(test)
              ? "%s @> ARRAY[the value], which a GIN index serves"
              : "%s = the value, or %<s IS NULL if the value is null";
      return Diagnosis.toRewrite(
          Cause.EXPRESSION_ON_COLUMN,
          "no index can serve " + test.text(),
          "Write " + better.formatted(key.sql()) + Diagnosis.alsoAnIndex(key, scan));
    }
    List<Candidate> indexes =
        holdsTheSearchedValue(key) ? List.of() : new IndexCandidates(scan).ofItsKind(test);
    return new Diagnosis(Cause.EXPRESSION_ON_COLUMN, why, indexes, Optional.of(advice(key, scan)));
  }

  /** An index on such an expression would serve this one value. */
  private static boolean holdsTheSearchedValue(Key key) {
    return key.tree().parts().anyMatch(Expression.Constant.class::isInstance)
        && Stream.concat(key.tree().functions(), key.tree().operators())
            .anyMatch(
                name ->
                    name.matches(
                        "(?i)strpos|position|.*similarity|levenshtein.*|ts_rank.*|.*distance.*|abs|<->"));
  }

  private static String advice(Key key, TableScan scan) {
    String column = key.column();
    String type = scan.column(key).map(TableFacts.Column::type).orElse("");
    String needsIndex = Diagnosis.alsoAnIndex(key, scan);
    if (type.startsWith("timestamp") || type.equals("date")) {
      return "In place of %s, test a range of the column itself: %s >= the start AND %<s < the end"
              .formatted(Text.brief(key.sql(), 120), column)
          + needsIndex;
    }
    if (holdsTheSearchedValue(key)) {
      return "In place of %s, use an operator that an index on %s serves, such as LIKE with a trigram index, or a range"
          .formatted(Text.brief(key.sql(), 120), column);
    }
    if (type.equals("jsonb")) {
      return "Test by containment, as in %s @> '{\"key\": \"value\"}', which a GIN index serves"
              .formatted(column)
          + needsIndex;
    }
    return "In place of %s, compare %s itself, in the form in which it is stored"
            .formatted(Text.brief(key.sql(), 120), column)
        + needsIndex;
  }
}
