package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.plan.catalog.TableFacts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes the indexes to try on a scan's table. It leaves out those that the table has. */
record IndexCandidates(TableScan scan) {
  private static final int MOST_PINNED_KEYS = 3;

  /**
   * B-trees that serve any of the tests, alone and with the other tests and the order. The fewest
   * keys come first.
   */
  List<Candidate> serving(List<Criterion> tests) {
    List<List<String>> shapes = new ArrayList<>();
    for (Criterion test : tests) {
      test.key().ifPresent(key -> shapes.addAll(shapes(key.sql(), test.pinsItsKey())));
    }
    return btrees(shapes);
  }

  /** The same for one key that cannot be pinned, such as a column with an operator class. */
  List<Candidate> endingWith(String key) {
    return btrees(shapes(key, false));
  }

  /** B-trees that give the wanted order, after the keys that the tests pin. */
  List<Candidate> inOrder() {
    List<String> order = scan.orderKeys();
    List<String> pinned = pinned();
    return order.isEmpty()
        ? List.of()
        : btrees(
            IntStream.rangeClosed(0, pinned.size())
                .mapToObj(count -> joined(pinned.subList(0, count), order))
                .toList());
  }

  /** An index of only those rows that pass the tests. */
  Optional<Candidate> partial(List<Criterion> tests) {
    List<String> predicate = tests.stream().map(test -> test.clause().sql()).toList();
    List<String> others =
        scan.criteria().stream()
            .filter(other -> !tests.contains(other) && other.suitsBtree() && other.isOnColumn())
            .flatMap(other -> other.key().stream())
            .map(Key::sql)
            .limit(1)
            .toList();
    List<String> own =
        tests.stream()
            .flatMap(test -> test.clause().tree().columns())
            .map(name -> Key.columnSql(name, scan.table()))
            .limit(1)
            .toList();
    return Stream.of(scan.orderKeys(), others, own)
        .filter(keys -> !keys.isEmpty() && !predicate.isEmpty())
        .findFirst()
        .map(
            keys ->
                index(
                    "",
                    keys,
                    predicate.size() == 1
                        ? predicate.get(0)
                        : "(" + String.join(") AND (", predicate) + ")"));
  }

  /** An index of another kind than a B-tree, unless the table has one like it. */
  Optional<Candidate> using(String method, String key) {
    return scan.validIndexes()
            .anyMatch(
                index ->
                    index.method().equals(method)
                        && !index.isPartial()
                        && index.definition().keyDefinitions().contains(key))
        ? Optional.empty()
        : Optional.of(index(" USING " + method, List.of(key), ""));
  }

  /** The plainest index that serves a test, of whichever kind that takes. */
  List<Candidate> ofItsKind(Criterion test) {
    if (test.kind() == Criterion.Kind.PATTERN) {
      return PatternMatchRule.indexesFor(test, scan);
    }
    if (test.kind() == Criterion.Kind.CONTAINMENT) {
      Key key = test.key().orElseThrow();
      boolean isAddress =
          scan.column(key).filter(column -> column.type().matches("inet|cidr")).isPresent();
      return Stream.of("gin", "gist")
          .flatMap(method -> using(method, key.sql() + (isAddress ? " inet_ops" : "")).stream())
          .toList();
    }
    return test.suitsBtree() ? serving(List.of(test)) : List.of();
  }

  private List<List<String>> shapes(String key, boolean pins) {
    List<String> own = List.of(key);
    List<String> others = pinned().stream().filter(other -> !other.equals(key)).toList();
    List<String> all = joined(others, own);
    List<List<String>> shapes =
        new ArrayList<>(List.of(own, joined(others.stream().limit(1).toList(), own), all));
    if (pins) {
      shapes.add(joined(own, scan.orderKeys()));
      shapes.add(joined(all, scan.orderKeys()));
      shapes.add(joined(all, keys(test -> test.kind() == Criterion.Kind.RANGE).limit(1).toList()));
    }
    return shapes;
  }

  private List<String> pinned() {
    return keys(Criterion::pinsItsKey).limit(MOST_PINNED_KEYS).toList();
  }

  /** Keys that the present index already searches come first, so that a new one can replace it. */
  private Stream<String> keys(Predicate<Criterion> wanted) {
    return scan.criteria().stream()
        .filter(
            test ->
                wanted.test(test)
                    && scan.table().volatileFunctionIn(test.clause().tree()).isEmpty())
        .sorted(
            Comparator.comparingDouble(
                test -> test.place() == Criterion.Place.INDEX ? -1 : test.share()))
        .flatMap(
            test ->
                test.key().filter(key -> key.isColumn() || scan.indexOn(key).isPresent()).stream())
        .map(Key::sql)
        .distinct();
  }

  private List<Candidate> btrees(List<List<String>> shapes) {
    return shapes.stream()
        .distinct()
        .filter(
            keys ->
                scan.validIndexes()
                    .noneMatch(
                        index ->
                            index.isBtree()
                                && !index.isPartial()
                                && startsWith(index.definition().keyDefinitions(), keys)))
        .sorted(Comparator.comparingInt(List::size))
        .map(keys -> index("", keys, ""))
        .toList();
  }

  private Candidate index(String method, List<String> keys, String predicate) {
    String table = scan.table().rootSql();
    List<String> redundant =
        scan.validIndexes()
            .filter(
                index ->
                    method.isEmpty()
                        && predicate.isEmpty()
                        && index.isBtree()
                        && !index.definition().unique()
                        && !index.definition().includes())
            .filter(index -> startsWith(keys, index.definition().keyDefinitions()))
            .map(TableFacts.Index::name)
            .toList();
    Candidate index =
        new Candidate(
            List.of(
                "CREATE INDEX ON %s%s (%s)%s"
                    .formatted(
                        table,
                        method,
                        String.join(", ", keys),
                        predicate.isEmpty() ? "" : " WHERE " + predicate)),
            List.of(table),
            redundant);
    // The planner knows nothing of a new expression's values until the table is analyzed.
    return keys.stream().anyMatch(key -> key.contains("("))
        ? Candidate.of(List.of(index, Candidate.analyzing(List.of(table))))
        : index;
  }

  private static boolean startsWith(List<String> keys, List<String> first) {
    return keys.size() >= first.size() && keys.subList(0, first.size()).equals(first);
  }

  private static List<String> joined(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }
}
