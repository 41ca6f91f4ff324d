package io.github.planfacts.plan.catalog;

import java.util.List;
import java.util.Optional;

/**
 * One way in which production's data may differ from the likeliest guess.
 *
 * @param isLikely whether an export makes it likelier than that guess
 */
public record DataShape(List<Premise> premises, boolean isLikely) {
  /** What is different about a column or a table. */
  public enum Kind {
    /** Few rows pass a comparison of the column. */
    RARE,
    RARELY_NULL,
    RARELY_FALSE,
    /** Few rows pass a test that the planner cannot estimate. */
    RARELY_PASSED,
    /** Many rows have the searched value. */
    CROWDED,
    /** The rows that a search finds all have one value of the column. */
    DEPENDENT,
    FEW_GROUPS,
    /** The table is no lookup table. */
    LARGE,
    /** Many rows pass each of a scan's tests, and hardly any pass all. */
    NONE_LEFT,
    /** The rows hold the values that the statement writes. */
    UNCHANGED
  }

  /**
   * One difference, and how to tell whether production has it.
   *
   * @param table for a partition, its root
   * @param condition the words that follow "if", or an empty string if it goes without saying
   * @param query one that only reads, and tells in production whether the condition holds
   */
  public record Premise(Kind kind, Name table, String column, String condition, String query) {}

  public Optional<Kind> of(Name table, String column) {
    return premises.stream()
        .filter(premise -> premise.table.equals(table) && premise.column.equals(column))
        .map(Premise::kind)
        .findFirst();
  }

  public boolean has(Kind kind, Name table) {
    return premises.stream()
        .anyMatch(premise -> premise.kind == kind && premise.table.equals(table));
  }
}
