package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.catalog.DataShape.Kind;
import io.github.planfacts.plan.catalog.DataShape.Premise;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.flow.Limit;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.server.script.ScriptStatement;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ways in which a scan's filter may keep far fewer rows than on the likeliest data. */
record RareRows(AssumedPlan assumed) {
  /** A scan that reads fewer rows wastes little, whatever its filter keeps. */
  static final double FEWEST_ROWS = 500;

  private static final String SHARES =
      "SELECT %1$s, round(100.0 * count(*) / sum(count(*)) OVER (), 2) AS percent FROM %2$s GROUP BY 1 ORDER BY 2 LIMIT 20";
  private static final String ENDS =
      "SELECT percentile_disc(0.01) WITHIN GROUP (ORDER BY %1$s) AS lowest_percent_up_to, percentile_disc(0.99) WITHIN GROUP (ORDER BY %1$s) AS highest_percent_from FROM %2$s";
  private static final String PASSING =
      "SELECT count(*) FILTER (WHERE %1$s) AS passing, count(*) AS all_rows FROM %2$s";

  /** A column of which one value has this share of the rows has only rare others. */
  private static final double DOMINANT = 0.9;

  Stream<Premise> rare(SizedScan scan) {
    return scan.filters()
        .filter(test -> test.tree().outerColumns().findAny().isEmpty())
        .flatMap(
            test ->
                scan
                    .compared(test)
                    .map(column -> rare(test, column, scan))
                    .orElseGet(() -> rarelyPassed(test, scan))
                    .stream());
  }

  private static Optional<Premise> rare(Clause test, Layout.Column column, SizedScan scan) {
    String operator = test.operator();
    String name = column.name();
    boolean isFlag = operator.matches("|NOT|IS (NOT )?(NULL|TRUE|FALSE)");
    boolean wantsLiveRows =
        Guess.DELETION.fits(name) && operator.matches("NOT|IS NULL|IS FALSE|IS NOT TRUE");
    boolean hasManyValues = column.values() > Guess.CROWDED.figure();
    if (column.guess().isEmpty()
        || wantsLiveRows
        || operator.startsWith("!")
        || test.sql().matches("(?s).* ~~\\*? '%+'::text")
        || (hasManyValues && operator.matches("=|= ANY|<>.*"))
        || scan.table().bounds().stream().anyMatch(bound -> bound.column().equals(name))) {
      return Optional.empty();
    }
    String few = "under 1% of " + scan.root();
    if (isRange(test)) {
      return Optional.of(
          scan.premise(
              Kind.RARE,
              name,
              few + " is in this range of " + name,
              ENDS,
              Quoting.identifier(name)));
    }
    Kind kind =
        operator.equals("IS NULL")
            ? Kind.RARELY_NULL
            : operator.matches("NOT|IS FALSE|IS NOT TRUE") ? Kind.RARELY_FALSE : Kind.RARE;
    return Optional.of(
        isFlag
            ? scan.premise(kind, name, few + " passes " + test.sql(), SHARES, test.sql())
            : hasManyValues
                ? scan.premise(
                    kind, name, few + " passes this test of " + name, PASSING, test.sql())
                : scan.premise(
                    kind,
                    name,
                    few + (operator.startsWith("<>") ? " has any other " : " has this ") + name,
                    SHARES,
                    Quoting.identifier(name)));
  }

  private Optional<Premise> rarelyPassed(Clause test, SizedScan scan) {
    String columns = test.tree().columns().distinct().collect(Collectors.joining(" and "));
    return Optional.of(
            scan.premise(
                Kind.RARELY_PASSED,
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
  static Stream<Premise> rareByTheExport(SizedScan scan) {
    return scan.filters()
        .filter(
            test ->
                test.operator().equals("=")
                    && test.tree().children().get(1).uncast() instanceof Expression.Constant)
        .flatMap(
            test -> {
              String value =
                  ScriptStatement.unquoted(
                      ((Expression.Constant) test.tree().children().get(1).uncast()).text());
              return scan.compared(test).stream()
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
                scan.premise(
                    Kind.RARE,
                    column.name(),
                    scan.root()
                        + "."
                        + column.name()
                        + " is searched for one of its rare values, which the export does not name",
                    SHARES,
                    Quoting.identifier(column.name())));
  }

  /** A sentence for each filtered range of dates that an export has left to a guess. */
  List<String> unsettledRanges() {
    return assumed.scans().stream()
        .filter(scan -> scan.node().is(NodeKind.SEQ_SCAN))
        .flatMap(
            scan ->
                scan.filters()
                    .filter(RareRows::isRange)
                    .flatMap(test -> scan.compared(test).stream())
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

  /**
   * The planner multiplies the shares of a state and a range, and with no order to keep hopes for
   * luck.
   */
  Stream<Premise> noneLeft(SizedScan scan) {
    List<Clause> tests = scan.node().scanClauses();
    String predicate = scan.index().map(TestTable.Index::predicate).orElse("");
    boolean applies =
        assumed.guessAt(scan).isPresent()
            && Limit.above(scan.node()).isPresent()
            && !assumed.statement().has("order", "by")
            && tests.stream().anyMatch(RareRows::isRange)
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
            scan.premise(
                Kind.NONE_LEFT,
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
}
