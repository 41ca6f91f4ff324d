package io.github.planfacts.report.judgement;

import io.github.planfacts.Verdict;
import java.util.List;
import java.util.function.Supplier;

/**
 * What a check found about one claim. Making one has no effect: {@code Enforcement} decides later
 * whether it fails a test, skips it, or is only reported.
 *
 * @param explanation writes the message for a claim that does not hold, only when it is needed
 * @param plans those that the claim is about, for the report to draw
 */
public record Judgement(
    Subject subject, Fact fact, Supplier<String> explanation, List<Focus> plans) {
  public Judgement(Subject subject, Fact fact, Supplier<String> explanation) {
    this(subject, fact, explanation, List.of());
  }

  /** What the claim is about, which decides the settings that apply to it. */
  public enum Subject {
    PLAN,
    TIMING,
    FIGURE
  }

  /** The same judgement, about these plans. */
  public Judgement about(List<Focus> others) {
    return new Judgement(subject, fact, explanation, others);
  }

  public Verdict verdict() {
    return fact.verdict();
  }

  public boolean holds() {
    return verdict() == Verdict.HOLDS;
  }

  /** The verdict on several claims together, which holds if there are none. */
  public static Verdict worstOf(List<Judgement> judgements) {
    return judgements.stream().map(Judgement::verdict).reduce(Verdict.HOLDS, Judgement::worse);
  }

  /** Of two judgements on one claim, the one that counts. */
  public Judgement orWorse(Judgement other) {
    return worse(verdict(), other.verdict()) == verdict() ? this : other;
  }

  /** Broken outranks inconclusive. */
  public static Verdict worse(Verdict one, Verdict other) {
    return one == Verdict.HOLDS || other == Verdict.BROKEN ? other : one;
  }
}
