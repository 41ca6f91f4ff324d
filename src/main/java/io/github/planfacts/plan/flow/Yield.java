package io.github.planfacts.plan.flow;

import static io.github.planfacts.plan.nodes.ExpressionList.GROUP_KEY;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.Qual;

/** What each row that a node gives stands for, among the rows of its inputs. */
public enum Yield {
  /** It is one of them. */
  ONE_FOR_ONE,
  /** It is one of the first. */
  FIRST_ROWS,
  /** It is one row of one of the inputs. */
  APPENDED,
  /** It has a row of each input. */
  JOINED,
  /** It is any one of some equal rows, as for DISTINCT or a GROUP BY that computes nothing. */
  DISTINCT,
  /** It is computed from a whole group. */
  GROUPED,
  /** It may depend on any of them. */
  COMPUTED,
  /** The node is a scan, or one that planfacts does not know. */
  OTHER;

  public static Yield of(PlanNode node) {
    return switch (node.kind()) {
      case SORT,
          INCREMENTAL_SORT,
          HASH,
          MATERIALIZE,
          MEMOIZE,
          RESULT,
          LOCK_ROWS,
          SUBQUERY_SCAN,
          GATHER,
          GATHER_MERGE,
          PROJECT_SET ->
          ONE_FOR_ONE;
      case LIMIT -> FIRST_ROWS;
      case APPEND, MERGE_APPEND -> APPENDED;
      case NESTED_LOOP, HASH_JOIN, MERGE_JOIN -> JOINED;
      case UNIQUE -> DISTINCT;
      case AGGREGATE, GROUP -> givesOnlyItsKeys(node) ? DISTINCT : GROUPED;
      case WINDOW_AGG, SET_OP, RECURSIVE_UNION, MODIFY_TABLE -> COMPUTED;
      default -> OTHER;
    };
  }

  /** Whether the node cannot give a right row from only some of its input. */
  public boolean needsAllRows() {
    return this == GROUPED || this == COMPUTED;
  }

  private static boolean givesOnlyItsKeys(PlanNode node) {
    return !GROUP_KEY.of(node).isEmpty()
        && !node.has(Qual.FILTER)
        && new Fold(node).computed().isEmpty();
  }
}
