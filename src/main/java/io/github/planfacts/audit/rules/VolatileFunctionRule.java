package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.WantedOrder;
import io.github.planfacts.plan.catalog.TableFacts;
import java.util.Optional;

/** A volatile function has to be called for each row, so its value cannot be looked up. */
final class VolatileFunctionRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(TableScan scan) {
    return scan.decisive().stream()
        .filter(test -> test.key().isPresent() || test.kind() == Criterion.Kind.OR)
        .flatMap(
            test ->
                scan
                    .table()
                    .volatileFunctionIn(test.clause().tree())
                    .map(function -> inCondition(function, test, scan))
                    .stream())
        .findFirst()
        .or(
            () ->
                scan.order()
                    .flatMap(WantedOrder::volatileFunction)
                    .map(
                        function ->
                            Diagnosis.toRewrite(
                                Cause.VOLATILE_FUNCTION,
                                "the rows are ordered by "
                                    + function
                                    + "(), which is volatile, so all are read to take a few",
                                "Sample with TABLESAMPLE, or pick random values of an indexed key and look those up")));
  }

  private static Diagnosis inCondition(String function, Criterion test, TableScan scan) {
    boolean builtIn =
        Optional.ofNullable(scan.table().functions().get(function))
            .filter(TableFacts.Routine::builtIn)
            .isPresent();
    String advice =
        function.equals("clock_timestamp") || function.equals("timeofday")
            ? "Use statement_timestamp() or now(), which stand still during a statement"
            : (builtIn
                    ? "Compute the value once"
                    : "If "
                        + function
                        + " gives one result throughout a statement, declare it STABLE. Otherwise compute the value once")
                + ", as a bind or in a sub-select such as (SELECT "
                + function
                + "(...))";
    return Diagnosis.toRewrite(
        Cause.VOLATILE_FUNCTION,
        "%s() is volatile, so %s is tested on each row and no index can serve it"
            .formatted(function, test.text()),
        advice + test.key().map(key -> Diagnosis.alsoAnIndex(key, scan)).orElse(""));
  }
}
