package io.github.planfacts.sql;

import io.github.planfacts.internal.Origin;
import io.github.planfacts.internal.Text;
import io.github.planfacts.plan.Plan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What a block of code ran through a {@link CapturingDataSource}, and the plans that it got. */
public final class Capture {
  private final List<Execution> executions;
  private final long passedOver;

  /** One call of the driver: a statement, or a batch. A gap says why its plan is missing. */
  record Execution(Sql statement, List<Plan> plans, boolean seesNested, Optional<String> gap) {}

  Capture(List<Execution> executions, long passedOver) {
    this.executions = List.copyOf(executions);
    this.passedOver = passedOver;
  }

  /**
   * The statements in the order run, with their typed binds and their session's planner settings,
   * so that each can be explained again. A batch is one, with its first binds. Those that cannot
   * have a plan, such as SET and DDL, are left out.
   */
  public List<Sql> statements() {
    return executions.stream().map(Execution::statement).toList();
  }

  /**
   * Every plan. Where the role may load {@code auto_explain}, these are of the executions
   * themselves, with counters, and include the statements inside functions and triggers. Otherwise
   * each is from an EXPLAIN on the same connection, right after its statement.
   */
  public List<Plan> plans() {
    return executions.stream().flatMap(execution -> execution.plans().stream()).toList();
  }

  /** The statements that ran and whose plans could not be had, each with the reason. */
  public List<String> missingPlans() {
    return executions.stream()
        .flatMap(
            execution ->
                execution
                    .gap()
                    .map(
                        why ->
                            Text.brief(Text.withoutPasswords(execution.statement().text()), 200)
                                + " ("
                                + why
                                + ")")
                    .stream())
        .distinct()
        .toList();
  }

  /** What else this capture could not see, a sentence each. */
  public List<String> blindSpots() {
    List<String> spots = new ArrayList<>();
    if (!executions.stream().allMatch(Execution::seesNested)) {
      spots.add(
          "The capture cannot see statements inside functions and triggers, nor counters: the role may not load auto_explain.");
    }
    if (plans().stream().flatMap(plan -> Origin.of(plan).stream()).anyMatch(Origin::standIn)) {
      spots.add("A stand-in has no rows, so what the code runs for each row never ran.");
    }
    if (passedOver > 0) {
      spots.add(
          "Other threads ran %s statements meanwhile; captureAllThreads takes those too."
              .formatted(Text.grouped(passedOver)));
    }
    return spots;
  }

  /** How often each statement's text was run, in the order of first runs. */
  public Map<String, Long> counts() {
    return executions.stream()
        .collect(
            Collectors.groupingBy(
                execution -> Text.withoutPasswords(execution.statement().text()),
                LinkedHashMap::new,
                Collectors.counting()));
  }

  @Override
  public String toString() {
    return counts().toString();
  }
}
