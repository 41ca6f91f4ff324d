package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Identifiers;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.flow.Fold;
import io.github.planfacts.plan.flow.NeededRows;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.flow.Yield;
import io.github.planfacts.plan.nodes.ExpressionList;
import io.github.planfacts.plan.nodes.JoinType;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.sql.sizes.Guess;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Joins that give each row many times, below a node that folds the copies again.
 *
 * @param joined the rows that the joins give
 * @param needed the different ones among them
 * @param unused the scans of tables that give the fold no column, and are read for every copy
 */
public record FanOut(PlanNode fold, double joined, double needed, List<PlanNode> unused) {
  /** Fewer copies of each row cost too little beside the search for it. */
  private static final double FEWEST_COPIES = 10;

  /** Those of a plan that are large enough to matter. */
  public static List<FanOut> in(RowFlow flow) {
    return flow.plan().nodes().stream()
        .filter(node -> node.inputs().size() == 1 && joinBelow(node.inputs().get(0)).isPresent())
        .filter(node -> new Fold(node).ignoresDuplicates())
        .map(node -> of(node, flow))
        .filter(
            found ->
                found.joined >= Thresholds.ROWS / 2 && found.joined >= FEWEST_COPIES * found.needed)
        .limit(PlanWork.MOST_SCANS)
        .toList();
  }

  /** Each aggregate could have a subquery of its own, with only the tables that it names. */
  private static FanOut of(PlanNode node, RowFlow flow) {
    PlanNode join = joinBelow(node.inputs().get(0)).orElseThrow();
    Fold fold = new Fold(node);
    Set<String> used = aliasesIn(ExpressionList.OUTPUT.of(node).stream().map(Fold::tree));
    List<Expression> keys = fold.keys().stream().map(Fold::tree).toList();
    used.addAll(aliasesIn(keys.stream()));
    Stream<Set<String>> wanted =
        fold.aggregates().isEmpty()
            ? Stream.of(used)
            : fold.aggregates().stream()
                .map(call -> aliasesIn(Stream.concat(keys.stream(), Stream.of(call))));
    double joined = rows(join, flow);
    double needed =
        wanted.distinct().mapToDouble(aliases -> joined / copies(join, aliases, flow)).sum();
    return new FanOut(
        node,
        joined,
        needed,
        PlanTree.subtree(join).stream()
            .filter(scan -> scan.scansTable() && !hasAny(scan, used))
            .filter(scan -> canBeSpared(scan, joined / needed, flow))
            .toList());
  }

  /**
   * A table that is searched by a value has to be read to find the others. A probe beats a Seq Scan
   * only by far fewer rows.
   */
  private static boolean canBeSpared(PlanNode scan, double copies, RowFlow flow) {
    return flow.loops(scan) > 1
        || (!scan.has(Qual.INDEX_COND, Qual.RECHECK_COND)
            && 2 * flow.rows(scan) >= flow.read(scan)
            && (isOptional(scan) || copies >= NeededRows.PLAIN_WASTE));
  }

  /** Whether an outer join brings the scan's rows in, so that they drop no parent. */
  public static boolean isOptional(PlanNode scan) {
    return PlanTree.upFrom(scan).stream()
        .filter(PlanNode::isJoin)
        .limit(1)
        .map(JoinType::of)
        .anyMatch(type -> type == JoinType.LEFT || type == JoinType.RIGHT);
  }

  /** How many times a node gives each combination of these tables' rows. */
  private static double copies(PlanNode node, Set<String> aliases, RowFlow flow) {
    PlanNode join = joinBelow(node).orElse(null);
    List<PlanNode> sides =
        join == null
            ? List.of()
            : join.inputs().stream().filter(side -> hasAny(side, aliases)).toList();
    double below =
        sides.stream().mapToDouble(side -> copies(side, aliases, flow)).reduce(1, (a, b) -> a * b);
    if (join == null || sides.size() != 1 || JoinType.of(join).testsExistence()) {
      return below;
    }
    PlanNode other = join.inputs().get(1 - join.inputs().indexOf(sides.get(0)));
    Set<String> partners =
        aliasesIn(
            Stream.concat(Stream.of(join), PlanTree.drivingScan(join.inputs().get(1)).stream())
                .flatMap(next -> next.conditions(Qual.values()).stream())
                .map(Fold::tree));
    return below
        * Math.max(
            rows(join, flow) / Math.max(1, rows(sides.get(0), flow)),
            copies(other, partners, flow));
  }

