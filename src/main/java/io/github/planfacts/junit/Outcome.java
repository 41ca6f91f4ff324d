package io.github.planfacts.junit;

import io.github.planfacts.Verdict;
import io.github.planfacts.internal.Config;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Fact;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.opentest4j.TestAbortedException;

/** How a test ended, as a fact of its own. */
final class Outcome {
  private Outcome() {}

  static Fact of(String name, Optional<Throwable> thrown, List<Fact> facts) {
    if (thrown.map(TestAbortedException.class::isInstance).orElse(true) && wasOnlyReported(facts)) {
      return new Fact(
          name, "", "", "", Verdict.BROKEN, "Not failed, since planfacts.guards=report");
    }
    if (thrown.isEmpty()) {
      return new Fact(name, "", "", "", Verdict.HOLDS, "");
    }
    Throwable cause = thrown.get();
    if (!(cause instanceof AssertionError || cause instanceof TestAbortedException)) {
      return new Fact(name, "", "", "", Verdict.INCONCLUSIVE, "Set-up error: " + firstLine(cause));
    }
    Verdict verdict = cause instanceof AssertionError ? Verdict.BROKEN : Verdict.SKIPPED;
    if (facts.stream().anyMatch(fact -> fact.verdict() == Verdict.INCONCLUSIVE)) {
      verdict = Verdict.INCONCLUSIVE;
    }
    return new Fact(name, "", "", "", verdict, firstLine(cause));
  }

  /** Whether a claim was false, and {@code planfacts.guards=report} let the test go on. */
  static boolean wasOnlyReported(List<Fact> facts) {
    return Config.reportOnly() && facts.stream().anyMatch(fact -> fact.verdict() == Verdict.BROKEN);
  }

  static String firstLine(Throwable cause) {
    String message = Objects.toString(cause.getMessage(), cause.toString()).strip();
    // AssertJ's own messages spread one sentence over several lines.
    String line = message.lines().findFirst().filter(first -> first.length() > 40).orElse(message);
    return Text.brief(line, 300);
  }
}
