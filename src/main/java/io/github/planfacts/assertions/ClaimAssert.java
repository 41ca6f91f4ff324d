package io.github.planfacts.assertions;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.internal.Config;
import io.github.planfacts.internal.Failures;
import io.github.planfacts.internal.evidence.Journal;
import java.util.function.Supplier;
import org.assertj.core.api.AbstractAssert;
import org.opentest4j.TestAbortedException;

/** Records a fact, then acts on its verdict. */
abstract class ClaimAssert<S extends ClaimAssert<S, A>, A> extends AbstractAssert<S, A> {
  ClaimAssert(A actual, Class<S> selfType) {
    super(actual, selfType);
    isNotNull();
  }

  record Finding(String fact, String measured, String unit, String detail) {}

  final S conclude(Finding finding, boolean holds, Supplier<String> failure) {
    return conclude(finding, holds ? Verdict.HOLDS : Verdict.BROKEN, failure);
  }

  final S conclude(Finding finding, Verdict verdict, Supplier<String> failure) {
    if (verdict == Verdict.REPORTED) {
      throw new SetupException(
          "'"
              + finding.fact()
              + "' was only reported, so it has no verdict. Measure it as a claim.");
    }
    Journal.record(
        journal ->
            journal.fact(
                finding.fact(), finding.measured(), finding.unit(), verdict, finding.detail()));
    if (verdict == Verdict.HOLDS) {
      return myself;
    }
    String message =
        failure.get()
            + Journal.current().map(journal -> "\nEvidence  " + journal.path()).orElse("");
    if (verdict == Verdict.INCONCLUSIVE) {
      message = "Inconclusive: " + message;
      if (!Config.timingsStrict()) {
        throw new TestAbortedException(message);
      }
    }
    if (isGuard()) {
      Failures.raiseForGuard(failure("%s", message));
    } else {
      Failures.raise(failure("%s", message));
    }
    return myself;
  }

  /** Whether {@code planfacts.guards=report} applies. */
  boolean isGuard() {
    return false;
  }

  /** What to say after the first line of a timing claim that does not hold. */
  static String advice(Verdict verdict) {
    return verdict == Verdict.INCONCLUSIVE
        ? "\nThe interval is too wide to tell. Try a quieter machine, or more rounds with"
            + " -Dplanfacts.reps or -Dplanfacts.sweepReps."
        : "";
  }
}
