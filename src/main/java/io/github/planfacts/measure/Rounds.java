package io.github.planfacts.measure;

import io.github.planfacts.SetupException;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.report.timing.Ratio;
import io.github.planfacts.report.timing.Samples;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Times variants in rounds and keeps the samples. Every second round reverses the order of the one
 * before.
 */
final class Rounds {
  /** A statement this quick would mostly wait for the caches that other work has emptied. */
  private static final double QUICK_MILLIS = 50;

  private final String prefix;
  private final Map<String, Variant> variants;
  private final Optional<Long> fixedCount;
  private final long firstCount;
  private final Map<String, Samples> samples = new LinkedHashMap<>();
  private final Map<Set<String>, Long> extraNanosByPair = new HashMap<>();
  private int count;

  /**
   * Creates the rounds. Nothing runs until a result is asked for.
   *
   * @param prefix goes before each variant's name in the evidence
   * @param fixedCount if present, exactly this many rounds run, whether or not a ratio is settled
   */
  Rounds(String prefix, List<Variant> variants, Optional<Long> fixedCount) {
    this(prefix, variants, fixedCount, Ratio.LOOKS.get(0));
  }

  /**
   * Creates rounds that start with {@code firstCount} shared rounds, for callers that want more
   * than a verdict needs.
   */
  Rounds(String prefix, List<Variant> variants, Optional<Long> fixedCount, long firstCount) {
    this.firstCount = fixedCount.orElse(firstCount);
    this.prefix = prefix;
    this.variants = Names.index(variants, Variant::name);
    this.fixedCount = fixedCount;
    Variant.requireComparable(prefix, variants);
    this.variants.keySet().forEach(name -> samples.put(name, new Samples()));
  }

  /**
   * The error rate of an interval, the fewest rounds that it may rest on, and the time that the
   * extra rounds of one pair may take.
   */
  record Effort(double errorRate, int fewestRounds, Duration budget) {}

  String prefix() {
    return prefix;
  }

  Variant variant(String name) {
    return Names.find(variants, name);
  }

  /** Unlike {@link #samples}, this runs nothing and tells no one. */
  Samples soFar(String name) {
    return Names.find(samples, name);
  }

  Samples samples(String name) {
    variant(name);
    return sampling(() -> Names.find(samples, name));
  }

  /**
   * Returns the time of {@code slow} divided by that of {@code fast}. All variants share the first
   * rounds. After those only these two run, and the controls, until the ratio is settled, the last
   * of {@link Ratio#LOOKS} is reached or the budget is spent.
   */
  Ratio settle(
      String fast, String slow, List<String> controls, Effort effort, Predicate<Ratio> settled) {
    List<Variant> pair =
        Stream.concat(Stream.of(fast, slow), controls.stream()).map(this::variant).toList();
    if (fast.equals(slow)) {
      throw new SetupException("'" + fast + "' cannot be compared with itself. Name two variants.");
    }
    return sampling(
        () -> {
          Ratio ratio = ratio(fast, slow, effort);
          while (fixedCount.isEmpty() && ratio.rounds() < effort.fewestRounds()) {
            runRound(pair);
            ratio = ratio(fast, slow, effort);
          }
          for (int look : fixedCount.isPresent() ? List.<Integer>of() : Ratio.LOOKS) {
            if (look > ratio.rounds() && !settled.test(ratio)) {
              extend(pair, look - ratio.rounds(), effort.budget());
              ratio = ratio(fast, slow, effort);
            }
          }
          return ratio;
        });
  }

  private void extend(List<Variant> pair, int more, Duration budget) {
    Set<String> key = Set.of(pair.get(0).name(), pair.get(1).name());
    for (int i = 0; i < more && extraNanosByPair.getOrDefault(key, 0L) < budget.toNanos(); i++) {
      long start = System.nanoTime();
      runRound(pair);
      extraNanosByPair.merge(key, System.nanoTime() - start, Long::sum);
    }
  }

  /** The samples go to whichever test asks, however the sampling ends. */
  private <T> T sampling(Supplier<T> work) {
    try {
      return Progress.during(
          "Timing " + prefix + String.join(", ", variants.keySet()),
          () -> {
            runFirstRounds();
            return work.get();
          });
    } finally {
      tell(CurrentTest.listener());
    }
  }

  /** Replaces a variant with one of the same name whose runs are stopped at the limit. */
  void limit(Variant stopping, Duration limit) {
    variants.put(stopping.name(), stopping);
    samples.put(stopping.name(), soFar(stopping.name()).limitedTo(Variant.millis(limit)));
  }

  /** One round of all the variants, for a caller that runs other work between two rounds. */
  void runAfterOtherWork() {
    for (Variant variant : variants.values()) {
      if (count == 0) {
        variant.warmUp();
      } else if (Names.find(samples, variant.name()).median() < QUICK_MILLIS) {
        variant.sample();
      }
    }
    runRound(List.copyOf(variants.values()));
  }

  private void runFirstRounds() {
    if (count == 0) {
      variants.values().forEach(Variant::warmUp);
    }
    while (count < firstCount) {
      runRound(List.copyOf(variants.values()));
    }
  }

  private void runRound(List<Variant> participants) {
    List<Variant> order = new ArrayList<>(variants.values());
    order.retainAll(participants);
    if (order.size() > 2) {
      // Without rotation, only the first and last variants would ever run twice in a row, and so
      // gain from warmer processor caches.
      Collections.rotate(order, count / 2);
    }
    if (count % 2 == 1) {
      Collections.reverse(order);
    }
    Map<String, Double> round = new HashMap<>();
    order.forEach(variant -> round.put(variant.name(), variant.sample()));
    round.forEach(
        (name, millis) -> samples.put(name, Names.find(samples, name).with(count, millis)));
    count++;
  }

  private Ratio ratio(String fast, String slow, Effort effort) {
    return Names.find(samples, slow).over(Names.find(samples, fast), effort.errorRate());
  }

  private void tell(EvidenceListener listener) {
    variants.values().forEach(variant -> variant.plan().ifPresent(listener::onPlan));
    if (count > 0) {
      Map<String, Samples> labelled = new LinkedHashMap<>();
      samples.forEach((name, taken) -> labelled.put(prefix + name, taken));
      listener.onSamples(labelled);
    }
  }
}
