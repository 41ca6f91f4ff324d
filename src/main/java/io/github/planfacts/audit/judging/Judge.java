package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.rules.Candidate;
import io.github.planfacts.audit.rules.Cause;
import io.github.planfacts.audit.rules.Diagnosis;
import io.github.planfacts.audit.rules.Rules;
import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.Waste;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides which wastes of one execution are findings. A waste is one if a fix ends it, or if it is
 * most of the work.
 */
final class Judge {
  private static final int MOST_WASTES = 4;
  private static final int MOST_FIXES = 3;

  /** Nothing is tried unless this share of the statement's work is lost. */
  private static final double WORTH_TRYING = 0.5;

  /** What cannot be tried has to promise the same gain as a fix must show. */
  private static final double WORTH_TELLING = 1 - 1 / Cost.GAIN;

  private static final double OWN_PART = 0.1;

  private final Execution execution;
  private final List<Conclusion> earlier;
  private final Prover prover;

  /** A candidate that did not help by itself, and may with those for the other wastes. */
  private record Part(Waste waste, Diagnosis diagnosis, Candidate candidate) {}

  Judge(Prover prover, List<Conclusion> earlier) {
    this.prover = prover;
    this.execution = prover.before();
    this.earlier = earlier;
  }

  /** The earlier conclusions, and all that follow. */
  List<Conclusion> conclusions() throws SQLException {
    if (execution.lostShare() < WORTH_TRYING || earlier.size() >= MOST_FIXES) {
      return earlier;
    }
    List<Part> parts = new ArrayList<>();
    List<Conclusion> untried = new ArrayList<>();
    List<Waste> open =
        execution.wastes().stream()
            .filter(
                waste ->
                    earlier.stream()
                        .noneMatch(conclusion -> conclusion.waste().table().equals(waste.table())))
            .sorted(Comparator.comparingDouble(waste -> -waste.lost().weight()))
            .limit(MOST_WASTES)
            .toList();
    for (Waste waste : open) {
      Optional<Conclusion> conclusion = conclude(waste, parts);
      if (conclusion.flatMap(Conclusion::fix).isPresent()) {
        return goOn(List.of(conclusion.orElseThrow()));
      }
      // One aggregate or one join may waste the rows of several tables.
      conclusion
          .filter(next -> untried.stream().noneMatch(next::hasTheReasonOf))
          .ifPresent(untried::add);
    }
    if (parts.size() > 1
        && prover.attempt(Candidate.of(parts.stream().map(Part::candidate).toList()))
            instanceof Attempt.Made all
        && all.helps()) {
      return goOn(together(parts, all));
    }
    return Stream.concat(earlier.stream(), untried.stream()).toList();
  }

  /** A fix may leave waste on another table, which is then judged with that fix in place. */
  private List<Conclusion> goOn(List<Conclusion> fixed) throws SQLException {
    return new Judge(
            prover.after(fixed.get(0).fix().orElseThrow()),
            Stream.concat(earlier.stream(), fixed.stream()).toList())
        .conclusions();
  }

  /** Leaves out each part that the others do as well without. */
  private List<Conclusion> together(List<Part> parts, Attempt.Made all) throws SQLException {
    for (Part part : parts.size() > 2 ? parts : List.<Part>of()) {
      List<Part> others = parts.stream().filter(other -> !other.equals(part)).toList();
      if (prover.attempt(Candidate.of(others.stream().map(Part::candidate).toList()))
              instanceof Attempt.Made fewer
          && fewer.helps()) {
        return together(others, fewer);
      }
    }
    return parts.stream()
        .map(part -> conclusion(part.waste(), part.diagnosis(), Optional.of(all), Optional.empty()))
        .toList();
  }

  /**
   * Takes the first diagnosis whose candidate helps, or that stands without one. Plain waste that
   * no candidate ends keeps the first diagnosis that has other advice.
   */
  private Optional<Conclusion> conclude(Waste waste, List<Part> parts) throws SQLException {
    boolean anIndexFailed = false;
    boolean isPlain = earlier.isEmpty() && isMostOfTheWork(waste) && Rules.isPlain(waste);
    Optional<Conclusion> unproved = Optional.empty();
    for (Diagnosis diagnosis : prover.diagnoses(waste)) {
      List<Attempt> attempts = prover.attempt(diagnosis.candidates(), waste.table());
      Optional<Attempt.Made> fix = Prover.best(attempts);
      if (fix.isPresent()) {
        return Optional.of(conclusion(waste, diagnosis, fix, Optional.empty()));
      }
      List<Attempt.Made> inVain = Prover.made(attempts).toList();
      Optional<String> obstacle =
          attempts.stream()
              .flatMap(
                  attempt ->
                      attempt instanceof Attempt.Refused refused
                          ? Stream.of(refused.why())
                          : Stream.empty())
              .findFirst();
      Conclusion bare = conclusion(waste, diagnosis, Optional.empty(), obstacle);
      if (inVain.isEmpty() && stands(waste, diagnosis, obstacle.isPresent(), anIndexFailed)) {
        return Optional.of(bare);
      }
      Optional<Attempt.Made> ending =
          inVain.stream().filter(made -> !made.after().wastesOn(waste.table())).findFirst();
      // An index that ends this waste has failed only because the rest of the work is as large.
      isPlain &= ending.isEmpty();
      boolean triedIndexes =
          inVain.stream().anyMatch(made -> made.candidate().changesTheDatabase());
      if (triedIndexes && !anIndexFailed && diagnosis.cause() != Cause.STALE_STATISTICS) {
        anIndexFailed = true;
        parts.add(new Part(waste, diagnosis, ending.orElse(inVain.get(0)).candidate()));
      }
      boolean isRefuted =
          !inVain.isEmpty()
              && !triedIndexes
              && diagnosis.cause() != Cause.LIMIT_HOPES_FOR_EARLY_ROWS;
      if (anIndexFailed && !isRefuted && unproved.isEmpty() && diagnosis.advice().isPresent()) {
        unproved = Optional.of(bare.afterIndexesInVain());
      }
    }
    return isPlain ? unproved : Optional.empty();
  }

  private boolean isMostOfTheWork(Waste waste) {
    return execution.lostShare() >= WORTH_TELLING
        && waste.lost().shareOf(execution.cost()) >= OWN_PART;
  }

  private boolean stands(Waste waste, Diagnosis diagnosis, boolean refused, boolean anIndexFailed) {

    if (!isMostOfTheWork(waste)) {
      return false;
    }
    if (diagnosis.cause() == Cause.STALE_STATISTICS) {
      return refused && Rules.statisticsAreToBlame(waste);
    }
    if (anIndexFailed && !Rules.survivesFailedIndex(diagnosis.cause(), waste)) {
      return false;
    }
    return (refused || diagnosis.advice().isPresent())
        && (diagnosis.candidates().isEmpty() || waste.couldBeFetchedByIndex());
  }

  private Conclusion conclusion(
      Waste waste, Diagnosis diagnosis, Optional<Attempt.Made> fix, Optional<String> obstacle) {
    return new Conclusion(waste, diagnosis, execution, fix, obstacle, !earlier.isEmpty(), false);
  }
}
