package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.WantedOrder;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.flow.Fold;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The first rows in an order come at once only from an index that has both the conditions and that
 * order.
 */
enum OrderByLimitRule implements Rule {
  /** Such an index can be made. */
  INDEX {
    @Override
    public Optional<Diagnosis> diagnose(TableScan scan) {
      List<Candidate> candidates =
          Stream.concat(
                  new IndexCandidates(scan).inOrder().stream(),
                  MissingIndexRule.indexesFor(scan).stream())
              .distinct()
              .toList();
      return scan.order()
          .filter(order -> !order.keys().isEmpty())
          .filter(
              order ->
                  switch (order.how()) {
                    case WALK -> true;
                    case SORT -> order.rows() >= MANY_ROWS || scan.decisive().isEmpty();
                    case MIN_OR_MAX -> false;
                  })
          .map(order -> Diagnosis.toTry(Cause.ORDER_BY_LIMIT, why(order, scan), candidates));
    }
  },
  /**
   * None can, as for a range of another column. But finding all the rows and sorting them may beat
   * the walk.
   */
  SORT {
    @Override
    public Optional<Diagnosis> diagnose(TableScan scan) {
      return scan.order()
          .filter(order -> order.how() == WantedOrder.How.WALK)
          .map(
              order ->
                  new Diagnosis(
                      Cause.ORDER_BY_LIMIT,
                      why(order, scan),
                      List.of(Candidate.WITHOUT_WALKS),
                      Optional.of(
                          "Find the rows in a MATERIALIZED CTE and order that, so that the planner cannot walk the index of "
                              + String.join(", ", order.keys()))));
    }
  },
  /** The planner does not take an order down into a UNION, nor into a UNION ALL of joins. */
  UNION {
    @Override
    public Optional<Diagnosis> diagnose(TableScan scan) {
      List<PlanNode> above =
          PlanTree.upFrom(scan.node()).stream()
              .dropWhile(node -> !node.kind().appends())
              .takeWhile(node -> !node.is(NodeKind.LIMIT))
              .toList();
      List<String> keys =
          above.stream()
              .filter(node -> node.kind().sorts())
              .reduce((lower, upper) -> upper)
              .map(ExpressionList.SORT_KEY::of)
              .orElse(List.of());
      boolean applies =
          !scan.table().isPartition()
              && !keys.isEmpty()
              && keys.stream().allMatch(key -> Fold.tree(key).functions().findAny().isEmpty())
              // How many rows a search finds is only a guess there.
              && (!scan.isAssumed() || scan.node().is(NodeKind.SEQ_SCAN));
      return scan.order()
          .filter(
              order -> applies && order.how() == WantedOrder.How.SORT && order.rows() >= MANY_ROWS)
          .map(
              order ->
                  Diagnosis.toRewrite(
                          Cause.ORDER_BY_LIMIT,
                          "all %s rows of the UNION are sorted before the first are taken"
                              .formatted(Text.grouped(order.rows())),
                          "Give each part the same ORDER BY and LIMIT, with an index for that order")
                      .showing(
                          "(SELECT ... ORDER BY ... LIMIT n) UNION (SELECT ... ORDER BY ... LIMIT n) ORDER BY ... LIMIT n"));
    }
  },

  /** An index has both, but gives the order only for one value of a list at a time. */
  LIST {
    @Override
    public Optional<Diagnosis> diagnose(TableScan scan) {
      Optional<WantedOrder> order =
          scan.order()
              .filter(
                  wanted ->
                      wanted.how() == WantedOrder.How.SORT
                          && wanted.rows() >= MANY_ROWS
                          && !wanted.keys().isEmpty());
      for (Criterion test : order.isEmpty() ? List.<Criterion>of() : scan.criteria()) {
        if (test.operator().equals("= ANY")
            && test.isOnColumn()
            && ROWS_A_VALUE * valuesIn(test) <= order.get().rows()
            && hasIndexInOrder(test.key().orElseThrow(), order.get(), scan)) {
          String key = test.key().orElseThrow().sql();
          return Optional.of(
              Diagnosis.toRewrite(
                  Cause.ORDER_BY_LIMIT,
                  "an index gives the order for one %s at a time, so for a list of them all %s rows are sorted"
                      .formatted(key, Text.grouped(order.get().rows())),
                  "Take the first rows of each %s in a LATERAL subquery with the same ORDER BY and LIMIT, and order those"
                      .formatted(key)));
        }
      }
      return Optional.empty();
    }
  };

  /** With this many, even a page of rows for each value is a small part. */
  private static final double ROWS_A_VALUE = 500;

  /** With fewer rows to sort, it is the search for them that needs an index. */
  private static final double MANY_ROWS = 2_000;

  private static double valuesIn(Criterion list) {
    return list.value().orElseThrow().tree().uncast() instanceof Expression.Constant array
        ? array.text().chars().filter(character -> character == ',').count() + 1
        : Double.POSITIVE_INFINITY;
  }

  private static boolean hasIndexInOrder(Key listed, WantedOrder order, TableScan scan) {
    String first = order.keys().get(0).replaceFirst(" DESC$", "");
    return scan.validIndexes()
        .filter(index -> index.isBtree() && !index.isPartial() && scan.canSearch(index, listed))
        .anyMatch(
            index ->
                scan.keysInOrder(index).stream()
                    .limit(1)
                    .anyMatch(key -> key.replaceFirst(" DESC$", "").equals(first)));
  }

  private static String why(WantedOrder order, TableScan scan) {
    String keys = String.join(", ", order.keys());
    return order.how() == WantedOrder.How.SORT
        ? "no index gives the wanted rows in the order %s, so %s are sorted to take the first"
            .formatted(keys, Text.grouped(order.rows()))
        : "%s is walked in the order of %s, past every row that fails %s"
            .formatted(
                scan.usedIndex().map(TableFacts.Index::name).orElse("an index"),
                keys,
                scan.discarding().stream().findFirst().map(Criterion::text).orElse("a later test"));
  }
}
