package io.github.planfacts.sql.capture;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.StatementPattern;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * What a capture holds.
 *
 * @param passedOver how many statements other threads ran meanwhile
 * @param unattributed how many of those may have been run for the captured block
 * @param lostAConnection whether the block unwrapped one to a class, which cannot be followed
 * @param source gives connections to the same database, which no capture sees
 */
public record Captured(
    List<Execution> executions,
    long passedOver,
    long unattributed,
    boolean lostAConnection,
    DataSource source) {
  /** The most memory that a capture keeps, and the most that waits for it in the driver. */
  static final long MOST_BYTES = 32_000_000;

  /**
   * One call of the driver, which is a statement or a batch.
   *
   * @param blindSpot a sentence on what could not be seen of it
   * @param gap why its plan is missing
   * @param role the one that the session had taken with SET ROLE
   */
  public record Execution(
      Sql statement,
      List<StoredPlan> plans,
      Optional<String> blindSpot,
      Optional<String> gap,
      Optional<String> role) {
    static Execution unseen(Sql statement, String why) {
      return new Execution(
          statement, List.of(), Optional.empty(), Optional.of(why), Optional.empty());
    }
  }

  static SetupException tooLarge() {
    return new SetupException(
        "a capture holds up to 32 MB of statements and plans. Load the data outside it, or capture less.");
  }

  public List<Sql> statements() {
    return executions.stream().map(Execution::statement).toList();
  }

  /** Each plan is unpacked when it is asked for, so they need not all fit in memory at once. */
  public List<Plan> plans() {
    List<StoredPlan> stored = stored().toList();
    return new AbstractList<>() {
      @Override
      public Plan get(int index) {
        return stored.get(index).plan();
      }

      @Override
      public int size() {
        return stored.size();
      }
    };
  }

  /** The plans, less those that one statement's triggers or functions gave again and again. */
  public Stream<Plan> distinctPlans() {
    return stored().distinct().map(StoredPlan::plan);
  }

  public boolean isOfStandIn() {
    return stored().anyMatch(plan -> !plan.origin().facts().content().hasRows());
  }

  public List<String> missingPlans() {
    return executions.stream()
        .filter(execution -> execution.gap().isPresent())
        .map(execution -> Text.brief(textOf(execution), 200) + " (" + execution.gap().get() + ")")
        .distinct()
        .toList();
  }

  public List<String> blindSpots() {
    List<String> spots =
        new ArrayList<>(
            executions.stream()
                .flatMap(execution -> execution.blindSpot().stream())
                .distinct()
                .toList());
    if (isOfStandIn()) {
      spots.add("A stand-in has no rows, so what the code runs for each row never ran.");
    }
    if (lostAConnection) {
      spots.add(
          "The capture cannot see what runs on a connection or statement that is unwrapped to a class. Unwrap to an interface, such as PGConnection, BaseConnection or PGStatement.");
    }
    if (passedOver > 0) {
      spots.add(
          "Other threads ran %s meanwhile; captureAllThreads takes those too."
              .formatted(Text.counted(passedOver, "statement")));
    }
    return spots;
  }

  public Map<String, Long> countsByText() {
    return executions.stream()
        .collect(
            Collectors.groupingBy(Captured::textOf, LinkedHashMap::new, Collectors.counting()));
  }

  /** Statements that differ only in their literals count as one, under the text of the first. */
  public Map<String, Long> countsByPattern() {
    Map<String, String> firstTexts = new HashMap<>();
    Map<String, Long> counts = new LinkedHashMap<>();
    countsByText()
        .forEach(
            (text, runs) ->
                counts.merge(
                    firstTexts.computeIfAbsent(StatementPattern.of(text), pattern -> text),
                    runs,
                    Long::sum));
    return counts;
  }

  private static String textOf(Execution execution) {
    return Passwords.masked(execution.statement().text());
  }

  private Stream<StoredPlan> stored() {
    return executions.stream().flatMap(execution -> execution.plans().stream());
  }
}
