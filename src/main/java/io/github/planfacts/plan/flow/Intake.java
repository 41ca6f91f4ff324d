package io.github.planfacts.plan.flow;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.Role;
import io.github.planfacts.plan.nodes.Strategy;

/** How a node takes the rows of one of its children. */
enum Intake {
  /** It asks for a row only when it is asked for one itself. */
  STREAMED,
  /** It stops when it is stopped, but may have read far ahead by then. */
  READ_AHEAD,
  /** It reads all of them before it gives its first. */
  WHOLE,
  /** It takes the first few. */
  LIMITED,
  /** It starts the child again for each row of its other input. */
  RESCANNED,
  /** It reads them once, however often it is started. */
  STORED,
  /** It runs the child for a condition, an output or a CTE's readers. */
  SUBPLAN;

  static Intake of(PlanNode parent, PlanNode child) {
    if (child.isSubplan()) {
      return SUBPLAN;
    }
    if (child.is(NodeKind.HASH)) {
      return WHOLE;
    }
    boolean isInner = child.role() == Role.INNER;
    return switch (parent.kind()) {
      case SORT, HASH, MODIFY_TABLE -> WHOLE;
      case AGGREGATE, SET_OP ->
          Strategy.of(parent) != Strategy.SORTED ? WHOLE : isInner ? READ_AHEAD : STREAMED;
      case LIMIT -> LIMITED;
      case MATERIALIZE -> STORED;
      case NESTED_LOOP -> isInner ? RESCANNED : STREAMED;
      case APPEND,
          MERGE_APPEND,
          GATHER_MERGE,
          GROUP,
          HASH_JOIN,
          MERGE_JOIN,
          INCREMENTAL_SORT,
          LOCK_ROWS,
          PROJECT_SET,
          RESULT,
          SUBQUERY_SCAN,
          UNIQUE ->
          STREAMED;
      default -> READ_AHEAD;
    };
  }
}
