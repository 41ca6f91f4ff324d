package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.rules.Cause;
import io.github.planfacts.audit.rules.Diagnosis;
import io.github.planfacts.audit.waste.Waste;
import java.util.Optional;

/**
 * A finding, before it is put into words.
 *
 * @param fix the attempt that helped
 * @param obstacle why no candidate could be tried
 * @param isSequel whether {@code before} ran with the fixes of earlier findings
 */
record Conclusion(
    Waste waste,
    Diagnosis diagnosis,
    Execution before,
    Optional<Attempt.Made> fix,
    Optional<String> obstacle,
    boolean isSequel) {
  boolean hasTheReasonOf(Conclusion other) {
    return diagnosis.cause() == other.diagnosis.cause()
        && (diagnosis.cause() == Cause.AGGREGATE_BEFORE_FILTER
            || diagnosis.cause() == Cause.LATEST_PER_GROUP);
  }
}
