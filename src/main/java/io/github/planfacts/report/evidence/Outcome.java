package io.github.planfacts.report.evidence;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.report.run.UnraisedClaim;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How a test ended, as a fact of its own. */
public final class Outcome {
  private Outcome() {}

  /** A false claim outranks all else, however the test went on after it. */
  public static Fact of(String name, Optional<Throwable> thrown, Journal evidence) {
    if (thrown.filter(TestSignals::isFalseClaim).isPresent()) {
      return Fact.of(
          name,
          "",
          "",
          Verdict.BROKEN,
          firstLine(
              TestSignals.parts(thrown.get()).stream()
                  .filter(TestSignals::isFalseClaim)
                  .findFirst()
                  .orElse(thrown.get())));
    }
    Optional<UnraisedClaim> unraised = gravestFirst(evidence).findFirst();
    if (unraised.isPresent()) {
      return Fact.of(name, "", "", unraised.get().verdict(), unraised.get().reason());
    }
    if (thrown.isEmpty()) {
      return evidence.hasOwnClaim()
          ? Fact.of(name, "", "", Verdict.HOLDS, "")
          : Fact.reported(name, "", "", "It makes no claim that planfacts judges.");
    }
    Throwable cause = thrown.get();
    if (TestSignals.isSkipOrUndecided(cause)) {
      boolean skipped = TestSignals.isSkip(cause) && undecided(evidence).isEmpty();
      return Fact.of(
          name, "", "", skipped ? Verdict.SKIPPED : Verdict.INCONCLUSIVE, firstLine(cause));
    }
    return Fact.of(name, "", "", Verdict.INCONCLUSIVE, "Set-up error: " + firstLine(cause));
  }

  /** What must end the test, beside what it threw, so that JUnit's verdict is that of our files. */
  public static Optional<Throwable> unthrown(
      Optional<Throwable> thrown, Journal evidence, Configuration configuration) {
    List<Throwable> errors = new ArrayList<>();
    ofOtherThreads(evidence).ifPresent(errors::add);
    ofUnasserted(thrown, evidence).ifPresent(errors::add);
    if (thrown.isEmpty() && evidence.unraised().isEmpty()) {
      undecided(evidence)
          .ifPresent(fact -> errors.add(TestSignals.inconclusive(configuration, fact.name())));
    }
    return errors.isEmpty() ? Optional.empty() : Optional.of(TestSignals.gravest(errors));
  }

  /** The error for a claim that was false on another thread, and that the test never received. */
  public static Optional<Throwable> ofOtherThreads(Journal evidence) {
    return gravestFirst(evidence).flatMap(claim -> claim.error().get().stream()).findFirst();
  }

  private static Stream<UnraisedClaim> gravestFirst(Journal evidence) {
    return evidence.unraised().stream()
        .sorted(Comparator.comparing(claim -> claim.verdict() != Verdict.BROKEN));
  }

  private static Optional<Fact> undecided(Journal evidence) {
    return evidence.facts().stream()
        .filter(fact -> fact.verdict() == Verdict.INCONCLUSIVE)
        .findFirst();
  }

  /**
   * The error for claims that the test measured and never asserted. If an inconclusive claim ended
   * it first, a false one among the others must not be lost.
   */
  private static Optional<Throwable> ofUnasserted(Optional<Throwable> thrown, Journal evidence) {
    List<Fact> unread = evidence.unreadVerdicts();
    if (thrown.isEmpty() && !unread.isEmpty()) {
      return Optional.of(
          new SetupException(
              "Measured as a claim but never asserted: %s. End with assertThat(...).holds() or .exists(), call a guard's holds(), or use a report method."
                  .formatted(unread.stream().map(Fact::name).collect(Collectors.joining("; ")))));
    }
    if (thrown.filter(TestSignals::isSkipOrUndecided).isEmpty()) {
      return Optional.empty();
    }
    List<Fact> broken = unread.stream().filter(fact -> fact.verdict() == Verdict.BROKEN).toList();
    broken.forEach(evidence::onFact);
    return broken.stream()
        .findFirst()
        .map(
            fact ->
                new AssertionError(
                    "[%s] This claim is false, and the test ended before it was asserted: %s"
                        .formatted(fact.name(), fact.detail())));
  }

  public static String firstLine(Throwable cause) {
    String message = Objects.toString(cause.getMessage(), cause.toString()).strip();
    // AssertJ's own messages spread one sentence over several lines.
    String line = message.lines().findFirst().filter(first -> first.length() > 40).orElse(message);
    return Text.brief(line, 700);
  }
}
