package io.github.planfacts.report.run;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * All that a call needs to know of the test that makes it. A public method gets it from {@link
 * CurrentTest} and hands it down.
 *
 * @param claims counts the judgements, so that a block of claims can be found empty
 */
public record TestContext(
    Configuration configuration, EvidenceListener listener, Mode mode, AtomicLong claims) {
  /** What becomes of judgements. */
  public sealed interface Mode {}

  /** A claim that does not hold ends the test at once. */
  private record Throwing() implements Mode {}

  /** Errors wait for the end of a block of soft assertions. */
  record Deferring(List<Throwable> errors) implements Mode {}

  /** Judgements are only collected, so they fail, print and store nothing. */
  record Collecting(List<Judgement> judgements) implements Mode {}

  public static TestContext of(EvidenceListener listener) {
    return new TestContext(Configuration.read(), listener, new Throwing(), new AtomicLong());
  }

  public boolean isCollecting() {
    return mode instanceof Collecting;
  }

  TestContext deferring(List<Throwable> errors) {
    return new TestContext(configuration, listener, new Deferring(errors), claims);
  }

  TestContext collecting(List<Judgement> judgements) {
    return new TestContext(
        configuration, EvidenceListener.NONE, new Collecting(judgements), new AtomicLong());
  }

  /** For steps that are no evidence, such as seeding. A false claim among them is still heard. */
  public TestContext withoutEvidence() {
    return new TestContext(configuration, new FalseClaimsOnly(listener), mode, claims);
  }

  private record FalseClaimsOnly(EvidenceListener test) implements EvidenceListener {
    @Override
    public void onUnraised(UnraisedClaim claim) {
      test.onUnraised(claim);
    }

    @Override
    public AssertionError onFailure(Fact fact, AssertionError error) {
      return test.onFailure(fact, error);
    }
  }
}
