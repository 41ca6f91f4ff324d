package io.github.planfacts.sql.trial;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.plan.Plan;
import java.sql.SQLException;
import java.util.List;

/** Something that is true for a statement only while it is tried, such as a setting or no index. */
public sealed interface Condition
    permits GrownTables,
        SessionSettings,
        DroppedIndexes,
        HiddenIndexes,
        FreshStatistics,
        TriedFix,
        AtSize,
        CacheStates {
  /** The word that a statement's description puts before the {@link #items}. */
  String label();

  List<String> items();

  /** Whether it changes the database, so that a commit would do harm. */
  boolean writes();

  /**
   * Makes it true, and proves that it is. The trial's rollback undoes it, and the condition tells
   * the trial how to undo what a rollback does not.
   *
   * @throws SetupException if it did not take effect
   */
  void apply(Trial trial) throws SQLException;

  /** Proves from the plan that the condition took effect, where only a plan can show that. */
  default void prove(Plan plan) {}

  /** Runs the execution, with whatever has to come right before and after it. */
  default <T> T around(Trial trial, Jdbc.Call<T> execution) throws SQLException {
    return execution.call();
  }
}
