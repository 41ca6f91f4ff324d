package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.DataShape;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.flow.Limit;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A plan at a size, with the tables and statistics that it was made from. */
final class AssumedPlan implements PlanOrigin.Assumptions {
  /** A table's further partitions say nothing new. */
  private static final int MOST_SCANS = 30;

  private static final int MOST_GUESSES = 8;

  private final Plan plan;
  private final Tokens statement;
  private final List<TestTable> tables;
  private final List<Layout.Column> columns;
  private final Map<Name, Guess> guesses;

  AssumedPlan(
      Plan plan,
      Tokens statement,
      List<TestTable> tables,
      List<Layout.Column> columns,
      Map<Name, Guess> guesses) {
    this.plan = plan;
    this.statement = statement;
    this.tables = tables;
    this.columns = columns;
    this.guesses = guesses;
  }

  Plan plan() {
    return plan;
  }

  Tokens statement() {
    return statement;
  }

  /** This is empty if a file or the user has told the table's size. */
  Optional<Guess> guessAt(SizedScan scan) {
    return Optional.ofNullable(guesses.get(scan.root()));
  }

  List<SizedScan> scans() {
    return scans(MOST_SCANS);
  }

  private List<SizedScan> scans(int most) {
    Map<Name, TestTable> named =
        tables.stream().collect(Collectors.toMap(TestTable::name, table -> table));
    Map<Long, Map<String, Layout.Column>> byTable =
        columns.stream()
            .filter(column -> !column.withChildren())
            .collect(
                Collectors.groupingBy(
                    Layout.Column::oid, Collectors.toMap(Layout.Column::name, column -> column)));
    return plan.scans().stream()
        .limit(most)
        .flatMap(
            node ->
                Stream.ofNullable(named.get(Name.of(node)))
                    .map(
                        table ->
                            new SizedScan(
                                node, table, byTable.getOrDefault(table.oid(), Map.of()))))
        .toList();
  }

  /** The most rows that each node gives, where the planner has only a default. */
  Map<PlanNode, Double> matches(Optional<DataShape> shape) {
    Map<PlanNode, Double> matches = new HashMap<>(ColumnSpellings.matchesIn(plan, tables, columns));
    boolean hasWindow = statement.has("partition", "by");
    for (SizedScan scan :
        hasWindow || shape.isPresent() ? scans(Integer.MAX_VALUE) : List.<SizedScan>of()) {
      scan.fold()
          .filter(fold -> hasWindow && fold.takesFirstNumbers())
          .ifPresent(
              fold ->
                  scan.groupedBy(fold)
                      .forEach(column -> matches.merge(fold.node(), column.values(), Math::max)));
      boolean keepsFew =
          shape
              .filter(
                  other ->
                      other.has(DataShape.Kind.RARELY_PASSED, scan.root())
                          || (other.has(DataShape.Kind.NONE_LEFT, scan.root())
                              && scan.node().is(NodeKind.SEQ_SCAN)))
              .isPresent();
      // The rows of one parent lie together, so a walk of another index may meet them last.
      boolean meetsThemLast =
          shape.filter(other -> other.has(DataShape.Kind.CROWDED, scan.root())).isPresent()
              && scan.node().is(NodeKind.INDEX_SCAN)
              && !scan.node().has(Qual.INDEX_COND)
              && Limit.above(scan.node()).isPresent();
      if ((keepsFew || meetsThemLast) && scan.node().has(Qual.FILTER)) {
        matches.merge(
            scan.node(),
            Math.max(1, Guess.RARE.figure() * scan.node().estimate().rows()),
            Math::min);
      }
    }
    return matches;
  }

  @Override
  public List<String> guesses() {
    Set<String> sentences = new LinkedHashSet<>();
    for (SizedScan scan : scans()) {
      guessAt(scan).ifPresent(guess -> sentences.add(guess.about(scan.root(), 1, 1)));
      Stream.concat(
              PlanTree.upFrom(scan.node()).stream()
                  .flatMap(
                      node ->
                          Stream.concat(
                              node.conditions(Qual.values()).stream(),
                              ExpressionList.GROUP_KEY.of(node).stream()))
                  .flatMap(scan::columnsIn),
              scan.fold().stream().flatMap(scan::groupedBy))
          .forEach(column -> sentence(scan, column).ifPresent(sentences::add));
    }
    return sentences.stream().limit(MOST_GUESSES).toList();
  }

  private static Optional<String> sentence(SizedScan scan, Layout.Column column) {
    String subject = scan.root() + "." + column.name();
    double nulls = column.statistics().nulls();
    Optional<Guess> ofAnIndex =
        scan.table().indexes().stream()
            .flatMap(index -> Predicates.shares(index.predicate(), OptionalDouble.empty()))
            .filter(share -> share.column().equals(column.name()))
            .findFirst()
            .map(
                share ->
                    Guess.LIVE_ROWS.fits(column.name()) ? Guess.LIVE_ROWS : Guess.PARTIAL_INDEX);
    return column
        .guess()
        .filter(guess -> guess != Guess.KEY)
        .map(
            guess ->
                ofAnIndex.orElse(guess).about(subject, column.values(), column.rows() * (1 - nulls))
                    + (nulls > 0 && ofAnIndex.isEmpty()
                        ? " It is null in " + Math.round(100 * nulls) + "% of the rows."
                        : ""));
  }

  @Override
  public List<DataShape> otherShapes() {
    return new OtherShapes(this).all();
  }

  /** The numbers that follow OFFSET. */
  List<Long> offsets() {
    return statement
        .positions()
        .filter(
            at -> statement.is(at - 1, "offset") && statement.get(at).text().matches("\\d{1,15}"))
        .mapToObj(at -> Long.valueOf(statement.get(at).text()))
        .toList();
  }
}
