package io.github.planfacts.plan.expression;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A part of a condition that EXPLAIN printed. Two that mean the same index key are equal. */
public sealed interface Expression {
  /** A column of the table that the node scans. */
  record Column(String name) implements Expression {}

  /** A literal as EXPLAIN wrote it, or a word such as {@code CURRENT_DATE}. */
  record Constant(String text) implements Expression {}

  /** A value that comes from outside the node: a bind, or a column of another table. */
  record Parameter(String name) implements Expression {}

  /** The result of a subplan or an init plan, by its name without the kind. */
  record Subplan(String name) implements Expression {}

  record Cast(Expression value, String type) implements Expression {}

  record Call(String function, List<Expression> arguments) implements Expression {
    private static final Pattern SPATIAL =
        Pattern.compile(
            "(.*\\.)?st_(dwithin|dfullywithin|intersects|contains(properly)?|within|covers|coveredby|crosses|overlaps|touches|equals)");

    /** Whether PostGIS turns it into a search of a GiST index. */
    public boolean isSpatial() {
      return SPATIAL.matcher(function).matches();
    }
  }

  /** Operands and the words between them, such as {@code AND}, {@code = ANY} or {@code IS NULL}. */
  record Operation(String operator, List<Expression> operands) implements Expression {}

  default List<Expression> children() {
    if (this instanceof Cast cast) {
      return List.of(cast.value());
    }
    if (this instanceof Call call) {
      return call.arguments();
    }
    return this instanceof Operation operation ? operation.operands() : List.of();
  }

  /** This and all that is below it. */
  default Stream<Expression> parts() {
    return Stream.concat(Stream.of(this), children().stream().flatMap(Expression::parts));
  }

  default Stream<String> columns() {
    return parts()
        .flatMap(part -> part instanceof Column column ? Stream.of(column.name()) : Stream.empty());
  }

  default Stream<String> functions() {
    return parts()
        .flatMap(part -> part instanceof Call call ? Stream.of(call.function()) : Stream.empty());
  }

  default Stream<String> operators() {
    return parts()
        .flatMap(
            part ->
                part instanceof Operation operation
                    ? Stream.of(operation.operator())
                    : Stream.empty());
  }

  /** The columns of other tables in it, each with its alias. */
  default Stream<String> outerColumns() {
    return parts()
        .flatMap(part -> part instanceof Parameter value ? Stream.of(value.name()) : Stream.empty())
        .filter(name -> !name.startsWith("$"));
  }

  default boolean hasColumn() {
    return columns().findAny().isPresent();
  }

  /** Whether it has a value that the planner did not know. */
  default boolean hasUnknownValue() {
    return parts().anyMatch(part -> part instanceof Parameter || part instanceof Subplan);
  }

  /** The expression below its casts and its collation. */
  default Expression uncast() {
    boolean wraps =
        this instanceof Cast
            || (this instanceof Operation operation && operation.operator().startsWith("COLLATE"));
    return wraps && !children().isEmpty() ? children().get(0).uncast() : this;
  }
}
