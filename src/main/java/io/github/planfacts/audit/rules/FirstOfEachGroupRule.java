package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.audit.waste.WantedOrder;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.flow.Fold;
import io.github.planfacts.plan.flow.Yield;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.sql.sizes.Guess;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** PostgreSQL reads every row of a group, even if it keeps only the first. */
final class FirstOfEachGroupRule implements Rule {
  private static final String JUMPS =
      """
      WITH RECURSIVE hop AS (
        (SELECT %1$s FROM %2$s WHERE %3$s ORDER BY %4$s FETCH FIRST ROW ONLY)
        UNION ALL
        SELECT next.* FROM hop, LATERAL (SELECT %1$s FROM %2$s WHERE %3$s AND (%5$s) > (%6$s) ORDER BY %4$s FETCH FIRST ROW ONLY) AS next)
      SELECT * FROM hop""";

  @Override
  public Optional<Diagnosis> diagnose(Waste waste) {
    return waste
        .surplus()
        .filter(surplus -> surplus.work().given() >= Thresholds.RATIO * surplus.work().needed())
        .flatMap(
            surplus ->
                PlanTree.upFrom(waste.scan().node()).stream()
                    .filter(surplus.work().flow().needed()::readsGroupsInVain)
                    .findFirst()
                    .map(Fold::new)
                    .filter(
                        fold ->
                            !isOnlyJoined(fold, waste.scan(), surplus)
                                && !isAReport(fold, waste.scan()))
                    .map(fold -> diagnosis(fold, waste.scan(), surplus)));
  }

  /** In a join, the table to blame is the one whose columns choose the first row. */
  private static boolean isOnlyJoined(Fold fold, TableScan scan, Waste.Surplus surplus) {
    return !fold.node().isJoin()
        && !fold.testsExistence()
        && PlanTree.subtree(fold.node()).stream().anyMatch(PlanNode::isJoin)
        && (isDistinct(fold, surplus) || order(fold, scan, false).size() < 2);
  }

  /**
   * Nobody indexes a measure for its greatest value in each group, as one does a time or a number
   * in a series.
   */
  private static boolean isAReport(Fold fold, TableScan scan) {
    return fold.takesExtremes()
        && fold.aggregates().stream()
            .flatMap(
                call ->
                    Stream.concat(
                        call.columns(),
                        call.outerColumns()
                            .flatMap(name -> ExpressionParser.parse(name).columns())))
            .anyMatch(
                name ->
                    !Guess.KEY.fits(name)
                        && scan.validIndexes()
                            .noneMatch(
                                index ->
                                    scan.position(index, new Key(new Expression.Column(name), ""))
                                        > 0)
                        && Optional.ofNullable(scan.table().columns().get(name))
                            .filter(column -> column.type().matches("date|timestamp.*"))
                            .isEmpty());
  }

  /** The query that is shown gives one row of each group, by one order. */
  private static boolean takesOneRow(Fold fold) {
    return fold.takesFirstNumbers()
        ? fold.node().conditions(Qual.RUN_CONDITION).stream()
            .allMatch(test -> test.matches("\\(row_number\\(.* <= 1\\)"))
        : fold.aggregates().size() <= 1;
  }

  private static boolean isDistinct(Fold fold, Waste.Surplus surplus) {
    return Yield.of(fold.node()) == Yield.DISTINCT
        && !Tokens.of(surplus.statement()).has("distinct", "on");
  }

