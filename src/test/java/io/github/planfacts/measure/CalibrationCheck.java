package io.github.planfacts.measure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.Verdict;
import io.github.planfacts.measure.builds.Latency;
import io.github.planfacts.measure.builds.PerServer;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * How often the real sampling and its early stopping go wrong, on seeded noise. docs/internals.md
 * has the figures that this prints.
 */
class CalibrationCheck {
  private static final int TRIALS = 4_000;

  /** A machine, as the factor by which it stretches each sample in turn. All have 3% of jitter. */
  enum Noise {
    JITTER,
    SKEW,
    OUTLIERS,
    STALLS,
    DRIFT,
    SPELLS,
    ORDER;

    DoubleSupplier machine(Random random) {
      AtomicInteger samples = new AtomicInteger();
      AtomicBoolean slowSpell = new AtomicBoolean();
      return () ->
          Math.exp(0.03 * random.nextGaussian())
              * beyondJitter(random, samples.getAndIncrement(), slowSpell);
    }

    private double beyondJitter(Random random, int sample, AtomicBoolean slowSpell) {
      return switch (this) {
        case JITTER -> 1;
        case SKEW -> 1 + 0.3 * random.nextExponential();
        case OUTLIERS -> random.nextInt(20) == 0 ? 2 + 8 * random.nextDouble() : 1;
        case STALLS -> random.nextBoolean() ? 3 : 1;
        case DRIFT -> Math.pow(1.02, sample);
        case SPELLS -> {
          slowSpell.set(slowSpell.get() ^ (random.nextInt(10) == 0));
          yield slowSpell.get() ? 1.5 : 1;
        }
        case ORDER -> sample % 2 == 0 ? 1.1 : 1;
      };
    }
  }

  private static Rounds rounds(DoubleSupplier machine, double trueSpeedUp, long firstRounds) {
    return new Rounds(
        "",
        List.of(
                new Variant("a", machine, Optional.empty(), true),
                new Variant("b", () -> trueSpeedUp * machine.getAsDouble(), Optional.empty(), true),
                new Variant("twin", machine, Optional.empty(), true))
            .subList(0, firstRounds > 3 ? 3 : 2),
        Optional.empty(),
        firstRounds);
  }

  private static double percent(String what, Noise noise, Predicate<DoubleSupplier> trial) {
    Random random = new Random(2026);
    double percent =
        100.0
            * (double)
                IntStream.range(0, TRIALS).filter(i -> trial.test(noise.machine(random))).count()
            / TRIALS;
    System.out.println("CALIBRATION " + noise + ", " + what + ": " + percent + "%");
    return percent;
  }

  private static boolean faster(Timing timing, String first, String second) {
    return timing.faster(first, second).verdict() == Verdict.HOLDS;
  }

  @ParameterizedTest
  @EnumSource
  void equalVariantsAreCalledDifferentAtMostOnceInAHundred(Noise noise) {
    assertThat(
            percent(
                "equal called different",
                noise,
                machine -> {
                  Timing timing = new Timing(rounds(machine, 1, 3));
                  return faster(timing, "a", "b") || faster(timing, "b", "a");
                }))
        .isLessThanOrEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource
  void norDoesTheTableOfTwoBuilds(Noise noise) {
    assertThat(
            percent(
                "equal builds called different",
                noise,
                machine -> {
                  Timing timing =
                      new Timing(
                          rounds(machine, 1, 24), Optional.of(new Timing.Control("b", "twin")));
                  // The gate may take more rounds, and the table then shows them all.
                  timing.noSlower("a", "b", 1.25);
                  return new Latency(new PerServer<>("b", "a", "twin").map(timing::samples))
                      .reading()
                      .matches("faster|slower");
                }))
        .isLessThanOrEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource
  void aClaimAtItsVeryLimitIsSeldomDecided(Noise noise) {
    assertThat(
            percent(
                "decided at the limit",
                noise,
                machine ->
                    new Timing(rounds(machine, 1.05, 3)).noSlower("b", "a", 1.05).verdict()
                        != Verdict.INCONCLUSIVE))
        .isLessThanOrEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"SKEW", "STALLS"})
  void aTenthsDifferenceIsFoundNineTimesInTen(Noise noise) {
    assertThat(found(noise, "a", "b")).isGreaterThanOrEqualTo(90);
  }

  @ParameterizedTest
  @EnumSource(names = {"SKEW", "STALLS"})
  void underHeavyNoiseItIsOftenMissedButSeldomReversed(Noise noise) {
    assertThat(found(noise, "b", "a")).isLessThanOrEqualTo(found(noise, "a", "b") / 20);
  }

  private static double found(Noise noise, String first, String second) {
    return percent(
        "10% apart, " + first + " called faster",
        noise,
        machine -> faster(new Timing(rounds(machine, 1.1, 3)), first, second));
  }
}
