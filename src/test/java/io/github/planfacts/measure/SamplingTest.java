package io.github.planfacts.measure;

import static io.github.planfacts.assertions.PlanAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.planfacts.Verdict;
import io.github.planfacts.report.timing.Ratio;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When sampling goes on, and when it stops. */
class SamplingTest {
  /** The ratio of "b" to "a" is by turns so many times above and below its centre. */
  private static Rounds swinging(double centre, double swing) {
    AtomicInteger samples = new AtomicInteger();
    DoubleSupplier b = () -> samples.getAndIncrement() % 2 == 0 ? centre * swing : centre / swing;
    return new Rounds(
        "",
        List.of(
            new Variant("a", () -> 1, Optional.empty(), false),
            new Variant("b", b, Optional.empty(), false)),
        Optional.empty());
  }

  @ParameterizedTest
  @CsvSource({
    "2, 1.01, 5, HOLDS",
    "2, 1.3, 7, HOLDS",
    "0.5, 1.3, 7, BROKEN",
    "1.02, 1.3, 120, INCONCLUSIVE"
  })
  void aClaimIsSampledUpToTheFirstLookThatDecidesIt(
      double centre, double swing, int rounds, Verdict verdict) {
    Comparison claim = new Timing(swinging(centre, swing)).faster("a", "b");

    assertThat(claim.verdict()).isEqualTo(verdict);
    assertThat(claim.toString()).endsWith(" " + rounds + " rounds)");
  }

  @ParameterizedTest
  @CsvSource({
    "2, 1.01, 3",
    "0.5, 1.01, 3",
    "1, 1.001, 3",
    "2, 1.3, 5",
    "1.02, 1.01, 120",
    "0.98, 1.01, 120"
  })
  void aReportUntilOneIsFasterOrNeitherIs(double centre, double swing, int rounds) {
    assertThat(new Timing(swinging(centre, swing)).report("a", "b").toString())
        .endsWith(" " + rounds + " rounds)");
  }

  @Test
  void aLookAtTheSamplesSoFarTakesNoMore() {
    assertThat(new Timing(swinging(1, 2)).samples("a").count()).isEqualTo(3);
  }

  @Test
  void aSpentBudgetEndsItButNotBeforeTheFewestRounds() {
    Rounds.Effort effort = new Rounds.Effort(0.01, 5, Duration.ofNanos(1));

    assertThat(swinging(1, 2).settle("a", "b", List.of(), effort, ratio -> false).rounds())
        .isEqualTo(6);
  }

  @Test
  void outliersAreTrimmedFromTenRoundsOn() {
    double[] ten = DoubleStream.of(0, 0, 0, 0, 0, 0, 0, 0, 9, 9).map(Math::exp).toArray();
    double[] nine = DoubleStream.of(ten).limit(9).toArray();

    assertThat(Ratio.of(ten, 0.01).estimate()).isEqualTo(1);
    assertThat(Math.log(Ratio.of(nine, 0.01).estimate())).isCloseTo(1, within(1e-9));
  }

  @Test
  void aControlWidensBothEnds() {
    assertThat(new Ratio(4, 2, 8, 0.01, 5).widened(2)).isEqualTo(new Ratio(4, 1, 16, 0.01, 5));
  }

  @Test
  void anUndecidedClaimSaysHowToDecideIt() {
    assertThatThrownBy(() -> assertThat(new Timing(swinging(1.02, 1.3)).faster("a", "b")).holds())
        .hasMessageContaining("-Dplanfacts.reps");
  }
}
