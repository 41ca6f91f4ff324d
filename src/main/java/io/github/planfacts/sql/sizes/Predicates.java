package io.github.planfacts.sql.sizes;

import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.server.script.ScriptStatement;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** Reads from a partial index's predicate how common a value is. */
final class Predicates {
  private Predicates() {}

  /** That a column has one value in a share of the rows. The value is empty for a null. */
  record Share(String column, Optional<String> value, double share) {}

  /** The share of the rows that is assumed to pass. */
  static double passing(String predicate) {
    return clauses(predicate).stream().mapToDouble(Predicates::passing).min().orElse(1);
  }

  /**
   * An index is made partial because few rows pass its predicate. But most rows are not deleted.
   */
  private static double passing(Clause clause) {
    boolean isOfLiveRows =
        clause.tree().columns().anyMatch(Guess.LIVE_ROWS::fits) && !clause.isNotNullTest();
    return (isOfLiveRows ? Guess.LIVE_ROWS : Guess.PARTIAL_INDEX).figure();
  }

  /** What each test tells. A share that is known counts only for a predicate of one test. */
  static Stream<Share> shares(String predicate, OptionalDouble known) {
    List<Clause> clauses = clauses(predicate);
    return clauses.stream()
        .flatMap(
            clause ->
                share(clause, clauses.size() == 1 ? known.orElse(passing(clause)) : passing(clause))
                    .stream());
  }

  private static Optional<Share> share(Clause clause, double passing) {
    if (!(clause.left().uncast() instanceof Expression.Column column)) {
      return Optional.empty();
    }
    Optional<String> constant =
        clause.tree().children().stream()
            .skip(1)
            .map(Expression::uncast)
            .flatMap(
                value ->
                    value instanceof Expression.Constant known
                        ? Stream.of(known.text())
                        : Stream.empty())
            .map(ScriptStatement::unquoted)
            .findFirst();
    return switch (clause.operator()) {
      case "" -> Optional.of(new Share(column.name(), Optional.of("t"), passing));
      case "NOT" -> Optional.of(new Share(column.name(), Optional.of("t"), 1 - passing));
      case "IS NULL" -> Optional.of(new Share(column.name(), Optional.empty(), passing));
      case "IS NOT NULL" -> Optional.of(new Share(column.name(), Optional.empty(), 1 - passing));
      case "=" -> constant.map(value -> new Share(column.name(), Optional.of(value), passing));
      case "<>" -> constant.map(value -> new Share(column.name(), Optional.of(value), 1 - passing));
      default -> Optional.empty();
    };
  }

  private static List<Clause> clauses(String predicate) {
    return predicate.isEmpty() ? List.of() : ExpressionParser.clauses(predicate, Optional.empty());
  }
}
