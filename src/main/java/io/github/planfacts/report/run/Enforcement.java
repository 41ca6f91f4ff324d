package io.github.planfacts.report.run;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** The one place that decides whether a judgement fails its test, skips it, or is only reported. */
public final class Enforcement {
  private Enforcement() {}

  /**
   * Tells the listener of the judgement, and then acts on its verdict.
   *
   * @param errors makes the error for a false claim from its message
   */
  public static void enforce(
      TestContext context, Judgement judgement, Function<String, AssertionError> errors) {
    context.claims().incrementAndGet();
    if (context.mode() instanceof TestContext.Collecting collecting) {
      collecting.judgements().add(judgement);
      return;
    }
    EvidenceListener listener = context.listener();
    listener.onFact(judgement.fact());
    listener.onPlansJudged(judgement.fact(), judgement.plans());
    if (judgement.holds()) {
      return;
    }
    String message =
        judgement.explanation().get()
            + listener.folder().map(folder -> "\nEvidence  " + folder).orElse("");
    boolean aboutPlan = judgement.subject() == Judgement.Subject.PLAN;
    if (judgement.verdict() == Verdict.INCONCLUSIVE) {
      raise(
          context,
          aboutPlan
              ? new SetupException(message)
              : TestSignals.inconclusive(context.configuration(), message));
    } else if (aboutPlan && context.configuration().reportOnly()) {
      Progress.say("Reported only: " + errors.apply(message).getMessage());
      listener.onUnraised(
          new UnraisedClaim(
              judgement.fact(),
              Verdict.BROKEN,
              message.lines().findFirst().orElse("")
                  + " The test goes on, since planfacts.guards=report.",
              () -> false,
              Optional::empty));
    } else {
      raise(context, listener.onFailure(judgement.fact(), errors.apply(message)));
    }
  }

  /** Runs assertions for their judgements alone, so that they fail, print and store nothing. */
  public static List<Judgement> collect(TestContext context, Runnable assertions) {
    List<Judgement> judgements = new ArrayList<>();
    try {
      run(context.collecting(judgements), assertions);
    } catch (AssertionError foreign) {
      judgements.add(
          new Judgement(
              Judgement.Subject.FIGURE,
              Fact.of("an assertion", "", "", Verdict.BROKEN, ""),
              () -> String.valueOf(foreign.getMessage())));
    } catch (RuntimeException e) {
      if (judgements.stream().noneMatch(judgement -> judgement.verdict() == Verdict.BROKEN)) {
        throw e;
      }
    }
    return judgements;
  }

  /** Runs assertions to their end, and then raises all that were false. A foreign one ends them. */
  public static void softly(TestContext context, Runnable assertions) {
    if (context.isCollecting()) {
      run(context, assertions);
      return;
    }
    List<Throwable> errors = new ArrayList<>();
    try {
      run(context.deferring(errors), assertions);
    } catch (AssertionError | RuntimeException e) {
      errors.add(e);
    }
    if (!errors.isEmpty()) {
      context
          .claims()
          .incrementAndGet(); // An outer block is not empty just because this one failed early.
      raise(context, TestSignals.gravest(errors));
    }
  }

  /** Runs a user's block of claims, and refuses one that makes none, since it could never fail. */
  public static void run(TestContext context, Runnable assertions) {
    long before = context.claims().get();
    CurrentTest.with(
        context,
        () -> {
          assertions.run();
          return context;
        });
    if (context.claims().get() == before) {
      throw new SetupException(
          "The block of claims asserts nothing that planfacts can judge. Call one of its assertions there, on the block's own thread, such as looksUpByIndex(\"orders\"), or hasNode for a condition of your own.");
    }
  }

  private static void raise(TestContext context, Throwable error) {
    if (context.mode() instanceof TestContext.Deferring deferring) {
      deferring.errors().add(error);
    } else {
      ExceptionUtils.rethrow(error);
    }
  }
}
