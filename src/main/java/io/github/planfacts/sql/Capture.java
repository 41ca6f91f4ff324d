package io.github.planfacts.sql;

import io.github.planfacts.Internal;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.capture.Captured;
import java.util.List;

/** What a block of code ran through a {@link CapturingDataSource}, and the plans that it got. */
public final class Capture {
  private final Captured captured;

  Capture(Captured captured) {
    this.captured = captured;
  }

  /**
   * The statements in the order run, with their typed binds and their session's planner settings
   * and search path, so that each can be explained again. A batch is one, with its first binds.
   * Those that cannot have a plan, such as SET and DDL, are left out.
   */
  public List<Sql> statements() {
    return captured.statements();
  }

  /**
   * Every plan. Where the role may load {@code auto_explain}, these are of the executions
   * themselves, with counters, and include the statements inside functions and triggers. Otherwise
   * each is from an EXPLAIN on the same connection, right after its statement.
   */
  public List<Plan> plans() {
    return captured.plans();
  }

  /** The statements that ran and whose plans could not be had, each with the reason. */
  public List<String> missingPlans() {
    return captured.missingPlans();
  }

  /** What else this capture could not see, a sentence each. */
  public List<String> blindSpots() {
    return captured.blindSpots();
  }

  @Override
  public String toString() {
    return captured.countsByText().toString();
  }

  /**
   * All that it holds.
   *
   * @hidden
   */
  @Internal
  public Captured captured() {
    return captured;
  }
}
