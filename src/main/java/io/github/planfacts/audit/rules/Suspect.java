package io.github.planfacts.audit.rules;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A scan that reads more than it needs, with all that the rules may know of it.
 *
 * @param scan the node, or for partitions the one that read most
 */
public record Suspect(
    PlanNode scan, TableFacts table, List<Criterion> criteria, List<Circumstance> circumstances) {
  private static final double SELECTIVE = 0.1;

  /** A scan with its own conditions, and nothing else. */
  public static Suspect of(PlanNode scan, TableFacts table) {
    List<Criterion> criteria = new ArrayList<>();
    boolean combined = Nodes.bitmapsOf(scan).stream().anyMatch(bitmap -> bitmap.index().isEmpty());
    for (String key : List.of("Index Cond", "Recheck Cond", "Filter")) {
      Criterion.Place place = key.equals("Filter") ? Criterion.Place.FILTER : Criterion.Place.INDEX;
      Nodes.clauses(scan, key).forEach(clause -> criteria.add(Criterion.of(clause, place, table)));
    }
    Suspect suspect = new Suspect(scan, table, List.copyOf(criteria), List.of());
    return combined
        ? suspect
        : suspect.withCriteria(criteria.stream().map(suspect::placedInIndex).toList());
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

  public Suspect withCriteria(List<Criterion> others) {
    return new Suspect(scan, table, others, circumstances);
  }

  public Suspect with(List<? extends Circumstance> more) {
    return new Suspect(
        scan, table, criteria, Stream.concat(circumstances.stream(), more.stream()).toList());
  }

  public <C extends Circumstance> Optional<C> find(Class<C> kind) {
    return circumstances.stream().filter(kind::isInstance).map(kind::cast).findFirst();
  }

  /** The tests by which rows that were read are thrown away, the most selective first. */
  public List<Criterion> discarding() {
    return criteria.stream()
        .filter(criterion -> criterion.place() != Criterion.Place.INDEX)
        .sorted(Comparator.comparingDouble(Criterion::share))
        .toList();
  }

  /** Those of them that throw away most. A test that most rows pass is never the cause. */
  List<Criterion> decisive() {
    List<Criterion> all = discarding();
    double best = all.isEmpty() ? 0 : all.get(0).share();
    // A walk meets its rows in order, so their share of the whole table may say little.
    boolean walks =
        find(Circumstance.Order.class)
            .filter(order -> order.how() == Circumstance.Order.How.WALK)
            .isPresent();
    return all.stream()
        .filter(
            criterion ->
                best > SELECTIVE ? walks && criterion.share() < 1 : criterion.share() <= 2 * best)
        .toList();
  }

  Optional<Criterion> firstDecisive(Predicate<Criterion> wanted) {
    return decisive().stream().filter(wanted).findFirst();
  }

  /** A plan does not say which tests a policy has added, so this goes by their columns. */
  public boolean isOfPolicy(Criterion test) {
    return table.rowSecurity()
        && test.place() != Criterion.Place.JOIN
        && test.clause().tree().columns().allMatch(table.policyColumns()::contains);
  }

  List<String> orderKeys() {
    return find(Circumstance.Order.class).map(Circumstance.Order::keys).orElse(List.of());
  }

  /** The index that the scan reads, or the first of its bitmap's. */
  public Optional<TableFacts.Index> usedIndex() {
    Optional<String> name =
        Stream.concat(Stream.of(scan), Nodes.bitmapsOf(scan).stream())
            .flatMap(node -> node.index().stream())
            .findFirst();
    return table.indexes().stream()
        .filter(index -> name.filter(index.ownName()::equals).isPresent())
        .findFirst();
  }

  Stream<TableFacts.Index> validIndexes() {
    return table.indexes().stream().filter(TableFacts.Index::valid);
  }

  /** Where an index has a key, counted from 0, or else -1. */
  int position(TableFacts.Index index, Key key) {
    return keysOf(index).indexOf(key.tree());
  }

  List<Expression> keysOf(TableFacts.Index index) {
    return index.definition().keys().stream()
        .map(key -> Key.withoutRelabel(ExpressionParser.parse(key), table))
        .toList();
  }

  /** Whether the index has the key, and in a B-tree all the keys before it are pinned. */
  boolean canSearch(TableFacts.Index index, Key key) {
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

  boolean isPinned(Expression key) {
    return criteria.stream()
        .anyMatch(
            criterion ->
                criterion.pinsItsKey()
                    && (criterion.place() != Criterion.Place.JOIN || criterion.share() <= SELECTIVE)
                    && criterion.key().filter(own -> own.tree().equals(key)).isPresent());
  }

  /** A valid index of all rows that could be searched by the key. */
  Optional<TableFacts.Index> indexOn(Key key) {
    return validIndexes().filter(index -> !index.isPartial() && canSearch(index, key)).findFirst();
  }

  /** The same for the column inside a key. */
  Optional<TableFacts.Index> indexOnColumnOf(Key key) {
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

  Optional<TableFacts.Column> column(Key key) {
    return Optional.ofNullable(table.columns().get(key.column()));
  }
}
