package io.github.planfacts.audit.rules;

import java.util.Locale;

/** Why work is wasted. Users see and store these names, so they never change. */
public enum Cause {
  MISSING_INDEX,
  INDEX_COLUMN_ORDER,
  EXPRESSION_ON_COLUMN,
  TYPE_MISMATCH,
  PATTERN_MATCH,
  OR_CONDITION,
  NOT_IN_SUBQUERY,
  ORDER_BY_LIMIT,
  DEEP_OFFSET,
  VOLATILE_FUNCTION,
  ROW_SECURITY,
  PARTIAL_INDEX_MISMATCH,
  UNINDEXED_FOREIGN_KEY,
  NO_PARTITION_PRUNING,
  STALE_STATISTICS,
  CORRELATED_SUBQUERY,
  DISTINCT_READS_ALL,
  LATEST_PER_GROUP,
  COUNT_FOR_EXISTENCE,
  AGGREGATE_BEFORE_FILTER,
  JOIN_FAN_OUT,
  LIMIT_HOPES_FOR_EARLY_ROWS,
  DEAD_ROWS,
  NO_OP_UPDATE,
  UNEXPLAINED;

  /** Such as {@code missing-index}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