  /**
   * Tables of one assumed size make the planner expect one child for each parent, though a search
   * finds ten. A loop shows that on its inner side, and two outer joins that fold again suggest it.
   */
  private static double rows(PlanNode node, RowFlow flow) {
    PlanNode join = joinBelow(node).filter(any -> !flow.isMeasured()).orElse(null);
    if (join == null
        || !join.clauses(Qual.JOIN_FILTER, Qual.FILTER).stream()
            .allMatch(test -> test.operator().equals("="))) {
      return flow.rows(node);
    }
    double expected = 0;
    if (join.is(NodeKind.NESTED_LOOP) && !JoinType.stopsAtFirstMatch(join)) {
      expected =
          rows(join.inputs().get(0), flow)
              * PlanTree.drivingScan(join.inputs().get(1))
                  .filter(scan -> scan.has(Qual.INDEX_COND, Qual.RECHECK_COND))
                  .map(scan -> scan.estimate().rows())
                  .orElse(0.0);
    } else if (addsACollection(join)
        && PlanOrigin.isAssumed(flow.plan())
        && flow.plan().nodes().stream().filter(FanOut::addsACollection).count() > 1) {
      expected =
          Guess.REFERENCE.figure()
              * rows(join.inputs().get(JoinType.of(join) == JoinType.LEFT ? 0 : 1), flow);
    }
    return Math.max(expected, flow.rows(node));
  }

  private static boolean addsACollection(PlanNode node) {
    return JoinType.of(node) == JoinType.RIGHT
        || (JoinType.of(node) == JoinType.LEFT && !JoinType.stopsAtFirstMatch(node));
  }

  private static Optional<PlanNode> joinBelow(PlanNode node) {
    return PlanTree.drivingPath(node).stream()
        .dropWhile(next -> Yield.of(next) == Yield.ONE_FOR_ONE && !next.is(NodeKind.SUBQUERY_SCAN))
        .findFirst()
        .filter(PlanNode::isJoin);
  }

  private static boolean hasAny(PlanNode node, Set<String> aliases) {
    return PlanTree.subtree(node).stream()
        .anyMatch(
            next ->
                next.alias().filter(aliases::contains).isPresent()
                    || (next.scansTable() && aliases.contains(TableRead.stem(next))));
  }

  private static Set<String> aliasesIn(Stream<Expression> expressions) {
    return expressions
        .flatMap(Expression::outerColumns)
        .map(column -> Identifiers.asRead(StringUtils.substringBeforeLast(column, ".")))
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** The scan that the waste is counted to. */
  public Optional<PlanNode> scan(RowFlow flow) {
    return (unused.isEmpty() ? PlanTree.subtree(fold) : unused)
        .stream().filter(PlanNode::scansTable).max(Comparator.comparingDouble(flow::read));
  }

  /** What is lost is the reading of the unused tables, and the rows that the joins add to all. */
  public Waste wasteOf(TableScan scan, PlanWork work) {
    Cost done = work.costOf(fold);
    Cost lost =
        unused.stream()
            .map(work::costOf)
            .reduce(Cost.NONE, Cost::plus)
            .times(1 - needed / joined)
            .plus(new Cost(Math.max(0, joined * work.times() - done.rows()), 0));
    return new Waste(
        scan,
        new Waste.Copies(this),
        done,
        lost,
        needed * work.times(),
        work.times(),
        Optional.empty());
  }
}
