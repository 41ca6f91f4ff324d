package io.github.planfacts.report.timing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.planfacts.Verdict;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected values are those of Apache Commons Statistics 1.2. */
class StatisticsTest {
  @ParameterizedTest
  @CsvSource({
    "2, 1.1004998864153, 1.4696223328249, 1.1327929912841",
    "3, 1.1016653562324, 1.1402888621283, 1.1136534320177",
    "4, 1.1034944568325, 1.1298951023877, 1.1153487869055",
    "5, 1.1059843042519, 1.1316292759945, 1.1196240210348",
    "7, 1.1057018207450, 1.1185401415774, 1.1136720784689",
    "9, 1.1075404032665, 1.1179134062204, 1.1144336894581",
    "10, 1.1081589299749, 1.1264141854588, 1.1188389693867",
    "15, 1.1089927824244, 1.1206319842117, 1.1167260594400",
    "25, 1.1073257723019, 1.1147004768546, 1.1126229809118",
    "40, 1.1074930047410, 1.1126713270025, 1.1113491837504",
    "70, 1.1075637534123, 1.1112836784655, 1.1103977442409",
    "120, 1.1077701788529, 1.1105038959705, 1.1098773569114",
    "1000, 1.1078707540232, 1.1087779644372, 1.1085796108019"
  })
  void anIntervalKeepsItsBounds(int rounds, double estimate, double claimed, double reported) {
    double[] ratios =
        IntStream.range(0, rounds).mapToDouble(i -> 1.1 + (i * i % 17) / 1000.0).toArray();
    Ratio claim = Ratio.of(ratios, Ratio.CLAIM_ERROR_RATE);
    Ratio report = Ratio.of(ratios, Ratio.REPORT_ERROR_RATE);

    assertThat(new double[] {claim.estimate(), claim.lower(), claim.upper(), report.upper()})
        .containsExactly(
            new double[] {estimate, estimate * estimate / claimed, claimed, reported},
            within(1e-12));
  }

  @Test
  void oneRoundGivesNoInterval() {
    assertThatIllegalArgumentException().isThrownBy(() -> Ratio.of(new double[] {1}, 0.01));
  }

  @Test
  void aSpreadNeedsNoSecondSample() {
    assertThat(spread(new Samples(2))).containsExactly(1, 2, 2, 2, 2);
    assertThat(Arrays.toString(spread(new Samples()))).isEqualTo("[0.0, NaN, NaN, NaN, NaN]");
  }

  @Test
  void aSpreadInterpolatesItsQuantiles() {
    assertThat(spread(new Samples(21, 1, 3, 2, 1)))
        .containsExactly(new double[] {5, 1, 2, 17.4, 5.6}, within(1e-9));
  }

  @Test
  void aRatioPairsTheRoundsThatBothVariantsRan() {
    Samples slow = new Samples(2, 4).with(3, 16).with(4, 1_000);
    Ratio ratio = slow.over(new Samples(1, 2, 1_000, 8));

    assertThat(slow.millis()).containsExactly(2, 4, 16, 1_000);
    assertThat(ratio).hasToString("2x (2 to 2 at 99%, 3 rounds)");
  }

  private static double[] spread(Samples ms) {
    return new double[] {ms.count(), ms.min(), ms.median(), ms.p95(), ms.mean()};
  }

  @Test
  void aRatioFollowsFromTheTwoTimesThatAreShownBesideIt() {
    Random random = new Random(24);
    for (int rounds = 2; rounds < 40; rounds++) {
      Samples one = new Samples(random.doubles(rounds, 1, 100).toArray());
      Samples other = new Samples(random.doubles(rounds + 1, 1, 3).toArray());

      Pairing pairing = one.pairedWith(other, 0.01);

      assertThat(pairing.first() / pairing.second())
          .isCloseTo(pairing.ratio().estimate(), Percentage.withPercentage(1e-6));
      assertThat(pairing.second()).isBetween(1.0, 3.0);
    }
  }

  @Test
  void aMediansIntervalIsThatOfTheSignTest() {
    assertThat(Median.of(new Samples(3, 1, 2)))
        .satisfies(
            few ->
                assertThat(Median.confidenceOf(3)).isCloseTo(0.75, Percentage.withPercentage(1e-6)))
        .extracting(Median::lower, Median::value, Median::upper)
        .containsExactly(1.0, 2.0, 3.0);
    Median many = Median.of(new Samples(IntStream.rangeClosed(1, 15).asDoubleStream().toArray()));
    assertThat(List.of(many.lower(), many.upper())).containsExactly(4.0, 12.0);
    assertThat(Median.confidenceOf(15)).isCloseTo(0.9648, Percentage.withPercentage(0.01));
  }

  @Test
  void aStoppedRunBoundsARatioOnOneSideAndIsNoTime() {
    Samples slow =
        new Samples(1_000).limitedTo(200).with(1, Samples.STOPPED).with(2, Samples.STOPPED);
    Samples fast = new Samples(100, 100, 100);

    assertThat(slow.millis()).containsExactly(1_000);
    assertThat(slow.over(fast)).hasToString("10x (at least 2 at 99%, 3 rounds)");
    assertThat(fast.over(slow)).hasToString("0.1x (at most 0.5 at 99%, 3 rounds)");
    assertThat(slow.over(fast).reaches(1.5)).isEqualTo(Verdict.HOLDS);
    assertThat(slow.over(fast).reaches(50)).isEqualTo(Verdict.INCONCLUSIVE);
  }
}
