package io.github.planfacts.sql.sizes;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.DataShape.Kind;
import io.github.planfacts.plan.catalog.DataShape.Premise;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.flow.Fold;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A scan with its table, and the statistics of that one's columns by their names. */
record SizedScan(PlanNode node, TestTable table, Map<String, Layout.Column> columns) {
  Name root() {
    return table.root().name();
  }

  /** Its columns in an expression of any node. Above partitions they have the root's alias. */
  Stream<Layout.Column> columnsIn(String expression) {
    return Stream.concat(
            node.alias().stream(),
            node
                .alias()
                .map(alias -> alias.replaceFirst("_\\d+$", ""))
                .filter(any -> table.parent().isPresent())
                .stream())
        .flatMap(alias -> ExpressionParser.clauses(expression, Optional.of(alias)).stream())
        .flatMap(clause -> clause.tree().columns())
        .distinct()
        .flatMap(name -> Stream.ofNullable(columns.get(name)));
  }

  Optional<TestTable.Index> index() {
    return table.indexes().stream()
        .filter(
            index ->
                PlanTree.withBitmaps(node).stream()
                    .anyMatch(next -> next.index().equals(Optional.of(index.name().name()))))
        .findFirst();
  }

  /** The columns that make the groups of a fold above. Unsorted rows come in an index's order. */
  Stream<Layout.Column> groupedBy(Fold fold) {
    List<String> pinned =
        node.scanClauses().stream()
            .filter(Clause::isEquality)
            .flatMap(clause -> clause.tree().columns())
            .toList();
    return fold.keys().isEmpty()
        ? index().stream()
            .flatMap(index -> index.numbers().stream())
            .flatMap(
                number -> columns.values().stream().filter(column -> column.number() == number))
            .filter(column -> !pinned.contains(column.name()))
            .limit(1)
        : fold.keys().stream().flatMap(this::columnsIn);
  }

  /** The nearest node above that keeps only the first rows of each group. */
  Optional<Fold> fold() {
    return PlanTree.upFrom(node).stream()
        .skip(1)
        .map(Fold::new)
        .filter(Fold::takesFirstOfEach)
        .findFirst();
  }

  /** The tests of a scan's filter, and of each alternative in it. */
  Stream<Clause> filters() {
    // A scan that locks its rows tests the predicate of its index again.
    List<Expression> ofIndex =
        ExpressionParser.clauses(
                index().map(TestTable.Index::predicate).orElse(""), Optional.empty())
            .stream()
            .map(Clause::tree)
            .toList();
    return node.clauses(Qual.FILTER).stream()
        .filter(clause -> !ofIndex.contains(clause.tree()))
        .flatMap(
            clause ->
                clause.operator().equals("OR")
                    ? clause.operands().stream().flatMap(branch -> branch.conjuncts().stream())
                    : Stream.of(clause))
        .filter(
            test ->
                test.tree().hasColumn()
                    && test.tree().parts().noneMatch(Expression.Subplan.class::isInstance));
  }

  /** The column, if the test compares nothing but one of them as it is. */
  Optional<Layout.Column> compared(Clause test) {
    return Stream.concat(
            Stream.of(test.tree()),
            test.tree() instanceof Expression.Operation
                ? test.tree().children().stream()
                : Stream.empty())
        .map(Expression::uncast)
        .filter(side -> side instanceof Expression.Column && test.tree().columns().count() == 1)
        .flatMap(Expression::columns)
        .flatMap(name -> Stream.ofNullable(columns.get(name)))
        .findFirst();
  }

  /** The query is a format that takes what it is about, and then the table. */
  Premise premise(Kind kind, String column, String condition, String query, String about) {
    return new Premise(kind, root(), column, condition, query.formatted(about, root().quoted()));
  }
}
