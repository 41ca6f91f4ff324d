package io.github.planfacts.assertions;

import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Fact;
import io.github.planfacts.measure.Comparison;

/** The assertion about a claimed speed-up. */
public final class ComparisonAssert extends ClaimAssert<ComparisonAssert, Comparison> {
  ComparisonAssert(Comparison actual) {
    super(actual, ComparisonAssert.class);
  }

  /**
   * Passes if the whole interval reaches the claimed speed-up, and fails if none of it does. In
   * between it aborts the test, or under {@code planfacts.timings=strict} fails.
   *
   * <pre>{@code
   * assertThat(timing.faster("b-tree", "no index", 20)).holds(); // passes
   * assertThat(timing.faster("no index", "b-tree")).holds();     // fails
   * }</pre>
   */
  public ComparisonAssert holds() {
    String claim =
        actual.claimed() < 1
            ? "at least %sx (no more than %s%% slower)"
                .formatted(
                    Text.significant(actual.claimed(), 3),
                    Text.significant(100 / actual.claimed() - 100, 3))
            : "at least " + Text.grouped(actual.claimed()) + "x";
    return conclude(
        new Finding(
            Fact.name(actual.name(), "speed-up"),
            Text.plain(actual.speedUp()),
            "x",
            actual + "; expected " + claim),
        actual.verdict(),
        () ->
            "[%s] Expected a speed-up of %s, but measured %s.%s"
                .formatted(
                    actual.name(),
                    claim,
                    actual,
                    actual.lower() < actual.claimed() && actual.claimed() <= actual.upper()
                        ? advice(actual.verdict())
                        : ""));
  }
}
