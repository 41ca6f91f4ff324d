package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Criterion;
import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.sql.sizes.Guess;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes the indexes to try on a scan's table. It leaves out those that the table has. */
record IndexCandidates(TableScan scan) {
  private static final int MOST_PINNED_KEYS = 3;
  private static final Pattern SHORTENS =
      Pattern.compile(
          "(?i)md5|sha\\d+|digest|hash.*|.*length|left|substr.*|cardinality|[-#]>>?|\\[]|jsonb?_extract_path.*");

  /**
   * B-trees that serve any of the tests, alone and with the other tests and the order. The fewest
   * keys come first.
   */
  List<Candidate> serving(List<Criterion> tests) {
    List<List<String>> shapes = new ArrayList<>();
    for (Criterion test : tests) {
      test.key().ifPresent(key -> shapes.addAll(shapes(key.sql(), test.pinsItsKey())));
    }
    // A hash index takes a value of any length. One may be too long for a B-tree unexpectedly.
    Map<Boolean, List<Candidate>> hashed =
        tests.stream()
            .filter(test -> test.kind() == Criterion.Kind.EQUALITY)
            .flatMap(test -> test.key().stream())
            .filter(
                key ->
                    isLong(key.sql())
                        || (!scan.isAssumed()
                            && key.isColumn()
                            && scan.column(key)
                                .filter(column -> column.type().equals("text"))
                                .isPresent()
                            && scan.indexOn(key).isEmpty()))
            .collect(
                Collectors.partitioningBy(
                    key -> isLong(key.sql()),
                    Collectors.flatMapping(
                        key -> using("hash", key.sql()).stream(), Collectors.toList())));
    return Stream.of(
            hashed.getOrDefault(true, List.of()),
            btrees(shapes),
            hashed.getOrDefault(false, List.of()))
        .flatMap(List::stream)
        .toList();
  }

  /** Whether the key is a long column, or another spelling of one. */
  boolean isLong(String key) {
    Expression tree = ExpressionParser.parse(key);
    return tree.columns().anyMatch(scan.longColumns()::contains)
        && Stream.concat(tree.functions(), tree.operators()).noneMatch(SHORTENS.asMatchPredicate());
  }

  /** The same for one key that cannot be pinned, such as a column with an operator class. */
  List<Candidate> endingWith(String key) {
    return btrees(shapes(key, false));
  }

  /** B-trees that give the wanted order, after the keys that the tests pin. */
  List<Candidate> inOrder() {
    List<String> order = order();
    List<String> pinned = pinned();
    if (order.isEmpty()) {
      return List.of();
    }
    // A test for null gives a B-tree no order, and may be the one that keeps few rows.
    List<Criterion> nulls =
        scan.criteria().stream()
            .filter(
                test ->
                    scan.isAssumed()
                        && test.isOnColumn()
                        && test.operator().equals("IS NULL")
                        && !Guess.DELETION.fits(test.key().orElseThrow().column()))
            .toList();
    // An index of all the rows would be walked past those that the present one leaves out.
    Stream<Candidate> ofTheSameRows =
        scan
            .usedIndex()
            .filter(TableFacts.Index::isPartial)
            .filter(any -> order.stream().noneMatch(this::isLong))
            .map(used -> index("", order, used.definition().predicate()))
            .stream();
    return Stream.concat(
            Stream.concat(
                ofTheSameRows,
                partial(nulls).stream().filter(any -> nulls.size() == pinned.size())),
            btrees(
                Stream.concat(
                        IntStream.rangeClosed(0, pinned.size())
                            .mapToObj(count -> pinned.subList(0, count)),
                        // A list of values gives no order either.
                        Stream.of(
                            keys(test -> test.pinsItsKey() && !test.operator().endsWith("ANY"))
                                .limit(MOST_PINNED_KEYS)
                                .toList()))
                    .map(first -> joined(first, order))
                    .toList())
                .stream())
        .toList();
  }

  /** An index of only those rows that pass the tests. */
  Optional<Candidate> partial(List<Criterion> tests) {
    List<String> predicate = tests.stream().map(test -> test.clause().sql()).toList();
    List<String> others =
        scan.criteria().stream()
            .filter(other -> !tests.contains(other) && other.suitsBtree() && other.isOnColumn())
            .sorted(Comparator.comparing(other -> scan.isAssumed() && !other.pinsItsKey()))
            .flatMap(other -> other.key().stream())
            .map(Key::sql)
            .distinct()
            .limit(scan.isAssumed() ? MOST_PINNED_KEYS : 1)
            .toList();
    List<String> own =
        tests.stream()
            .flatMap(test -> test.clause().tree().columns())
            .map(name -> Key.columnSql(name, scan.table()))
            .limit(1)
            .toList();
    return Stream.of(order(), others, own)
        .filter(
            keys ->
                !keys.isEmpty() && !predicate.isEmpty() && keys.stream().noneMatch(this::isLong))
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
      shapes.add(joined(own, order()));
      shapes.add(joined(all, order()));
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
        .filter(key -> !isLong(key))
        .distinct();
  }

  private List<Candidate> btrees(List<List<String>> shapes) {
    return shapes.stream()
        .distinct()
        .filter(keys -> keys.stream().noneMatch(this::isLong))
        .filter(
            keys ->
                scan.validIndexes()
                    .noneMatch(
                        index ->
                            index.isBtree()
                                && !index.isPartial()
                                && startsWith(index.definition().keyDefinitions(), keys)))
        .sorted(Comparator.comparingInt(this::testsLeftToAGuess).thenComparingInt(List::size))
        .map(keys -> index("", keys, ""))
        .toList();
  }

  /**
   * Any of the tests may be the one that keeps few rows in production. So an index has to serve
   * them all, unless it has a column that names a single thing.
   */
  private int testsLeftToAGuess(List<String> keys) {
    Map<Boolean, List<Key>> byPresence =
        scan.criteria().stream()
            .filter(
                test ->
                    scan.isAssumed() && test.pinsItsKey() && test.place() != Criterion.Place.JOIN)
            .flatMap(test -> test.key().stream())
            .filter(key -> pinned().contains(key.sql()))
            .collect(Collectors.partitioningBy(key -> keys.contains(key.sql())));
    return byPresence.getOrDefault(true, List.of()).stream()
            .map(Key::column)
            .anyMatch(this::namesAThing)
        ? 0
        : byPresence.getOrDefault(false, List.of()).size();
  }

  private boolean namesAThing(String column) {
    return Guess.namesAThing(column)
        || (!Guess.TENANT.fits(column)
            && scan.table().foreignKeys().stream().anyMatch(key -> key.columns().contains(column)));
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
    Set<String> seen = new HashSet<>();
    return Stream.concat(first.stream(), second.stream())
        .filter(key -> seen.add(SortKeys.undirected(key)))
        .toList();
  }

  private List<String> order() {
    return SortKeys.ascendingFirst(scan.orderKeys());
  }
}
