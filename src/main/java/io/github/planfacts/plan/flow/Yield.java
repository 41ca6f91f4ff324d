package io.github.planfacts.plan.flow;

import static io.github.planfacts.plan.nodes.ExpressionList.GROUP_KEY;
import static io.github.planfacts.plan.nodes.ExpressionList.OUTPUT;

import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.plan.nodes.Strategy;
import java.util.List;
import java.util.Optional;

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
    List<String> keys = GROUP_KEY.of(node);
    return !keys.isEmpty()
        && !node.has(Qual.FILTER)
        && OUTPUT.of(node).stream()
            .allMatch(
                output ->
                    keys.stream()
                        .anyMatch(key -> key.equals(output) || key.endsWith("." + output)));
  }

  /** The one column of which an aggregate takes nothing but the least or the greatest value. */
  public static Optional<String> extremeOf(PlanNode aggregate) {
    List<String> output = OUTPUT.of(aggregate);
    if (Strategy.of(aggregate) != Strategy.PLAIN
        || output.stream().anyMatch(text -> text.contains(" FILTER ("))) {
      return Optional.empty();
    }
    List<Expression.Call> calls =
        output.stream()
            .flatMap(text -> ExpressionParser.clauses(text, Optional.of("")).get(0).tree().parts())
            .filter(Expression.Call.class::isInstance)
            .map(Expression.Call.class::cast)
            .filter(call -> !call.function().equals("COALESCE"))
            .toList();
    List<Expression> arguments =
        calls.stream()
            .flatMap(call -> call.arguments().stream())
            .map(Expression::uncast)
            .distinct()
            .toList();
    if (arguments.size() != 1
        || !calls.stream().allMatch(call -> List.of("min", "max").contains(call.function()))) {
      return Optional.empty();
    }
    // The output of a plan with one table has no aliases.
    if (arguments.get(0) instanceof Expression.Column column) {
      return Optional.of(Quoting.identifier(column.name()));
    }
    return arguments.get(0) instanceof Expression.Parameter column
        ? Optional.of(column.name())
        : Optional.empty();
  }
}
