package io.github.planfacts.audit.waste;

import io.github.planfacts.audit.rules.Circumstance;
import io.github.planfacts.audit.rules.Criterion;
import io.github.planfacts.audit.rules.Suspect;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Identifiers;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.nodes.Nodes;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds out how often a subquery that runs for each outer row does the same work. */
record Repetition(PlanTree tree, Flow flow, Survey survey) {
  private static final double FEWEST_RUNS = 10;

  /** The top of the subplan that the scan is in, if that is run many times. */
  Optional<PlanNode> subplanOf(PlanNode scan) {
    return Optional.of(scan)
        .filter(node -> flow.loops(node) >= FEWEST_RUNS)
        .map(tree::upFrom)
        .map(path -> path.get(path.size() - 1))
        .flatMap(
            top ->
                Nodes.role(top).equals("InitPlan")
                    ? tree.parent(top)
                    : Optional.of(top)) // As for a min or a max.
        .filter(top -> Nodes.role(top).equals("SubPlan") && flow.loops(top) >= FEWEST_RUNS);
  }

  Optional<Circumstance.PerRow> of(Suspect suspect, ScanWork work, Survey.Size size)
      throws SQLException {
    Optional<PlanNode> subplan = subplanOf(suspect.scan());
    List<Criterion> correlated =
        suspect.criteria().stream()
            .filter(
                test ->
                    test.place() != Criterion.Place.JOIN && outerValues(test).findAny().isPresent())
            .toList();
    if (subplan.isEmpty() || correlated.isEmpty()) {
      return Optional.empty();
    }
    double runs = flow.loops(subplan.get());
    double repeats =
        Math.max(
            work.given() / Math.max(1, Math.max(size.rows(), work.given() / runs)),
            work.given() < Thresholds.ROWS ? 1 : measured(suspect, correlated, work, runs));
    return Optional.of(
        new Circumstance.PerRow(
            runs,
            repeats < Thresholds.RATIO ? 1 : repeats,
            correlated.stream().flatMap(Repetition::outerValues).distinct().toList()));
  }

  private static Stream<String> outerValues(Criterion test) {
    return test.clause()
        .tree()
        .parts()
        .flatMap(
            part ->
                part instanceof Expression.Parameter value && !value.name().startsWith("$")
                    ? Stream.of(value.name())
                    : Stream.empty());
  }

  /**
   * Compares the runs with the outer values that differ, and the rows read with the rows that those
   * values reach.
   */
  private double measured(Suspect suspect, List<Criterion> correlated, ScanWork work, double runs)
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
            .flatMap(Repetition::outerValues)
            .map(name -> name.substring(0, Math.max(0, name.lastIndexOf('.'))))
            .distinct()
            .toList();
    Optional<PlanNode> outer =
        tree.nodes().stream()
            .filter(
                node ->
                    aliases.size() == 1
                        && Nodes.scansTable(node)
                        && node.text("Alias")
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
                Quoting.identifier(
                    outer.get().text("Schema").orElse(""), outer.get().relation().orElse("")),
                aliases.get(0),
                Survey.conjunction(
                    Stream.of("Index Cond", "Recheck Cond", "Filter")
                        .flatMap(key -> Nodes.clauses(outer.get(), key).stream())
                        .filter(clause -> !clause.tree().hasUnknownValue())));
    boolean onlyEqualities = equalities.size() == correlated.size();
    if (onlyEqualities) {
      return runs / Math.max(1, count("(" + values + ") AS outer_values").orElse(runs));
    }
    String keys =
        equalities.stream()
            .map(test -> test.key().orElseThrow().sql())
            .collect(Collectors.joining(", "));
    return work.given()
        / Math.max(
            1,
            count("%s WHERE (%s) IN (%s)".formatted(suspect.table().rootSql(), keys, values))
                .orElse(work.given()));
  }

  private Optional<Double> count(String rows) throws SQLException {
    return flow.isMeasured()
        ? survey.numbers("SELECT count(*) FROM " + rows).map(row -> row.get(0))
        : survey.estimate("SELECT FROM " + rows);
  }
}