  private static Diagnosis diagnosis(Fold fold, TableScan scan, Waste.Surplus surplus) {
    String table = scan.table().rootSql();
    String rows = Text.grouped(Math.rint(surplus.work().given()));
    if (fold.testsExistence()) {
      return Diagnosis.toRewrite(
              Cause.COUNT_FOR_EXISTENCE,
              rows + " rows are counted to tell whether there is one",
              "Ask with EXISTS, which stops at the first row")
          .showing("EXISTS (SELECT FROM (the same tables) WHERE (the same conditions))");
    }
    Tokens statement = Tokens.of(surplus.statement());
    boolean isDistinct = isDistinct(fold, surplus);
    List<String> order = fold.node().isJoin() ? List.of() : order(fold, scan, isDistinct);
    List<String> keys =
        order.stream()
            .limit(isDistinct ? order.size() : keyCount(fold, order, statement))
            .map(SortKeys::undirected)
            .toList();
    String columns = String.join(", ", keys);
    List<String> sorted = Stream.concat(keys.stream(), order.stream().skip(keys.size())).toList();
    boolean hasIndex =
        scan.validIndexes()
            .anyMatch(
                index ->
                    index
                        .definition()
                        .keys()
                        .containsAll(sorted.stream().map(SortKeys::undirected).toList()));
    Diagnosis words =
        Diagnosis.toRewrite(
            isDistinct ? Cause.DISTINCT_READS_ALL : Cause.LATEST_PER_GROUP,
            (isDistinct
                    ? "all %s rows are read to find the few values of %s"
                    : "all %s rows are read to keep only the first for each %s")
                .formatted(rows, keys.isEmpty() ? "group" : columns),
            (isDistinct
                    ? "Jump from one value to the next through an index. That leaves out a null"
                    : "Take the first rows of each parent in a LATERAL subquery with ORDER BY and LIMIT, or jump from one group to the next through an index. A jump leaves out the group of nulls")
                + (hasIndex || keys.isEmpty()
                    ? ""
                    : ". It needs an index on (" + String.join(", ", sorted) + ")"));
    // A max passes over nulls, which a descending order has first.
    String notNull =
        fold.takesExtremes() && keys.size() < sorted.size()
            ? " AND " + SortKeys.undirected(sorted.get(keys.size())) + " IS NOT NULL"
            : "";
    return keys.isEmpty() || !takesOneRow(fold)
        ? words
        : words.showing(
            JUMPS.formatted(
                isDistinct ? columns : "*",
                table,
                scan.ownConditions() + notNull,
                String.join(", ", sorted),
                columns,
                keys.stream().map(key -> "hop." + key).collect(Collectors.joining(", "))));
  }

  /** The table's columns that make a group, and then those that choose its first row. */
  private static List<String> order(Fold fold, TableScan scan, boolean isDistinct) {
    List<String> texts = new ArrayList<>(ExpressionList.GROUP_KEY.of(fold.node()));
    if (texts.isEmpty()) {
      texts.addAll(isDistinct ? ExpressionList.OUTPUT.of(fold.node()) : fold.sortKeys());
    }
    if (texts.isEmpty()) {
      return scan.usedIndex().stream()
          .flatMap(index -> index.definition().keyDefinitions().stream())
          .filter(key -> !scan.isPinned(ExpressionParser.parse(SortKeys.undirected(key))))
          .map(key -> scan.node().isBackward() ? SortKeys.reversed(key) : key)
          .toList();
    }
    for (Expression call :
        fold.takesExtremes() ? fold.aggregates().subList(0, 1) : List.<Expression>of()) {
      Stream.concat(call.columns().map(Quoting::identifier), call.outerColumns())
          .forEach(
              column ->
                  texts.add(column + (call.functions().anyMatch("max"::equals) ? " DESC" : "")));
    }
    List<String> own = new ArrayList<>();
    for (String text : texts) {
      List<String> key = WantedOrder.keys(List.of(text), scan);
      // The groups may be those of a parent, which this table has a key to.
      if (key.isEmpty() && own.isEmpty()) {
        key =
            scan.criteria().stream()
                .filter(test -> test.isOnColumn() && test.clause().tree().hasUnknownValue())
                .flatMap(test -> test.key().stream())
                .map(Key::sql)
                .limit(1)
                .toList();
      }
      own.addAll(key);
    }
    return own.stream().distinct().toList();
  }

  /** Only the statement tells how many of the sort's keys make a group. */
  private static long keyCount(Fold fold, List<String> order, Tokens statement) {
    int at =
        statement
            .positions()
            .filter(
                next ->
                    statement.is(next, "distinct", "on") || statement.is(next, "partition", "by"))
            .findFirst()
            .orElse(-1);
    if (fold.takesExtremes() || at < 0) {
      return order.size() - (fold.takesExtremes() && order.size() > 1 ? 1L : 0);
    }
    int from = statement.is(at, "distinct") ? at + 3 : at + 2;
    return 1
        + IntStream.iterate(
                from,
                next -> next < statement.size() && !statement.isAny(next, ")", "order"),
                statement::after)
            .filter(next -> statement.is(next, ","))
            .count();
  }
}
