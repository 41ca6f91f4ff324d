package io.github.planfacts.sql.catalog;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.IndexSearch;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.expression.IndexDefinition;
import io.github.planfacts.plan.flow.LaterFilters;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Works out which of a node's index conditions bound its search, and how much they leave. EXPLAIN
 * does not say: it lists all conditions alike, and estimates only the rows that pass the filter.
 *
 * @param lacksRows whether the tables have a size without its rows. An audit then takes the entries
 *     for the work that is done, so an upper bound will not do.
 */
record IndexSearches(
    Plan plan, Scans scans, Estimates estimates, KeyStatistics statistics, boolean lacksRows) {
  // The planner's default costs. An entry costs at least the first, and a row of the table both.
  private static final double ENTRY_COST = 0.005;
  private static final double ROW_COST = 0.01;

  /** One for each node that has an index, in the order of the nodes. */
  List<IndexSearch> all() throws SQLException {
    List<IndexSearch> searches = new ArrayList<>();
    boolean dropsInput = plan.nodes().stream().anyMatch(LaterFilters::dropsInput);
    for (PlanNode node : plan.nodes()) {
      if (node.index().isPresent()) {
        searches.add(of(node, dropsInput));
      }
    }
    return List.copyOf(searches);
  }

  private IndexSearch of(PlanNode node, boolean dropsInput) throws SQLException {
    Optional<Relation> table = scans.tableOf(PlanTree.scanServedBy(node));
    Optional<Relation> index = scans.indexOf(node).filter(found -> found.index().isPresent());
    if (table.isEmpty() || index.isEmpty()) {
      return IndexSearch.UNKNOWN;
    }
    Optional<IndexDefinition> definition =
        index.flatMap(Relation::index).flatMap(Relation.Index::definition);
    return definition.isEmpty()
        ? new IndexSearch(IndexSearch.Kind.KEYED, false, OptionalDouble.of(node.estimate().rows()))
        : of(node, table.get(), index.get(), definition.get(), dropsInput);
  }

  private IndexSearch of(
      PlanNode node, Relation table, Relation index, IndexDefinition definition, boolean dropsInput)
      throws SQLException {
    List<Clause> all = node.clauses(Qual.INDEX_COND);
    List<Clause> clauses = all.stream().filter(clause -> !clause.isNotNullTest()).toList();
    Optional<List<Clause>> known = bounds(clauses, table, index, definition.keys());
    if (known.isEmpty()) {
      return IndexSearch.UNKNOWN;
    }
    List<Clause> bounds = known.get();
    PlanNode scan = PlanTree.scanServedBy(node);
    boolean partial = !definition.predicate().isEmpty();
    boolean later = bounds.size() < clauses.size();
    boolean filtered = scan.has(Qual.FILTER);
    IndexSearch.Kind kind = IndexSearch.Kind.KEYED;
    if (bounds.isEmpty() && !(partial && !later && !filtered)) {
      kind =
          partial || (!later && skipsNulls(all, definition))
              ? IndexSearch.Kind.PARTIAL
              : IndexSearch.Kind.WALK;
    }
    boolean guessed =
        !bounds.isEmpty()
            && (later || filtered || dropsInput)
            && !pinsEveryKey(definition, later, bounds, List.of("=", "= ANY"))
            && statistics.areMissing(table, index, bounds);
    if (!later && (!filtered || !node.equals(scan)) && !node.isParallel()) {
      return new IndexSearch(kind, false, OptionalDouble.of(node.estimate().rows()), guessed);
    }
    if (kind == IndexSearch.Kind.WALK) {
      return new IndexSearch(kind, later, table.presentRows());
    }
    if (bounds.isEmpty() && partial) {
      return new IndexSearch(
          kind, later, index.analyzed() ? OptionalDouble.of(index.rows()) : OptionalDouble.empty());
    }
    return new IndexSearch(
        kind,
        later,
        entries(node, later, table, definition, bounds.isEmpty() ? all : bounds),
        guessed);
  }

  /**
   * Whether a unique index is searched by all its keys, so that each value finds one row at most.
   */
  private static boolean pinsEveryKey(
      IndexDefinition index, boolean later, List<Clause> bounds, List<String> operators) {
    return index.unique()
        && !later
        && bounds.size() == index.keys().size()
        && bounds.stream().allMatch(clause -> operators.contains(clause.operator()));
  }

  private static boolean skipsNulls(List<Clause> clauses, IndexDefinition index) {
    return clauses.stream()
        .anyMatch(clause -> clause.left().equals(ExpressionParser.parse(index.keys().get(0))));
  }

  /**
   * A B-tree searches by equalities on its leading keys, and by one range after them. From 18 it
   * can also skip over a key that has few values. Empty if the keys could not be told apart.
   */
  private Optional<List<Clause>> bounds(
      List<Clause> clauses, Relation table, Relation index, List<String> keys) throws SQLException {
    if (!index.index().orElseThrow().btree() || keys.size() == 1 || clauses.isEmpty()) {
      return Optional.of(clauses);
    }
    Optional<List<Integer>> positions = positions(clauses, keys);
    if (positions.isEmpty()) { // The planner has rewritten a key, as it does an inlined function.
      positions = estimates.asPlanned(table, keys).flatMap(planned -> positions(clauses, planned));
    }
    if (positions.isEmpty()) {
      return Optional.empty();
    }
    List<Clause> bounds = new ArrayList<>();
    List<String> skipped = new ArrayList<>();
    for (int key = 0; key < keys.size() && bounds.size() < clauses.size(); key++) {
      boolean equality = false;
      for (int i = 0; i < clauses.size(); i++) {
        if (positions.get().get(i) == key) {
          bounds.add(clauses.get(i));
          equality |= clauses.get(i).isEquality();
        }
      }
      if (!equality && bounds.size() < clauses.size()) {
        skipped.add(keys.get(key));
        if (!estimates.canSkip(table, skipped, bounds, index.pages())) {
          break;
        }
      }
    }
    return Optional.of(bounds);
  }

  private static Optional<List<Integer>> positions(List<Clause> clauses, List<String> keys) {
    List<Expression> exact = keys.stream().map(ExpressionParser::parse).toList();
    List<Expression> uncast = exact.stream().map(Expression::uncast).toList();
    List<Integer> positions =
        clauses.stream()
            .map(Clause::left)
            .map(left -> exact.contains(left) ? exact.indexOf(left) : uncast.indexOf(left.uncast()))
            .toList();
    return positions.contains(-1) ? Optional.empty() : Optional.of(positions);
  }

  /** The server is asked only where the plan itself does not show that the search is narrow. */
  private OptionalDouble entries(
      PlanNode node, boolean later, Relation table, IndexDefinition index, List<Clause> bounds)
      throws SQLException {
    if (pinsEveryKey(index, later, bounds, List.of("="))) {
      return OptionalDouble.of(1);
    }
    if (table.presentRows().isEmpty()) {
      return OptionalDouble.empty();
    }
    double cost = node.estimate().runCost();
    double most = cost / (later ? ENTRY_COST : ENTRY_COST + ROW_COST);
    // A function may cost as much as thousands of rows.
    boolean usualCosts =
        !node.isParallel()
            && node.clauses(Qual.FILTER).stream()
                .allMatch(clause -> clause.tree().functions().findAny().isEmpty())
            && plan.settings().keySet().stream().noneMatch(name -> name.startsWith("cpu_"));
    boolean isNarrow =
        usualCosts && most <= IndexSearch.SELECTIVE_SHARE * table.presentRows().getAsDouble();
    if (isNarrow && !lacksRows) {
      return OptionalDouble.of(most);
    }
    OptionalDouble asked = estimates.rows(table, bounds, index.predicate());
    return isNarrow ? OptionalDouble.of(Math.min(most, asked.orElse(most))) : asked;
  }
}
