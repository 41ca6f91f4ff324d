package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.rules.Cause;
import io.github.planfacts.audit.rules.Diagnosis;
import io.github.planfacts.audit.waste.Waste;
import java.util.List;
import java.util.Optional;

/**
 * A finding, before it is put into words.
 *
 * @param fix the attempt that helped
 * @param obstacle why no candidate could be tried
 * @param isSequel whether {@code before} ran with the fixes of earlier findings
 * @param hadIndexesInVain whether indexes were tried, and none helped
 */
record Conclusion(
    Waste waste,
    Diagnosis diagnosis,
    Execution before,
    Optional<Attempt.Made> fix,
    Optional<String> obstacle,
    boolean isSequel,
    boolean hadIndexesInVain) {
  Conclusion afterIndexesInVain() {
    return new Conclusion(waste, diagnosis, before, fix, obstacle, isSequel, true);
  }

  boolean hasTheReasonOf(Conclusion other) {
    return diagnosis.cause() == other.diagnosis.cause()
        && List.of(
                Cause.AGGREGATE_BEFORE_FILTER,
                Cause.LATEST_PER_GROUP,
                Cause.COUNT_FOR_EXISTENCE,
                Cause.ORDER_BY_LIMIT)
            .contains(diagnosis.cause())
        && obstacle.isEmpty();
  }
}
