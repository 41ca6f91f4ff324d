package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Repetition;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.text.Text;
import java.util.Optional;

/** A subquery that names a column of the outer query runs again for each of its rows. */
final class CorrelatedSubqueryRule implements Rule {
  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    return waste
        .surplus()
        .flatMap(Waste.Surplus::repetition)
        .flatMap(perRow -> diagnosis(perRow, waste.scan()));
  }

  private static Optional<Diagnosis> diagnosis(Repetition perRow, TableScan scan) {
    String table = scan.table().shortName();
    String runs = "the subquery on %s runs %s times".formatted(table, Text.grouped(perRow.runs()));
    String advice =
        "Compute it for all values of %s at once, with GROUP BY or a window function, and join that"
            .formatted(String.join(" and ", perRow.outerValues()));
    if (scan.decisive().isEmpty()) {
      return Optional.of(
              Diagnosis.toRewrite(
                  Cause.CORRELATED_SUBQUERY,
                  runs
                      + ", and does the same work about %s times over"
                          .formatted(Text.grouped((double) Math.round(perRow.repeats()))),
                  advice))
          .filter(diagnosis -> perRow.repeats() > 1);
    }
    return Optional.of(
        new Diagnosis(
            Cause.CORRELATED_SUBQUERY,
            runs + ", and each time searches without an index for " + scan.decisive().get(0).text(),
            MissingIndexRule.indexesFor(scan),
            Optional.of(advice)));
  }
}
