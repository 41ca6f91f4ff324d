package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.rules.Candidate;
import io.github.planfacts.audit.rules.Diagnosis;
import io.github.planfacts.audit.rules.Rules;
import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.trial.TriedFix;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tries candidates on one statement, each in a trial of its own. */
final class Prover {
  private static final int MOST_CANDIDATES = 8;

  /** No right, a read-only session, an object in use, a missing extension, a lack of resources. */
  private static final Pattern REFUSAL =
      Pattern.compile("42501|42809|25...|55...|0A000|58P01|53...|57014|40...");

  /** After a wait for a lock or for an index, the next candidate would take as long. */
  private static final Set<String> WAITS = Set.of("55P03", "57014");

  private final Executor executor;
  private final Sql sql;
  private final Duration limit;
  private final Execution before;
  private final List<Candidate> earlier;
  private final Map<String, Attempt> attempts = new HashMap<>();
  private final Optional<String> obstacle;
  private Optional<Attempt> refusalOfAll;

  /**
   * Candidates are compared with {@code before}, which ran with the earlier fixes.
   *
   * @param obstacle why nothing can be tried, if that is so
   */
  Prover(
      Executor executor,
      Sql sql,
      Duration limit,
      Execution before,
      List<Candidate> earlier,
      Optional<String> obstacle) {
    this.executor = executor;
    this.sql = sql;
    this.limit = limit;
    this.before = before;
    this.earlier = earlier;
    this.obstacle = obstacle;
    this.refusalOfAll = obstacle.map(Attempt.Refused::new);
  }

  Execution before() {
    return before;
  }

  /** Goes on with this fix in place too. */
  Prover after(Attempt.Made fix) {
    List<Candidate> all = Stream.concat(earlier.stream(), Stream.of(fix.candidate())).toList();
    return new Prover(executor, sql, limit, fix.after(), all, obstacle);
  }

  List<Diagnosis> diagnoses(Waste waste) throws SQLException {
    return Rules.diagnose(executor.detailsOf(sql, limit).addTo(waste, before));
  }

  /** Tries them in order, until one helps and leaves no waste on the table. */
  List<Attempt> attempt(List<Candidate> candidates, String table) throws SQLException {
    List<Attempt> all = new ArrayList<>();
    for (Candidate candidate :
        candidates.subList(0, Math.min(candidates.size(), MOST_CANDIDATES))) {
      Attempt attempt = attempt(candidate);
      all.add(attempt);
      if (attempt instanceof Attempt.Made made && made.helps() && !made.after().wastesOn(table)) {
        return List.of(made);
      }
    }
    return all;
  }

  /** The smallest that helps, unless a larger one is far better again. */
  static Optional<Attempt.Made> best(List<Attempt> attempts) {
    List<Attempt.Made> helping = made(attempts).filter(Attempt.Made::helps).toList();
    return helping.stream()
        .filter(
            one ->
                helping.stream()
                    .noneMatch(other -> other.after().cost().isFarBelow(one.after().cost())))
        .findFirst()
        .or(() -> helping.stream().findFirst());
  }

  static Stream<Attempt.Made> made(List<Attempt> attempts) {
    return attempts.stream()
        .flatMap(
            attempt -> attempt instanceof Attempt.Made made ? Stream.of(made) : Stream.empty());
  }

  Attempt attempt(Candidate candidate) throws SQLException {
    Attempt attempt = attempts.get(candidate.sql());
    if (attempt == null) {
      attempt = refusalOfAll.isPresent() ? refusalOfAll.get() : tried(candidate);
      attempts.put(candidate.sql(), attempt);
    }
    return attempt;
  }

  private Attempt tried(Candidate candidate) throws SQLException {
    Candidate all = Candidate.of(Stream.concat(earlier.stream(), Stream.of(candidate)).toList());
    if (before.basis() == Execution.Basis.ESTIMATED
        && candidate.statements().stream().allMatch(statement -> statement.startsWith("ANALYZE"))) {
      return new Attempt.Impossible(); // There are no rows to take new statistics of.
    }
    boolean wasStopped = before.basis() == Execution.Basis.STOPPED;
    try {
      // What ends in a fifth of the time at which it was stopped has been helped.
      Execution after =
          executor.run(
              sql.under(sql.conditions().withFix(all.statements(), all.tables())),
              wasStopped ? limit.dividedBy((long) Cost.GAIN) : limit);
      boolean ended = after.basis() == Execution.Basis.MEASURED;
      boolean helps =
          wasStopped
              ? (ended && isAnotherPlan(after))
                  || Cost.GAIN * after.estimatedCost() <= before.estimatedCost()
              : ended ? after.cost().isFarBelow(before.cost()) : isCheaperByEstimates(after);
      return new Attempt.Made(candidate, after, helps);
    } catch (TriedFix.Failure e) {
      String state = String.valueOf(e.getSQLState());
      if (!REFUSAL.matcher(state).matches()) {
        return new Attempt.Impossible();
      }
      Attempt refused =
          new Attempt.Refused(
              String.valueOf(e.getMessage())
                  .lines()
                  .findFirst()
                  .orElse("")
                  .replaceFirst("^\\p{L}+ ?: ", ""));
      refusalOfAll = Optional.of(refused).filter(any -> WAITS.contains(state));
      return refused;
    }
  }

  private boolean isCheaperByEstimates(Execution after) {
    return after.basis() == Execution.Basis.ESTIMATED
        && Cost.GAIN * after.estimatedCost() <= before.estimatedCost();
  }

  /**
   * The same plan may end sooner only because a lock has gone, unless the work was in a trigger.
   */
  private boolean isAnotherPlan(Execution after) {
    return !after.plan().shape().equals(before.plan().shape()) || before.hasNestedWaste();
  }
}
