package io.github.planfacts.audit.waste;

import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The side of a comparison that comes from the scanned table, and so is what an index has to hold.
 *
 * @param sql as CREATE INDEX takes it
 */
public record Key(Expression tree, String sql) {
  private static final Set<String> PARTS_OF_A_TIME = Set.of("date", "time without time zone");

  public static Key of(Clause operand, TableFacts table) {
    Expression tree = withoutRelabel(operand.tree(), table);
    if (tree instanceof Expression.Column column) {
      return new Key(tree, columnSql(column.name(), table));
    }
    String sql = operand.sql();
    if (tree instanceof Expression.Call row && row.function().equals("ROW")) {
      return new Key(
          withoutRelabel(operand.left(), table), sql.substring("ROW(".length(), sql.length() - 1));
    }
    boolean standsAlone =
        tree instanceof Expression.Operation operation
            ? !operation.operator().equals("[]") && sql.startsWith("(") && sql.endsWith(")")
            : tree instanceof Expression.Call call
                && !call.function().equals("CASE")
                && !sql.startsWith("(");
    return new Key(tree, standsAlone ? sql : "(" + sql + ")");
  }

  /** The one of a function's first two arguments that is a column, or a cast of one. */
  static Optional<Key> ofShapes(Expression.Call call, TableFacts table) {
    List<Expression> own =
        call.arguments().stream().limit(2).filter(Expression::hasColumn).toList();
    if (own.size() != 1 || !(own.get(0).uncast() instanceof Expression.Column column)) {
      return Optional.empty();
    }
    String sql = columnSql(column.name(), table);
    return Optional.of(
        own.get(0) instanceof Expression.Cast cast
            ? new Key(cast, "((%s)::%s)".formatted(sql, cast.type()))
            : new Key(column, sql));
  }

  public static String columnSql(String column, TableFacts table) {
    return Optional.ofNullable(table.columns().get(column))
        .map(TableFacts.Column::sql)
        .orElse(Quoting.identifier(column));
  }

  /** A varchar is always shown as cast to text, and a domain to its type. That costs no index. */
  static Expression withoutRelabel(Expression tree, TableFacts table) {
    if (tree instanceof Expression.Cast cast
        && withoutRelabel(cast.value(), table) instanceof Expression.Column column) {
      String type =
          Optional.ofNullable(table.columns().get(column.name()))
              .map(TableFacts.Column::type)
              .orElse("");
      if (List.of(
              type + " " + type, "character varying text", "text character varying", "cidr inet")
          .contains(type + " " + cast.type())) {
        return column;
      }
    }
    return tree;
  }

  public boolean isColumn() {
    return tree instanceof Expression.Column;
  }

  /** The type that a bare column is converted to. Taking the date of a time is no such thing. */
  public Optional<String> convertedTo() {
    return tree instanceof Expression.Cast cast
            && cast.uncast() instanceof Expression.Column
            && !PARTS_OF_A_TIME.contains(cast.type())
        ? Optional.of(cast.type())
        : Optional.empty();
  }

  /** Its first column. */
  public String column() {
    return tree.columns().findFirst().orElse("");
  }
}
