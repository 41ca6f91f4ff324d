package io.github.planfacts.sql;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.sql.instructions.Profile;
import java.util.List;
import java.util.OptionalLong;

/** The instructions that a statement took, from {@link PgSession#instructions}. */
public final class Instructions {
  private final Profile first;
  private final Profile warm;

  /**
   * The counts of two runs, one after the other.
   *
   * @hidden
   */
  @Internal
  public Instructions(Profile first, Profile warm) {
    this.first = first;
    this.warm = warm;
  }

  /**
   * The executor's in the first execution, which also reads its pages into empty buffers and
   * checksums them.
   */
  public long first() {
    return first.execution().orElseThrow(Instructions::notExecuted);
  }

  /** The executor's in the second execution. */
  public long warm() {
    return warm.execution().orElseThrow(Instructions::notExecuted);
  }

  /** The planner's for the second execution. It is empty if that took a cached plan. */
  public OptionalLong planning() {
    return warm.planning();
  }

  /**
   * All that was counted of the first run, and of the second.
   *
   * @hidden
   */
  @Internal
  public List<Profile> runs() {
    return List.of(first, warm);
  }

  private static SetupException notExecuted() {
    return new SetupException(
        "The statement was only planned, so the executor has no count. Use planning().");
  }

  @Override
  public String toString() {
    return warm.execution().isEmpty()
        ? "only planned"
        : Text.grouped(warm()) + " warm, " + Text.grouped(first()) + " at first";
  }
}
