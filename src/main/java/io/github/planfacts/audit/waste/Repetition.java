package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Identifiers;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Role;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A scan in a subquery that runs for each row of another table.
 *
 * @param repeats how often it does the same work, or 1
 */
public record Repetition(double runs, double repeats, List<String> outerValues) {
  private static final double FEWEST_RUNS = 10;

  /** The top of the subplan that the scan is in, if that is run many times. */
  static Optional<PlanNode> subplanOf(PlanNode scan, RowFlow flow) {
    return Optional.of(scan)
        .filter(node -> flow.loops(node) >= FEWEST_RUNS)
        .flatMap(PlanTree::subplanAround)
        // A min or a max is an InitPlan of the subquery.
        .map(around -> around.top().role() == Role.INIT_PLAN ? around.user() : around.top())
        .filter(top -> top.role() == Role.SUB_PLAN && flow.loops(top) >= FEWEST_RUNS);
  }

  static Optional<Repetition> of(
      TableScan scan, ScanWork work, TableSize size, DatabaseQuestions database)
      throws SQLException {
    Optional<PlanNode> subplan = subplanOf(scan.node(), work.flow());
    List<Criterion> correlated =
        scan.criteria().stream()
            .filter(
                test ->
                    test.place() != Criterion.Place.JOIN
                        && test.clause().tree().outerColumns().findAny().isPresent())
            .toList();
    if (subplan.isEmpty() || correlated.isEmpty()) {
      return Optional.empty();
    }
    double runs = work.flow().loops(subplan.get());
    double repeats =
        Math.max(
            work.given() / Math.max(1, Math.max(size.rows(), work.given() / runs)),
            work.given() < Thresholds.ROWS ? 1 : measured(scan, correlated, work, runs, database));
    return Optional.of(
        new Repetition(
            runs,
            repeats < Thresholds.RATIO ? 1 : repeats,
            correlated.stream()
                .flatMap(test -> test.clause().tree().outerColumns())
                .distinct()
                .toList()));
  }

  /**
   * Compares the runs with the outer values that differ, and the rows read with the rows that those
   * values reach.
   */
  private static double measured(
      TableScan scan,
      List<Criterion> correlated,
      ScanWork work,
      double runs,
      DatabaseQuestions database)
      throws SQLException {
    List<Criterion> equalities =
        correlated.stream()
            .filter(
                test ->
                    test.operator().equals("=")
                        && test.key().isPresent()
                        && test.value().isPresent())
            .toList();
    List<String> aliases =
        equalities.stream()
            .flatMap(test -> test.clause().tree().outerColumns())
            .map(name -> name.substring(0, Math.max(0, name.lastIndexOf('.'))))
            .distinct()
            .toList();
    Optional<PlanNode> outer =
        work.flow().plan().scans().stream()
            .filter(
                node ->
                    aliases.size() == 1
                        && node.alias()
                            .filter(Identifiers.asRead(aliases.get(0))::equals)
                            .isPresent())
            .findFirst();
    if (correlated.size() == 1 && correlated.get(0).kind() == Criterion.Kind.RANGE) {
      // Each range that is open at one end holds all the shorter ones. The longest is taken as ten
      // times the mean.
      return runs / 10;
    }
    if (outer.isEmpty()) {
      return 1;
    }
    String values =
        "SELECT DISTINCT %s FROM %s AS %s WHERE %s"
            .formatted(
                equalities.stream()
                    .map(test -> test.value().orElseThrow().sql())
                    .collect(Collectors.joining(", ")),
                Name.of(outer.get()).quoted(),
                aliases.get(0),
                Clause.conjunction(
                    outer.get().scanClauses().stream()
                        .filter(clause -> !clause.tree().hasUnknownValue())));
    boolean onlyEqualities = equalities.size() == correlated.size();
    if (onlyEqualities) {
      return runs
          / Math.max(1, count("(" + values + ") AS outer_values", work, database).orElse(runs));
    }
    String keys =
        equalities.stream()
            .map(test -> test.key().orElseThrow().sql())
            .collect(Collectors.joining(", "));
    return work.given()
        / Math.max(
            1,
            count(
                    "%s WHERE (%s) IN (%s)".formatted(scan.table().rootSql(), keys, values),
                    work,
                    database)
                .orElse(work.given()));
  }

  private static Optional<Double> count(String rows, ScanWork work, DatabaseQuestions database)
      throws SQLException {
    return work.flow().isMeasured()
        ? database.numbers("SELECT count(*) FROM " + rows).map(row -> row.get(0))
        : database.estimate("SELECT FROM " + rows);
  }
}
