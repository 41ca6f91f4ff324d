package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.catalog.DataShape;
import io.github.planfacts.plan.catalog.DataShape.Kind;
import io.github.planfacts.plan.catalog.DataShape.Premise;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.flow.Fold;
import io.github.planfacts.plan.flow.Limit;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.server.script.ScriptStatement;
import io.github.planfacts.sql.sizes.AssumedPlan.Scan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads from a plan on the likeliest data which other data could make it wasteful: a filter may
 * keep far fewer rows, a search find far more, and a lookup table grow. An export leaves none open.
 */
record OtherShapes(AssumedPlan assumed) {
  /** A scan that reads fewer rows wastes little, whatever its filter keeps. */
  private static final double FEWEST_ROWS = 500;

  /** A column of which one value has this share of the rows has only rare others. */
  private static final double DOMINANT = 0.9;

  private static final String SHARES =
      "SELECT %1$s, round(100.0 * count(*) / sum(count(*)) OVER (), 2) AS percent FROM %2$s GROUP BY 1 ORDER BY 2 LIMIT 20";
  private static final String ENDS =
      "SELECT percentile_disc(0.01) WITHIN GROUP (ORDER BY %1$s) AS lowest_percent_up_to, percentile_disc(0.99) WITHIN GROUP (ORDER BY %1$s) AS highest_percent_from FROM %2$s";
  private static final String PASSING =
      "SELECT count(*) FILTER (WHERE %1$s) AS passing, count(*) AS all_rows FROM %2$s";
  private static final String LARGEST =
      "SELECT %1$s, count(*) FROM %2$s GROUP BY 1 ORDER BY 2 DESC LIMIT 20";
  private static final String VALUES =
      "SELECT count(DISTINCT %1$s) AS different, count(*) AS all_rows FROM %2$s";
  private static final String ROWS = "SELECT count(*) FROM %2$s";

  List<DataShape> all() {
    List<Scan> scans = assumed.scans();
    RowFlow flow = RowFlow.of(assumed.plan());
    List<Scan> filtering =
        scans.stream()
            .filter(scan -> flow.scans().tableRows(scan.node()).orElse(0) >= FEWEST_ROWS)
            .filter(
                scan ->
                    scan.node().is(NodeKind.SEQ_SCAN)
                        || flow.read(scan.node()) >= FEWEST_ROWS
                        || Limit.above(scan.node()).isPresent())
            .toList();
    return Stream.of(
            shape(filtering, OtherShapes::rareByTheExport, true),
            shape(filtering, this::rare, false),
            shape(scans, this::crowded, false),
            shape(scans, this::large, false),
            shape(scans, this::noneLeft, false))
        .filter(
            shape -> shape.premises().stream().anyMatch(premise -> !premise.condition().isEmpty()))
        .toList();
  }

  private static DataShape shape(
      List<Scan> scans, Function<Scan, Stream<Premise>> premises, boolean isLikely) {
    Map<List<Object>, Premise> byColumn = new LinkedHashMap<>();
    scans.stream()
        .flatMap(premises)
        .forEach(
            premise -> byColumn.putIfAbsent(List.of(premise.table(), premise.column()), premise));
    return new DataShape(List.copyOf(byColumn.values()), isLikely);
  }

