package io.github.planfacts.sql.catalog;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.flow.LaterFilters;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.Qual;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * All of a plan that its catalog facts depend on.
 *
 * @param filtered the tables whose other indexes may explain a failure
 * @param words the columns and functions in the conditions on those
 * @param inDetail whether the tables' present sizes and every index's definition are needed
 * @param sql the statement, which is searched for the names of views
 */
record CatalogQuestion(
    Set<String> names,
    Set<String> schemas,
    Set<String> filtered,
    Set<String> words,
    boolean inDetail,
    boolean fetchedFromHeap,
    String sql) {
  private static final int TABLES_DIAGNOSED = 20;
  private static final Pattern RANGE = Pattern.compile("(~?[<>]=?~?|!?~~?\\*?|\\^@)( .*)?");

  static CatalogQuestion of(Plan plan, String sql) {
    Set<String> names = new LinkedHashSet<>();
    Set<String> schemas = new HashSet<>();
    Set<String> filtered = new LinkedHashSet<>();
    Set<String> words = new HashSet<>();
    boolean inDetail = false;
    boolean fetchedFromHeap = false;
    for (PlanNode node : plan.nodes()) {
      node.relation().ifPresent(names::add);
      node.index().ifPresent(names::add);
      node.relation().ifPresent(table -> schemas.add(node.schema()));
      if (node.has(Qual.FILTER) && filtered.size() < TABLES_DIAGNOSED) {
        node.relation().ifPresent(filtered::add);
        node.scanClauses().stream()
            .flatMap(clause -> TableFactsReader.wordsIn(clause.tree()))
            .forEach(words::add);
      }
      inDetail = inDetail || !isPlain(node);
      fetchedFromHeap |= Counter.HEAP_FETCHES.of(node).orElse(0) > 0;
    }
    if (names.isEmpty()) { // With one relation that always exists, the server's kind comes along.
      names.add("pg_class");
      schemas.add("pg_catalog");
    }
    return new CatalogQuestion(names, schemas, filtered, words, inDetail, fetchedFromHeap, sql);
  }

  /** A node that keeps all that it searches for is judged without its table's size. */
  private static boolean isPlain(PlanNode node) {
    return !node.has(Qual.FILTER)
        && !LaterFilters.dropsInput(node)
        && !node.is(NodeKind.SEQ_SCAN)
        && Counter.REMOVED_BY_RECHECK.of(node).orElse(0) == 0
        && (node.index().isEmpty()
            || !node.clauses(Qual.INDEX_COND).stream().allMatch(Clause::isNotNullTest));
  }

  /** A join does too, since a merge join is weighed for it. */
  static boolean estimatesARange(PlanNode node) {
    return node.isJoin()
        || node.clauses(Qual.FILTER, Qual.INDEX_COND).stream()
            .flatMap(clause -> clause.tree().parts())
            .anyMatch(
                part ->
                    part instanceof Expression.Operation operation
                        && RANGE.matcher(operation.operator()).matches());
  }
}
