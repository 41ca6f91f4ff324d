package io.github.planfacts.report.run;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The listener of a thread that belongs to no test, such as an executor's. It keeps no evidence,
 * but tells the running tests of a claim that does not hold, so that none of them passes.
 */
record OtherThreadListener(List<EvidenceListener> running) implements EvidenceListener {
  /** A claim that holds counts for a test only if it can be no other's. */
  @Override
  public void onFact(Fact fact) {
    if (fact.verdict() == Verdict.INCONCLUSIVE
        || (fact.verdict() == Verdict.HOLDS && running.size() == 1)) {
      running.forEach(test -> test.onFact(fact));
    }
  }

  @Override
  public void onPlansJudged(Fact claim, List<Focus> plans) {
    if (running.size() == 1) {
      running.get(0).onPlansJudged(claim, plans);
    }
  }

  @Override
  public void onVerdictRead(Object claim) {
    running.forEach(test -> test.onVerdictRead(claim));
  }

  @Override
  public void onUnraised(UnraisedClaim claim) {
    UnraisedClaim told = running.size() == 1 ? claim : shared(claim);
    running.forEach(test -> test.onUnraised(told));
  }

  /** Until the last of the tests has ended, one of them may still fetch the error. */
  private UnraisedClaim shared(UnraisedClaim claim) {
    String reason =
        "The claim '%s' was broken on a thread of this test or of one beside it. Assert on the test's own thread."
            .formatted(claim.fact().name());
    Function<Throwable, Throwable> ending =
        error ->
            running.stream().anyMatch(CurrentTest::isRunning)
                ? TestSignals.skip("Inconclusive: " + reason)
                : new SetupException(reason + "\n" + error.getMessage());
    return new UnraisedClaim(
        claim.fact(),
        Verdict.INCONCLUSIVE,
        reason,
        claim.received(),
        () -> claim.error().get().map(ending));
  }

  @Override
  public AssertionError onFailure(Fact fact, AssertionError error) {
    TrackedError tracked = new TrackedError(error);
    String reason = "A claim was broken on another thread, and the test never read its error.";
    onUnraised(
        new UnraisedClaim(
            fact,
            Verdict.BROKEN,
            reason,
            () -> tracked.received,
            () -> Optional.of(new AssertionError(reason + " " + error.getMessage(), error))));
    return tracked;
  }

  /** A test that fetches the error, be it to fail or as a control, reads its message. */
  private static final class TrackedError extends AssertionError {
    private static final long serialVersionUID = 1L;

    private volatile boolean received;

    TrackedError(AssertionError error) {
      super(error.getMessage(), error.getCause());
      setStackTrace(error.getStackTrace());
    }

    @Override
    public @Nullable String getMessage() {
      if (CurrentTest.isTestThread()) {
        received = true;
      }
      return super.getMessage();
    }
  }
}
