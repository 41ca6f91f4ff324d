package io.github.planfacts.audit.waste;

import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.flow.Fold;
import io.github.planfacts.plan.flow.Yield;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.plan.nodes.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The order in which a LIMIT, a min or a max takes only the first rows of a scan.
 *
 * @param keys that order as CREATE INDEX takes it, as far as it is made of the table's own columns
 * @param rows how many rows were put in order, or 0 for a walk
 * @param volatileFunction one by which they are ordered, such as random
 */
public record WantedOrder(
    How how, List<String> keys, double rows, Optional<String> volatileFunction) {
  private static final Set<String> PLAIN_WITH_CONSTANTS = Set.of("->", "->>", "#>>", "COALESCE");

  /** How the plan finds those rows. */
  public enum How {
    SORT,
    WALK,
    MIN_OR_MAX
  }

  static Optional<WantedOrder> of(TableScan scan, ScanWork work, String statement) {
    PlanNode sort = null;
    boolean drives = true;
    for (PlanNode node : PlanTree.upFrom(scan.node())) {
      if (node.is(NodeKind.LIMIT)) {
        return sort != null
            ? Optional.of(sorted(sort, work, scan))
            : drives ? walked(scan, statement) : Optional.empty();
      }
      if (Yield.of(node).needsAllRows() && !work.flow().needed().isComputedInVain(node)) {
        return new Fold(node)
            .extreme()
            .map(
                column ->
                    new WantedOrder(
                        How.MIN_OR_MAX, keys(List.of(column), scan), 0, Optional.empty()))
            .filter(order -> !order.keys().isEmpty());
      }
      if (node.kind().sorts()) {
        sort = node;
      } else if (node.is(NodeKind.MERGE_JOIN)) {
        sort = null;
      }
      drives &= node.role() != Role.INNER && !node.is(NodeKind.HASH_JOIN);
    }
    return Optional.empty();
  }

  private static WantedOrder sorted(PlanNode sort, ScanWork work, TableScan scan) {
    TableRead read = work.read();
    List<String> texts = ExpressionList.SORT_KEY.of(sort);
    boolean perPartition = sort.depth() > read.top().depth();
    double rows = perPartition ? work.given() : work.flow().rows(sort.inputs().get(0));
    Optional<String> function =
        texts.stream()
            .limit(1)
            .map(ExpressionParser::parse)
            .flatMap(key -> scan.table().volatileFunctionIn(key).stream())
            .findFirst()
            .filter(name -> PlanTree.drivingScan(sort).filter(read.scans()::contains).isPresent());
    return new WantedOrder(How.SORT, keys(texts, scan), rows, function);
  }

  /**
   * A plan does not say whether a search of an index is for its order too, so the statement has to.
   */
  private static Optional<WantedOrder> walked(TableScan scan, String statement) {
    if (scan.node().index().isEmpty()
        || (scan.node().has(Qual.INDEX_COND) && !asksForOrder(Tokens.of(statement)))) {
      return Optional.empty();
    }
    return scan.usedIndex()
        .filter(TableFacts.Index::isBtree)
        .map(scan::keysInOrder)
        .filter(keys -> !keys.isEmpty())
        .map(keys -> new WantedOrder(How.WALK, keys, 0, Optional.empty()));
  }

  private static boolean asksForOrder(Tokens statement) {
    return statement.has("order", "by") || statement.has("min", "(") || statement.has("max", "(");
  }

  /** The leading sort keys that an index of this table could hold. */
  public static List<String> keys(List<String> sortKeys, TableScan scan) {
    List<String> keys = new ArrayList<>();
    for (String text : sortKeys) {
      Clause whole = TableRead.clausesAbout(scan.node(), text).get(0);
      Clause value = ExpressionParser.clauses(whole.leftSql(), Optional.of("")).get(0);
      // An expression in parentheses is one clause, and is then its own key.
      boolean hasSuffix =
          whole.sql().startsWith(whole.leftSql())
              && whole
                  .sql()
                  .substring(whole.leftSql().length())
                  .matches("( COLLATE \\S+)?( DESC)?( NULLS \\w+)?");
      Clause key = hasSuffix ? value : whole;
      if (!isIndexable(key.tree(), scan.table())) {
        break;
      }
      String sql = key.tree() instanceof Expression.Operation ? "(" + key.sql() + ")" : key.sql();
      keys.add(
          Key.of(new Clause(key.tree(), sql, sql), scan.table()).sql()
              + (hasSuffix ? whole.sql().substring(whole.leftSql().length()) : ""));
    }
    return keys;
  }

  /** A rank or a distance from some value would need an index for each value. */
  private static boolean isIndexable(Expression key, TableFacts table) {
    boolean hasConstant = key.parts().anyMatch(Expression.Constant.class::isInstance);
    return key.hasColumn()
        && !key.hasUnknownValue()
        && table.volatileFunctionIn(key).isEmpty()
        && (!hasConstant
            || Stream.concat(key.operators(), key.functions())
                .allMatch(PLAIN_WITH_CONSTANTS::contains));
  }
}
