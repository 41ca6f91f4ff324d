package io.github.planfacts.suite.recording;

import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.StatementShape;

/**
 * An execution to judge.
 *
 * @param text as the application wrote it
 * @param sql with its binds, and its session's role and settings
 * @param shape what sets its binds apart from others of the statement, such as a null
 * @param isSuperuser whether its session was acting as one
 */
public record Sample(
    RecordedStatement statement,
    RecordedDatabase database,
    String text,
    Sql sql,
    String shape,
    Novelty novelty,
    boolean isSuperuser) {
  /** What sets it apart from the statement's earlier samples. */
  public enum Novelty {
    /** It is the first, or its binds have a new shape. */
    SHAPE,
    /** It has one of the first few values at some place. */
    EARLY_VALUE,
    /** It has a value beyond those. */
    LATE_VALUE
  }

  public boolean isPlainInsert() {
    return StatementShape.of(text).isPlainInsert();
  }

  /** Whether the planner rewrites it by its values, whatever its tables are. */
  public boolean valuesChoosePlan() {
    return ValueChoices.areIn(text);
  }
}
