package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.audit.waste.Waste;
import java.util.List;
import java.util.Optional;

/**
 * A join has its index, and the planner reads the whole table. Only a run without its choice shows
 * that.
 */
final class PlannersChoiceRule implements Rule {
  /** Below this, either plan takes a few milliseconds. */
  private static final double FEWEST_ROWS = 10 * Thresholds.ROWS;

  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    TableScan scan = waste.scan();
    if (waste.work().filter(work -> work.flow().isMeasured()).isEmpty()
        || waste.lost().rows() < FEWEST_ROWS
        || waste.isNested()
        || !waste.couldBeFetchedByIndex()) {
      return Optional.empty();
    }
    return scan.firstDecisive(
            test ->
                test.place() == Criterion.Place.JOIN
                    && test.key().flatMap(scan::indexOn).isPresent())
        .map(
            test ->
                new Diagnosis(
                    Cause.UNEXPLAINED,
                    "an index could serve the join by %s, but the planner expects far more rows of it than there are"
                        .formatted(test.text()),
                    List.of(Candidate.WITH_LOOPS_ALONE),
                    Optional.of(
                        "Raise the statistics target of the joined columns, or fetch the rows in a LATERAL subquery or with = ANY (ARRAY(SELECT ...))")));
  }
}
