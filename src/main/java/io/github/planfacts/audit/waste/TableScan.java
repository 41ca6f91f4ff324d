package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.flow.Yield;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.sql.catalog.TableFactsReader;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A scan with the tests that its rows have to pass, and the indexes that could serve them.
 *
 * @param node the node, or for partitions the one that read most
 * @param order the order in which only its first rows are wanted
 * @param longColumns those whose values may be too long for a B-tree
 * @param isAssumed whether the shares of its tests are guesses
 */
public record TableScan(
    PlanNode node,
    TableFacts table,
    List<Criterion> criteria,
    Optional<WantedOrder> order,
    Set<String> longColumns,
    boolean isAssumed) {
  private static final double SELECTIVE = 0.1;

  /** A scan with its own conditions, and nothing else. */
  public static TableScan of(PlanNode node, TableFacts table) {
    List<Criterion> criteria =
        Stream.concat(
                node.clauses(Qual.INDEX_COND, Qual.RECHECK_COND).stream()
                    .map(clause -> Criterion.of(clause, Criterion.Place.INDEX, table)),
                node.clauses(Qual.FILTER).stream()
                    .map(clause -> Criterion.of(clause, Criterion.Place.FILTER, table)))
            .toList();
    TableScan scan = new TableScan(node, table, criteria, Optional.empty(), Set.of(), false);
    boolean combined =
        PlanTree.bitmapsOf(node).stream().anyMatch(bitmap -> bitmap.index().isEmpty());
    return combined ? scan : scan.withCriteria(criteria.stream().map(scan::placedInIndex).toList());
  }

  /** Those of a plan's scans whose tables the database knows, in the same order. */
  public static Map<PlanNode, TableScan> allOf(
      List<PlanNode> scans, Plan plan, DatabaseQuestions database) throws SQLException {
    Set<String> words =
        Stream.concat(scans.stream(), plan.nodes().stream().filter(node -> !node.scansTable()))
            .flatMap(TableScan::expressionsOf)
            .distinct()
            .flatMap(text -> TableFactsReader.wordsIn(ExpressionParser.parse(text)))
            .collect(Collectors.toSet());
    List<TableFacts> tables =
        database.tables(
            scans.stream().flatMap(scan -> scan.relation().stream()).collect(Collectors.toSet()),
            scans.stream().map(PlanNode::schema).collect(Collectors.toSet()),
            words);
    Map<PlanNode, TableScan> known = new LinkedHashMap<>();
    for (PlanNode scan : scans) {
      TableFacts.scannedBy(scan, tables).ifPresent(table -> known.put(scan, of(scan, table)));
    }
    return known;
  }

  private static Stream<String> expressionsOf(PlanNode node) {
    return Stream.of(
            node.conditions(Qual.values()),
            ExpressionList.SORT_KEY.of(node),
            node.is(NodeKind.AGGREGATE) || Yield.of(node) == Yield.DISTINCT
                ? ExpressionList.OUTPUT.of(node)
                : List.<String>of())
        .flatMap(List::stream);
  }

  private Criterion placedInIndex(Criterion criterion) {
    boolean unbounded =
        criterion.place() == Criterion.Place.INDEX
            && criterion.key().isPresent()
            && usedIndex()
                .filter(
                    index ->
                        index.isBtree()
                            && position(index, criterion.key().get()) > 0
                            && !canSearch(index, criterion.key().get()))
                .isPresent();
    return unbounded ? criterion.at(Criterion.Place.INDEX_ENTRIES) : criterion;
  }

  public TableScan withCriteria(List<Criterion> others) {
    return new TableScan(node, table, others, order, longColumns, isAssumed);
  }

  public TableScan withLongColumns(Set<String> columns) {
    return new TableScan(node, table, criteria, order, columns, isAssumed);
  }

  TableScan weighed(Optional<WantedOrder> wanted, boolean byGuesses) {
    return new TableScan(node, table, criteria, wanted, longColumns, byGuesses);
  }

  /** The tests by which rows that were read are thrown away, the most selective first. */
  public List<Criterion> discarding() {
    return criteria.stream()
        .filter(criterion -> criterion.place() != Criterion.Place.INDEX)
        .sorted(Comparator.comparingDouble(Criterion::share))
        .toList();
  }

  /** Those of them that throw away most. A test that most rows pass is never the cause. */
  public List<Criterion> decisive() {
    List<Criterion> all = discarding();
    double best = all.isEmpty() ? 0 : all.get(0).share();
    // A walk meets its rows in order, so their share of the whole table may say little.
    boolean walks = order.filter(wanted -> wanted.how() == WantedOrder.How.WALK).isPresent();
    return all.stream()
        .filter(
            criterion ->
                best > SELECTIVE ? walks && criterion.share() < 1 : criterion.share() <= 2 * best)
        .toList();
  }

  public Optional<Criterion> firstDecisive(Predicate<Criterion> wanted) {
    return decisive().stream().filter(wanted).findFirst();
  }

  /** A plan does not say which tests a policy has added, so this goes by their columns. */
  public boolean isOfPolicy(Criterion test) {
    return table.rowSecurity()
        && test.place() != Criterion.Place.JOIN
        && test.clause().tree().columns().allMatch(table.policyColumns()::contains);
  }

  /**
   * The SQL of its tests that need no other table, with the predicate of the index that it reads.
   */
  public String ownConditions() {
    Stream<String> predicate =
        usedIndex()
            .filter(TableFacts.Index::isPartial)
            .map(index -> index.definition().predicate())
            .stream();
    String all =
        Stream.concat(
                criteria.stream()
                    .filter(test -> test.clause().tree().outerColumns().findAny().isEmpty())
                    .map(test -> "(" + test.text() + ")"),
                predicate)
            .distinct()
            .collect(Collectors.joining(" AND "));
    return all.isEmpty() ? "true" : all;
  }

  public List<String> orderKeys() {
    return order.map(WantedOrder::keys).orElse(List.of());
  }

  /** The index that the scan reads, or the first of its bitmap's. */
  public Optional<TableFacts.Index> usedIndex() {
    Optional<String> name =
        PlanTree.withBitmaps(node).stream().flatMap(next -> next.index().stream()).findFirst();
    return table.indexes().stream()
        .filter(index -> name.filter(index.ownName()::equals).isPresent())
        .findFirst();
  }

  public Stream<TableFacts.Index> validIndexes() {
    return table.indexes().stream().filter(TableFacts.Index::valid);
  }

  /** Where an index has a key, counted from 0, or else -1. */
  public int position(TableFacts.Index index, Key key) {
    return keysOf(index).indexOf(key.tree());
  }

  public List<Expression> keysOf(TableFacts.Index index) {
    return index.definition().keys().stream()
        .map(key -> Key.withoutRelabel(ExpressionParser.parse(key), table))
        .toList();
  }

  /** Whether the index has the key, and in a B-tree all the keys before it are pinned. */
  public boolean canSearch(TableFacts.Index index, Key key) {
    int position = position(index, key);
    return position >= 0
        && (!index.isBtree()
            || keysOf(index).subList(0, position).stream().allMatch(this::isPinned));
  }

  /** The keys by which a search of the index gives its rows: all after those that it pins. */
  public List<String> keysInOrder(TableFacts.Index index) {
    List<String> definitions = index.definition().keyDefinitions();
    return definitions.subList(
        (int) keysOf(index).stream().takeWhile(this::isPinned).count(), definitions.size());
  }

  public boolean isPinned(Expression key) {
    return criteria.stream()
        .anyMatch(
            criterion ->
                criterion.pinsItsKey()
                    && (criterion.place() != Criterion.Place.JOIN || criterion.share() <= SELECTIVE)
                    && criterion.key().filter(own -> own.tree().equals(key)).isPresent());
  }

  /** A valid index of all rows that could be searched by the key. */
  public Optional<TableFacts.Index> indexOn(Key key) {
    return validIndexes().filter(index -> !index.isPartial() && canSearch(index, key)).findFirst();
  }

  /** The same for the column inside a key. */
  public Optional<TableFacts.Index> indexOnColumnOf(Key key) {
    return indexOn(new Key(new Expression.Column(key.column()), ""));
  }

  /** An index that a failed build left, and that would have served a test. */
  public Optional<TableFacts.Index> invalidIndex() {
    return table.indexes().stream()
        .filter(
            index ->
                !index.valid()
                    && discarding().stream()
                        .flatMap(criterion -> criterion.key().stream())
                        .anyMatch(key -> canSearch(index, key)))
        .findFirst();
  }

  public Optional<TableFacts.Column> column(Key key) {
    return Optional.ofNullable(table.columns().get(key.column()));
  }
}
