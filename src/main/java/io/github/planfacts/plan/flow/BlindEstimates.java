package io.github.planfacts.plan.flow;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Corrects estimates where the planner is known to be blind, and a statement is slow on any large
 * table. An execution would show these by its counters.
 */
final class BlindEstimates {
  /** The planner's guess for a range, and the one for a range with two ends. */
  private static final double ANY_RANGE = 1.0 / 3;

  private static final double NARROW_RANGE = 0.005;
  private static final double ANY_EQUALITY = 0.005;

  private final List<TableFacts> tables;
  private final double offset;
  private final Map<PlanNode, Double> matches;

  BlindEstimates(Plan plan) {
    Optional<PlanOrigin> origin = plan.origin().filter(known -> known.sized().isPresent());
    this.tables = origin.map(known -> known.facts().filtered()).orElse(List.of());
    List<Long> offsets =
        origin.flatMap(PlanOrigin::sized).map(PlanOrigin.Sized::offsets).orElse(List.of());
    boolean isTheOnlyOne =
        offsets.size() == 1
            && plan.nodes().stream().filter(node -> node.is(NodeKind.LIMIT)).count() == 1;
    this.offset = isTheOnlyOne ? offsets.get(0).doubleValue() : 0;
    this.matches = PlanOrigin.matchesOf(plan);
  }

  /**
   * The rows that pass a scan's filter, as a multiple of the planner's guess for an expression.
   * Fewer pass a search by another spelling of a column, and all pass a filter that is turned off.
   */
  double ofGuess(PlanNode scan) {
    double rows =
        scan.scansTable()
            ? matches.getOrDefault(scan, Double.POSITIVE_INFINITY)
            : Double.POSITIVE_INFINITY;
    long turnedOff = scan.clauses(Qual.FILTER).stream().filter(BlindEstimates::isTurnedOff).count();
    return Math.min(Math.pow(ANY_EQUALITY, (double) -turnedOff), rows / scan.estimate().someRows());
  }

  /** A null turns {@code email = coalesce(?, email)} into {@code email = COALESCE(email)}. */
  private static boolean isTurnedOff(Clause clause) {
    return clause.operator().equals("=")
        && clause.tree().children().stream().map(BlindEstimates::bare).distinct().count() == 1;
  }

  private static List<Object> bare(Expression side) {
    return side.parts()
        .filter(
            part ->
                !(part instanceof Expression.Cast)
                    && !(part instanceof Expression.Call call
                        && call.function().equals("COALESCE")
                        && call.arguments().size() == 1))
        .<Object>map(part -> part instanceof Expression.Call call ? call.function() : part)
        .toList();
  }

  /**
   * The planner cuts an OFFSET down to the rows that it expects, but whoever wrote it expects more.
   */
  double offset() {
    return offset;
  }

  /**
   * By how much fewer rows pass a scan's filter than the planner thinks. It cannot look up a
   * volatile value, and a column that was given an index is searched for few rows.
   */
  double narrowing(PlanNode scan) {
    return tableOf(scan).stream().anyMatch(table -> hasVolatileRangeOfAKey(scan, table))
        ? NARROW_RANGE / ANY_RANGE
        : 1;
  }

  private static boolean hasVolatileRangeOfAKey(PlanNode scan, TableFacts table) {
    return scan.clauses(Qual.FILTER).stream()
        .map(Clause::tree)
        .filter(test -> isRange(test) && table.volatileFunctionIn(test).isPresent())
        .flatMap(test -> test.children().stream())
        .anyMatch(
            side -> table.indexes().stream().anyMatch(index -> keysOf(index).get(0).equals(side)));
  }

  /**
   * Whether the filter only confirms the shapes whose boxes an index has found. PostGIS estimates
   * the two apart, and a distance not at all.
   */
  static boolean confirmsItsSearch(PlanNode scan) {
    return scan.clauses(Qual.FILTER).stream()
        .map(Clause::tree)
        .filter(test -> test instanceof Expression.Call call && call.isSpatial())
        .flatMap(Expression::columns)
        .anyMatch(column -> PlanTree.searchedColumns(scan).contains(column));
  }

  /**
   * Whether an index is walked from its start to a point that its filter names. The planner takes
   * the rows that pass to be spread evenly, but they all come after the others.
   */
  boolean walksToItsStart(PlanNode scan) {
    return tableOf(scan).stream()
        .flatMap(table -> table.indexes().stream())
        .filter(index -> scan.index().equals(Optional.of(index.ownName())))
        .anyMatch(index -> startsLate(scan, index));
  }

  /** As in {@code a > 1 OR (a = 1 AND b > 2)}, where every branch compares the first open key. */
  private static boolean startsLate(PlanNode scan, TableFacts.Index index) {
    List<Clause> searched = scan.clauses(Qual.INDEX_COND);
    List<Expression> pinned =
        searched.stream().filter(Clause::isEquality).map(clause -> clause.left().uncast()).toList();
    Expression key =
        keysOf(index).stream().filter(own -> !pinned.contains(own)).findFirst().orElse(null);
    if (key == null || searched.stream().anyMatch(clause -> clause.left().uncast().equals(key))) {
      return false;
    }
    boolean isMixed =
        index.definition().keyDefinitions().stream().anyMatch(own -> own.contains(" DESC"));
    String onwards = isMixed ? "" : scan.isBackward() ? "<" : ">";
    return scan.clauses(Qual.FILTER).stream()
        .filter(clause -> clause.operator().equals("OR"))
        .map(clause -> clause.tree().children())
        .filter(
            branches -> branches.stream().allMatch(branch -> branch.parts().anyMatch(key::equals)))
        .flatMap(List::stream)
        .filter(branch -> isRange(branch) && branch.children().get(0).uncast().equals(key))
        .anyMatch(range -> range.operators().findFirst().orElse("").startsWith(onwards));
  }

  private static boolean isRange(Expression test) {
    return test instanceof Expression.Operation operation && operation.operator().matches("[<>]=?");
  }

  private static List<Expression> keysOf(TableFacts.Index index) {
    return index.definition().keys().stream().map(ExpressionParser::parse).toList();
  }

  private Optional<TableFacts> tableOf(PlanNode scan) {
    return scan.has(Qual.FILTER) ? TableFacts.scannedBy(scan, tables) : Optional.empty();
  }
}