  /** The tests of a scan's filter, and of each alternative in it. */
  private static Stream<Clause> filters(Scan scan) {
    // A scan that locks its rows tests the predicate of its index again.
    List<Expression> ofIndex =
        ExpressionParser.clauses(
                scan.index().map(TestTable.Index::predicate).orElse(""), Optional.empty())
            .stream()
            .map(Clause::tree)
            .toList();
    return scan.node().clauses(Qual.FILTER).stream()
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
  private static Optional<Layout.Column> compared(Clause test, Scan scan) {
    return Stream.concat(
            Stream.of(test.tree()),
            test.tree() instanceof Expression.Operation
                ? test.tree().children().stream()
                : Stream.empty())
        .map(Expression::uncast)
        .filter(side -> side instanceof Expression.Column && test.tree().columns().count() == 1)
        .flatMap(Expression::columns)
        .flatMap(name -> Stream.ofNullable(scan.columns().get(name)))
        .findFirst();
  }

  private Stream<Premise> rare(Scan scan) {
    return filters(scan)
        .filter(test -> test.tree().outerColumns().findAny().isEmpty())
        .flatMap(
            test ->
                compared(test, scan)
                    .map(column -> rare(test, column, scan))
                    .orElseGet(() -> rarelyPassed(test, scan))
                    .stream());
  }

  private static Optional<Premise> rare(Clause test, Layout.Column column, Scan scan) {
    String operator = test.operator();
    String name = column.name();
    boolean isFlag = operator.matches("|NOT|IS (NOT )?(NULL|TRUE|FALSE)");
    boolean wantsLiveRows =
        Guess.DELETION.fits(name) && operator.matches("NOT|IS NULL|IS FALSE|IS NOT TRUE");
    boolean hasManyValues = column.values() > Guess.CROWDED.figure();
    if (column.guess().isEmpty()
        || wantsLiveRows
        || operator.startsWith("!")
        || (hasManyValues && operator.matches("=|= ANY|<>.*"))
        || scan.table().bounds().stream().anyMatch(bound -> bound.column().equals(name))) {
      return Optional.empty();
    }
    String few = "under 1% of " + scan.root();
    if (isRange(test)) {
      return Optional.of(
          premise(Kind.RARE, scan, name, few + " is in this range of " + name, ENDS, sql(name)));
    }
    Kind kind =
        operator.equals("IS NULL")
            ? Kind.RARELY_NULL
            : operator.matches("NOT|IS FALSE|IS NOT TRUE") ? Kind.RARELY_FALSE : Kind.RARE;
    return Optional.of(
        isFlag
            ? premise(kind, scan, name, few + " passes " + test.sql(), SHARES, test.sql())
            : hasManyValues
                ? premise(
                    kind, scan, name, few + " passes this test of " + name, PASSING, test.sql())
                : premise(kind, scan, name, few + " has this " + name, SHARES, sql(name)));
  }

  private Optional<Premise> rarelyPassed(Clause test, Scan scan) {
    String columns = test.tree().columns().distinct().collect(Collectors.joining(" and "));
    return Optional.of(
            premise(
                Kind.RARELY_PASSED,
                scan,
                "",
                "under 1% of " + scan.root() + " passes this test of " + columns,
                PASSING,
                test.sql()))
        .filter(
            any ->
                assumed.guessAt(scan).isPresent()
                    && !test.operator().matches("<>.*|!.*|IS DISTINCT FROM")
                    && test.tree().columns().noneMatch(Guess.DELETION::fits));
  }

  /** An export without values tells that a column has rare ones, and not which they are. */
  private static Stream<Premise> rareByTheExport(Scan scan) {
    return filters(scan)
        .filter(
            test ->
                test.operator().equals("=")
                    && test.tree().children().get(1).uncast() instanceof Expression.Constant)
        .flatMap(
            test -> {
              String value =
                  ScriptStatement.unquoted(
                      ((Expression.Constant) test.tree().children().get(1).uncast()).text());
              return compared(test, scan).stream()
                  .filter(
                      column -> column.guess().isEmpty() && column.statistics().values().isEmpty())
                  .filter(
                      column ->
                          column.statistics().frequencies().stream()
                              .anyMatch(share -> share >= DOMINANT))
                  .filter(
                      column ->
                          Guess.WAITING.fits(value) || column.sample().mostlyDiffersFrom(value));
            })
        .map(
            column ->
                premise(
                    Kind.RARE,
                    scan,
                    column.name(),
                    scan.root()
                        + "."
                        + column.name()
                        + " is searched for one of its rare values, which the export does not name",
                    SHARES,
                    sql(column.name())));
  }

  /** A sentence for each filtered range of dates that an export has left to a guess. */
  List<String> unsettledRanges() {
    return assumed.scans().stream()
        .filter(scan -> scan.node().is(NodeKind.SEQ_SCAN))
        .flatMap(
            scan ->
                filters(scan)
                    .filter(OtherShapes::isRange)
                    .flatMap(test -> compared(test, scan).stream())
                    .filter(
                        column ->
                            column.guess().isEmpty()
                                && !column.sample().equals(RowsAtHand.Sample.NONE)
                                && column.rows() > FEWEST_ROWS)
                    .map(column -> scan.root() + "." + column.name()))
        .distinct()
        .map(
            "The file has no values of %s, so it does not tell how few rows this range of it keeps. Export with planfacts.keep to let them out."
                ::formatted)
        .toList();
  }

  /** More rows are waste only where something drops them again. */
  private Stream<Premise> crowded(Scan scan) {
    Stream<Premise> groups =
        scan.fold().stream()
            .flatMap(scan::groupedBy)
            .filter(column -> mayRepeat(column) && column.values() > Guess.FEW_GROUPS.figure())
            .map(
                column ->
                    premise(
                        Kind.FEW_GROUPS,
                        scan,
                        column.name(),
                        scan.root() + " has 100 rows or more for each " + column.name(),
                        VALUES,
                        sql(column.name())));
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
            .flatMap(test -> compared(test, scan).stream())
            .filter(column -> mayRepeat(column) && column.values() > Guess.CROWDED.figure())
            .map(
                column ->
                    premise(
                        Kind.CROWDED,
                        scan,
                        column.name(),
                        "one " + column.name() + " has 10,000 rows of " + scan.root() + " or more",
                        LARGEST,
                        sql(column.name())));
    Stream<Premise> tenants =
        filters(scan)
            .flatMap(test -> compared(test, scan).stream())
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

  private Stream<Premise> large(Scan scan) {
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
                premise(Kind.LARGE, scan, "", scan.root() + " grows beyond 5,000 rows", ROWS, ""));
  }

  /**
   * The planner multiplies the shares of a state and a range, and with no order to keep hopes for
   * luck.
   */
  private Stream<Premise> noneLeft(Scan scan) {
    List<Clause> tests = scan.node().scanClauses();
    String predicate = scan.index().map(TestTable.Index::predicate).orElse("");
    boolean applies =
        assumed.guessAt(scan).isPresent()
            && Limit.above(scan.node()).isPresent()
            && !assumed.statement().has("order", "by")
            && tests.stream().anyMatch(OtherShapes::isRange)
            && tests.stream().noneMatch(test -> test.tree().hasUnknownValue())
            && (!predicate.isEmpty()
                || tests.stream().flatMap(test -> test.tree().columns()).distinct().count() > 1);
    String all =
        Stream.concat(
                tests.stream().map(Clause::sql),
                Stream.of(predicate)
                    .filter(text -> !text.isEmpty() && scan.node().index().isPresent()))
            .collect(Collectors.joining(") AND (", "(", ")"));
    return applies
        ? Stream.of(
            premise(
                Kind.NONE_LEFT,
                scan,
                "",
                "many rows of "
                    + scan.root()
                    + " pass each condition and hardly any pass all, as when a purge has caught up",
                PASSING,
                all))
        : Stream.empty();
  }

  private static boolean isRange(Clause test) {
    return test.operator().matches("[<>]=?");
  }

  private static Premise premise(
      Kind kind, Scan scan, String column, String condition, String query, String about) {
    return new Premise(
        kind,
        scan.root(),
        column,
        condition,
        query.formatted(about, sql(scan.root().schema()) + "." + sql(scan.root().name())));
  }

  private static String sql(String name) {
    return Quoting.identifier(name);
  }
}
