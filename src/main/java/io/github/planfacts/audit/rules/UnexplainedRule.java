package io.github.planfacts.audit.rules;

import java.util.Optional;

/**
 * The waste is plain, though no other rule accounts for it. Where an index might not do better,
 * this stays silent.
 */
final class UnexplainedRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(Suspect suspect) {
    return suspect
        .find(Circumstance.OutOfReach.class)
        .map(
            place ->
                Diagnosis.toRewrite(
                    Cause.UNEXPLAINED,
                    place.where(),
                    "Move the condition to where "
                        + suspect.table().shortName()
                        + " is read, in a form that an index can serve"))
        .or(
            () ->
                suspect
                    .find(Circumstance.FewRowsKept.class)
                    .flatMap(few -> suspect.firstDecisive(UnexplainedRule::isOwnFilter))
                    .map(test -> ofFilter(test, suspect)));
  }

  /** A test against a subquery is a join in other words, and may well need every row. */
  private static boolean isOwnFilter(Criterion test) {
    return test.place() == Criterion.Place.FILTER && !test.clause().sql().contains("SubPlan");
  }

  private static Diagnosis ofFilter(Criterion test, Suspect suspect) {
    return test.key()
        .filter(key -> test.suitsBtree())
        .flatMap(suspect::indexOn)
        .map(
            index ->
                Diagnosis.toRewrite(
                    Cause.UNEXPLAINED,
                    "%s could serve %s, but the planner did not choose it"
                        .formatted(index.name(), test.text()),
                    "Compare the plan's estimates with its rows, and look at the planner's settings"))
        .orElseGet(
            () ->
                Diagnosis.toRewrite(
                    Cause.UNEXPLAINED,
                    "no index that planfacts knows can serve " + test.text(),
                    "Add a condition that an index can serve"));
  }
}
