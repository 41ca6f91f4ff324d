package io.github.planfacts.audit.rules;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Something about a scan's place in its plan, or about its execution, that a rule may need. */
public sealed interface Circumstance {
  /**
   * Only the first rows in some order are wanted.
   *
   * @param keys that order as CREATE INDEX takes it, as far as it is made of the table's own
   *     columns
   * @param rows how many rows were put in order, or 0 for a walk
   * @param volatileFunction one by which they are ordered, such as random
   */
  record Order(How how, List<String> keys, double rows, Optional<String> volatileFunction)
      implements Circumstance {
    /** How the plan finds those rows. */
    public enum How {
      SORT,
      WALK,
      MIN_OR_MAX
    }
  }

  /** An OFFSET throws away this many rows. */
  record Offset(double skipped, List<String> keys) implements Circumstance {}

  /** The scan makes the list of a NOT IN, against which so many rows are tested. */
  record NotInList(double probes, boolean hashed, String column) implements Circumstance {}

  /**
   * The scan is in a subquery that runs for each row of another table.
   *
   * @param repeats how often it does the same work, or 1
   */
  record PerRow(double runs, double repeats, List<String> outerValues) implements Circumstance {}

  /** So many partitions were read, of which so many gave a row, if it was executed. */
  record Partitions(long read, OptionalLong fruitful) implements Circumstance {}

  /** The scan is in a statement that a trigger, a foreign key or a function runs. */
  record Nested(String statement, boolean isOfForeignKey) implements Circumstance {}

  /** The rows are thrown away where no index of this table can help. The sentence says where. */
  record OutOfReach(String where) implements Circumstance {}

  /**
   * A scan of the plan gave far more or fewer rows than was expected.
   *
   * @param columns those that the scan compares with constants
   * @param tables the quoted names of all that are worth analyzing
   * @param hasChanged whether the table is known to have changed since its last ANALYZE
   */
  record Misestimate(
      String table,
      double expected,
      double found,
      List<String> columns,
      List<String> tables,
      boolean hasChanged)
      implements Circumstance {
    /** Whether the statistics are to blame even without a trial. */
    public boolean isEvident() {
      return hasChanged && found >= 100 * expected;
    }
  }

  /** The table has changed since its last ANALYZE, or never had one. */
  record Changed() implements Circumstance {}

  /** The partition key is joined to a column of another table, which has this condition. */
  record BoundAcrossJoin(long partitions, String key, String condition) implements Circumstance {}

  /** The statement ran too long to be measured, though the planner expects little work. */
  record Overrun(List<String> tables) implements Circumstance {}

  /** So few rows are kept that fetching each by an index would take a fifth of the buffers. */
  record FewRowsKept() implements Circumstance {}
}
