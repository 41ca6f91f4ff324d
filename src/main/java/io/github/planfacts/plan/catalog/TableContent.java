package io.github.planfacts.plan.catalog;

import io.github.planfacts.SetupException;

/** Whether a statement's tables hold their rows, or only have the sizes and statistics of some. */
public enum TableContent {
  ROWS("on rows"),
  STAND_IN("on a stand-in"),
  AT_A_SIZE("at a size");

  private final String where;

  TableContent(String where) {
    this.where = where;
  }

  public boolean hasRows() {
    return this == ROWS;
  }

  /** Words for a message, such as "on a stand-in". */
  public String where() {
    return where;
  }

  /** Refuses what would count or measure rows that are not there, such as "VACUUM". */
  public void requireRows(String what) {
    if (!hasRows()) {
      throw new SetupException(
          "%s is refused %s, where tables have sizes and statistics but no rows to count. Use explain, or do this on a dataset with rows."
              .formatted(what, where));
    }
  }
}
