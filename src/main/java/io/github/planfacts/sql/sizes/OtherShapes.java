package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.catalog.DataShape;
import io.github.planfacts.plan.catalog.DataShape.Kind;
import io.github.planfacts.plan.catalog.DataShape.Premise;
import io.github.planfacts.plan.flow.Fold;
import io.github.planfacts.plan.flow.Limit;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads from a plan on the likeliest data which other data could make it wasteful: a filter may
 * keep far fewer rows, a search find far more, and a lookup table grow. An export leaves none open.
 */
record OtherShapes(AssumedPlan assumed) {
  private static final String LARGEST =
      "SELECT %1$s, count(*) FROM %2$s GROUP BY 1 ORDER BY 2 DESC LIMIT 20";
  private static final String VALUES =
      "SELECT count(DISTINCT %1$s) AS different, count(*) AS all_rows FROM %2$s";
  private static final String ROWS = "SELECT count(*) FROM %2$s";

  List<DataShape> all() {
    List<SizedScan> scans = assumed.scans();
    RowFlow flow = RowFlow.of(assumed.plan());
    List<SizedScan> filtering =
        scans.stream()
            .filter(scan -> flow.scans().tableRows(scan.node()).orElse(0) >= RareRows.FEWEST_ROWS)
            .filter(
                scan ->
                    scan.node().is(NodeKind.SEQ_SCAN)
                        || flow.read(scan.node()) >= RareRows.FEWEST_ROWS
                        || Limit.above(scan.node()).isPresent())
            .toList();
    RareRows rows = new RareRows(assumed);
    return Stream.of(
            shape(filtering, RareRows::rareByTheExport, true),
            shape(filtering, rows::rare, false),
            shape(scans, this::crowded, false),
            shape(scans, this::large, false),
            shape(scans, rows::noneLeft, false))
        .filter(
            shape -> shape.premises().stream().anyMatch(premise -> !premise.condition().isEmpty()))
        .toList();
  }

  private static DataShape shape(
      List<SizedScan> scans, Function<SizedScan, Stream<Premise>> premises, boolean isLikely) {
    Map<List<Object>, Premise> byColumn = new LinkedHashMap<>();
    scans.stream()
        .flatMap(premises)
        .forEach(
            premise -> byColumn.putIfAbsent(List.of(premise.table(), premise.column()), premise));
    return new DataShape(List.copyOf(byColumn.values()), isLikely);
  }

  /** More rows are waste only where something drops them again. */
  private Stream<Premise> crowded(SizedScan scan) {
    Stream<Premise> groups =
        scan.fold().stream()
            .flatMap(scan::groupedBy)
            .filter(column -> mayRepeat(column) && column.values() > Guess.FEW_GROUPS.figure())
            .map(
                column ->
                    scan.premise(
                        Kind.FEW_GROUPS,
                        column.name(),
                        scan.root() + " has 100 rows or more for each " + column.name(),
                        VALUES,
                        Quoting.identifier(column.name())));
    boolean dropsRows =
        PlanTree.upFrom(scan.node()).stream()
            .anyMatch(
                node ->
                    node.has(Qual.FILTER, Qual.JOIN_FILTER)
                        || node.isSubplan()
                        || (node.is(NodeKind.LIMIT) && Limit.above(scan.node()).isEmpty())
                        || new Fold(node).ignoresDuplicates()
                        || new Fold(node).testsExistence());
    Stream<Premise> searches =
        scan.node().clauses(Qual.INDEX_COND, Qual.RECHECK_COND).stream()
            .filter(
                test ->
                    dropsRows
                        && test.operator().equals("=")
                        && !scan.index()
                            .filter(
                                index ->
                                    index.unique()
                                        && index.keys()
                                            == scan.node()
                                                .clauses(Qual.INDEX_COND, Qual.RECHECK_COND)
                                                .size())
                            .isPresent())
            .filter(
                test ->
                    test.tree().outerColumns().findAny().isEmpty()
                        || PlanTree.upFrom(scan.node()).stream()
                            .takeWhile(node -> !node.isJoin())
                            .anyMatch(node -> node.isSubplan() || node.is(NodeKind.LIMIT)))
            .flatMap(test -> scan.compared(test).stream())
            .filter(column -> mayRepeat(column) && column.values() > Guess.CROWDED.figure())
            .map(
                column ->
                    scan.premise(
                        Kind.CROWDED,
                        column.name(),
                        "one " + column.name() + " has 10,000 rows of " + scan.root() + " or more",
                        LARGEST,
                        Quoting.identifier(column.name())));
    Stream<Premise> tenants =
        scan.filters()
            .flatMap(test -> scan.compared(test).stream())
            .filter(
                column ->
                    column.guess().equals(Optional.of(Guess.TENANT))
                        && !scan.node().is(NodeKind.SEQ_SCAN))
            .map(column -> new Premise(Kind.DEPENDENT, scan.root(), column.name(), "", ""));
    return Stream.of(groups, searches, tenants).flatMap(some -> some);
  }

  private static boolean mayRepeat(Layout.Column column) {
    return column
        .guess()
        .filter(guess -> guess != Guess.KEY && guess != Guess.TIME && guess != Guess.IDENTITY)
        .isPresent();
  }

  private Stream<Premise> large(SizedScan scan) {
    return assumed.guessAt(scan).stream()
        .filter(guess -> guess == Guess.LOOKUP_TABLE)
        .filter(
            any ->
                scan.node().has(Qual.FILTER)
                    || PlanTree.upFrom(scan.node()).stream()
                        .takeWhile(node -> !node.isJoin())
                        .anyMatch(node -> node.is(NodeKind.LIMIT)))
        .map(
            any ->
                scan.premise(Kind.LARGE, "", scan.root() + " grows beyond 5,000 rows", ROWS, ""));
  }
}
