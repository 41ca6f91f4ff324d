package io.github.planfacts.measure;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.support.Given;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.opentest4j.TestAbortedException;

/** The sampling and the verdicts, on made-up samples. */
class TimingTest {
  private final Random random = new Random(2026);

  private static Timing timing(Optional<Long> reps, DoubleSupplier a, DoubleSupplier b) {
    return new Timing(
        new Rounds(
            "",
            List.of(
                new Variant("a", a, Optional.empty(), true),
                new Variant("b", b, Optional.empty(), true)),
            reps));
  }

  private static Timing timing(DoubleSupplier a, DoubleSupplier b) {
    return timing(Optional.empty(), a, b);
  }

  /** Skewed, and one sample in twenty is an outlier. */
  private DoubleSupplier noisy(double millis, double spread) {
    return () ->
        millis * Math.exp(spread * random.nextGaussian()) * (random.nextInt(20) == 0 ? 3 : 1);
  }

  @Test
  void warmsUpThenAlternatesAndStopsOnceSettled() {
    StringBuilder order = new StringBuilder();
    Timing timing =
        timing(
            () -> order.append('a').length() == 1 ? 1e6 : 1,
            () -> order.append('b').length() + 1e3);

    Comparison comparison = timing.faster("a", "b", 20);

    assertThat(order).hasToString("ab" + "ab" + "ba" + "ab" + "ba" + "ab");
    assertThat(comparison.verdict()).isEqualTo(Verdict.HOLDS);
    assertThat(timing.median("a")).hasMillis(1);
  }

  @Test
  void givenRepetitionsReplaceSamplingUntilSettled() {
    assertThat(timing(Optional.of(17L), () -> 1, () -> 9).faster("a", "b").toString())
        .endsWith(" 17 rounds)");
    assertThat(timing(Optional.of(3L), noisy(1, 1), noisy(1, 1)).faster("a", "b").toString())
        .endsWith(" 3 rounds)");
  }

  @Test
  void aResetRunsBeforeEachSampleAndIsNotTimed() {
    StringBuilder order = new StringBuilder();
    Timing timing =
        Timing.of(
            Variant.of("quick", () -> order.append('q'))
                .after(
                    () -> {
                      order.append('r');
                      Thread.sleep(30);
                    }),
            Variant.of("slow", () -> Thread.sleep(5)));

    assertThat(timing.faster("quick", "slow")).holds();
    assertThat(order).matches("(rq){4,}");
  }

  @Test
  void theIntervalIsStudentsOnLogarithms() {
    Ratio ratio = Ratio.of(DoubleStream.of(1, 2, 3).map(Math::exp).toArray(), 0.05);

    assertThat(Math.log(ratio.estimate())).isCloseTo(2, within(1e-9));
    assertThat(Math.log(ratio.upper())).isCloseTo(2 + 4.3027 / Math.sqrt(3), within(1e-3));
  }

  @Test
  void threeVariantsTakeEveryOrder() {
    List<String> order = new ArrayList<>();
    List<Variant> variants =
        Stream.of("a", "b", "c")
            .map(name -> new Variant(name, () -> order.add(name) ? 1 : 0, Optional.empty(), false))
            .toList();

    new Rounds("", variants, Optional.of(6L)).samples("a");

    assertThat(String.join("", order).split("(?<=\\G...)")).hasSize(6).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource({"1.0, HOLDS", "1.05, HOLDS", "1.09, INCONCLUSIVE", "0.92, INCONCLUSIVE"})
  void aControlThatDiffersByAsMuchVoidsAVerdict(double twin, Verdict verdict) {
    List<Variant> variants =
        List.of(
            new Variant("a", () -> 1 / 1.1, Optional.empty(), false),
            new Variant("b", () -> 1, Optional.empty(), false),
            new Variant("twin", () -> twin, Optional.empty(), false));
    Timing timing =
        new Timing(
            new Rounds("", variants, Optional.empty()),
            Optional.of(new Timing.Control("b", "twin")));

    assertThat(timing.faster("a", "b").verdict()).isEqualTo(verdict);
  }

  @Test
  void aFalseClaimFails() {
    assertThatThrownBy(() -> assertThat(timing(() -> 1, () -> 2).faster("a", "b", 5)).holds())
        .isInstanceOf(AssertionError.class)
        .hasMessage(
            "[a against b] Expected a speed-up of at least 5x, but measured 2x (2 to 2 at 99.9%, 5 rounds).");
    assertThat(timing(() -> 1, () -> 1.01).faster("a", "b", 1).verdict()).isEqualTo(Verdict.BROKEN);
  }

  @Test
  void noSlowerAllowsWhatItIsToldAndNoMore() {
    assertThat(timing(() -> 1.04, () -> 1).noSlower("a", "b", 1.05)).holds();
    assertThatThrownBy(
            () -> assertThat(timing(() -> 1.06, () -> 1).noSlower("a", "b", 1.05)).holds())
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("at least 0.952x (no more than 5% slower), but measured 0.943x");
    assertThatThrownBy(() -> timing(() -> 1, () -> 1).noSlower("a", "b", 0.05))
        .hasMessageContaining("give 1.05");
  }

  @Test
  void anUndecidedClaimAbortsAndUnderStrictFails() {
    Comparison undecided = timing(noisy(1, 1), noisy(1, 1)).faster("a", "b");

    assertThatThrownBy(() -> assertThat(undecided).holds())
        .isInstanceOf(TestAbortedException.class)
        .hasMessageStartingWith("Inconclusive: [a against b]");
    assertThatThrownBy(
            () -> Given.setting("planfacts.timings", "strict", () -> assertThat(undecided).holds()))
        .isInstanceOf(AssertionError.class);
  }

  @Test
  void whatCannotBeJudgedIsRefused() {
    Timing timing = timing(() -> 1, () -> 2);

    assertThatThrownBy(() -> assertThat(timing.report("a", "b")).holds())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("only reported");
    assertThatThrownBy(() -> timing.faster("a", "a")).hasMessageContaining("itself");
    assertThatThrownBy(() -> timing.faster("a", "bb")).hasMessageContaining("Did you mean 'b'?");
    assertThatThrownBy(() -> timing.faster("b", "a", 0.1)).hasMessageContaining("1 or more");
  }
}
