package io.github.planfacts.audit.waste;

import io.github.planfacts.audit.rules.Circumstance;
import io.github.planfacts.audit.rules.Criterion;
import io.github.planfacts.audit.rules.Key;
import io.github.planfacts.audit.rules.Suspect;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Identifiers;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads from the nodes above a scan what becomes of its rows. */
record Surroundings(PlanTree tree, Flow flow, NeededRows need) {
  private static final double COST_OF_A_ROW = 0.01;

  /**
   * The conditions of the joins that its rows go through, each with the share of them that passes.
   */
  List<Criterion> joinCriteria(Suspect suspect, ScanWork work) {
    List<PlanNode> path =
        tree.upFrom(suspect.scan()).stream()
            .takeWhile(node -> !WantedOrder.needsAllRows(node) && !node.type().equals("Limit"))
            .toList();
    List<Criterion> criteria = new ArrayList<>();
    int lastJoinsFirst = 0;
    double left = Math.max(1, work.given() + work.compared());
    for (PlanNode join : path.stream().filter(PlanTree::isJoin).toList()) {
      List<Clause> own =
          conditions(join, suspect.scan())
              .flatMap(condition -> TableRead.clausesAbout(suspect.scan(), condition).stream())
              .filter(clause -> clause.tree().hasColumn())
              .distinct()
              .toList();
      double after = Math.min(left, Math.max(0.5, Math.max(work.needed(), flow.rows(join))));
      double share = after / left;
      left = after;
      lastJoinsFirst = own.isEmpty() ? lastJoinsFirst : criteria.size();
      own.forEach(
          clause ->
              criteria.add(
                  Criterion.of(clause, Criterion.Place.JOIN, suspect.table()).withShare(1)));
      // What a join of other tables throws away came in through this table's last join.
      for (int at = lastJoinsFirst; at < criteria.size(); at++) {
        criteria.set(at, criteria.get(at).withShare(criteria.get(at).share() * share));
      }
    }
    return criteria;
  }

  /** A nested loop has its condition in the scan on its inner side. */
  private static Stream<String> conditions(PlanNode join, PlanNode scan) {
    Optional<PlanNode> inner =
        PlanTree.drivingScan(PlanTree.inputs(join).get(1))
            .filter(
                other ->
                    join.type().equals("Nested Loop")
                        && !other.text("Alias").equals(scan.text("Alias")));
    return Stream.concat(
        Stream.of("Hash Cond", "Merge Cond", "Join Filter", "Filter")
            .flatMap(key -> join.text(key).stream()),
        inner.stream()
            .flatMap(
                other ->
                    Stream.of("Index Cond", "Recheck Cond")
                        .flatMap(key -> other.text(key).stream())));
  }

  /** The rows of the other side of a scan's first join, as far as that join's rows are needed. */
  double probes(PlanNode scan) {
    List<PlanNode> path = tree.upFrom(scan);
    PlanNode join = path.stream().filter(PlanTree::isJoin).findFirst().orElse(null);
    if (join != null) {
      PlanNode other =
          PlanTree.inputs(join).get(path.contains(PlanTree.inputs(join).get(0)) ? 1 : 0);
      double share = flow.rows(join) > 0 ? need.of(join) / flow.rows(join) : 1;
      return share * flow.loops(join) * flow.rows(other) / Math.max(1, flow.loops(other));
    }
    return 0;
  }

  Optional<Circumstance.NotInList> notInList(PlanNode scan, ScanWork work) {
    List<PlanNode> path = tree.upFrom(scan);
    PlanNode top = path.get(path.size() - 1);
    OptionalDouble probes = need.probesOfList(top);
    // Duplicates that are removed on the way were read for the list too.
    double listed =
        Math.max(flow.rows(top), path.stream().noneMatch(PlanTree::isJoin) ? work.given() : 0);
    if (probes.isEmpty()
        || listed < Math.max(Thresholds.ROWS, Thresholds.RATIO * probes.getAsDouble())) {
      return Optional.empty();
    }
    String columns =
        PlanTree.texts(top, "Output").stream()
            .map(text -> TableRead.clausesAbout(scan, text).get(0).sql())
            .collect(Collectors.joining(", "));
    return tree.parent(top)
        .map(
            parent ->
                new Circumstance.NotInList(
                    probes.getAsDouble(), Subqueries.isHashed(parent, top), columns));
  }

  /** The planner carries an equality across a join, but not a range or a list. */
  Optional<Circumstance.BoundAcrossJoin> boundAcrossJoin(Suspect suspect, ScanWork work) {
    int partitions = work.read().scans().size();
    for (Criterion test :
        partitions < Thresholds.PARTITIONS ? List.<Criterion>of() : suspect.criteria()) {
      Optional<String> key =
          test.key().map(Key::column).filter(suspect.table().partitionColumns()::contains);
      if (key.isPresent()
          && test.operator().equals("=")
          && test.value().orElseThrow().tree() instanceof Expression.Parameter other
          && other.name().contains(".")) {
        String alias = Identifiers.asRead(other.name().substring(0, other.name().lastIndexOf('.')));
        Expression column = ExpressionParser.parse(other.name());
        String condition =
            tree.nodes().stream()
                .filter(
                    node ->
                        Nodes.scansTable(node)
                            && (TableRead.stem(node).equals(alias)
                                || node.text("Alias").equals(Optional.of(alias))))
                .limit(1)
                .flatMap(
                    node ->
                        Stream.of("Index Cond", "Recheck Cond", "Filter")
                            .flatMap(name -> Nodes.clauses(node, name).stream())
                            .filter(
                                clause ->
                                    (clause.left().equals(column)
                                            || Cost.GAIN * flow.rows(node) <= partitions)
                                        && !clause.tree().hasUnknownValue()
                                        && !clause.isNotNullTest()))
                .map(Clause::sql)
                .collect(Collectors.joining(" AND "));
        if (!condition.isEmpty()) {
          return Optional.of(new Circumstance.BoundAcrossJoin(partitions, key.get(), condition));
        }
      }
    }
    return Optional.empty();
  }

  Optional<Circumstance.OutOfReach> outOfReach(PlanNode scan, ScanWork work) {
    List<PlanNode> path = tree.upFrom(scan);
    Optional<String> where =
        path.stream()
            .flatMap(node -> need.outOfReach(node).stream())
            .findFirst()
            .filter(any -> work.given() >= Thresholds.RATIO * work.needed());
    if (where.isEmpty()
        && work.compared() >= NeededRows.PLAIN_WASTE * Math.max(work.given(), work.needed())) {
      where =
          path.stream()
              .flatMap(node -> node.text("Join Filter").stream())
              .findFirst()
              .map(
                  filter ->
                      "its rows are compared %s times, by %s"
                          .formatted(Text.grouped(work.compared()), Text.brief(filter, 160)));
    }
    return where.map(Circumstance.OutOfReach::new);
  }

  /** Whether the scan is run for far more outer rows than the planner expected. */
  boolean isProbedUnexpectedly(PlanNode top) {
    return flow.isMeasured()
        && flow.loops(top) >= 1_000
        && tree.upFrom(top).stream()
            .filter(node -> node.type().equals("Nested Loop"))
            .limit(1)
            .map(join -> PlanTree.inputs(join).get(0))
            .anyMatch(
                outer ->
                    outer.number("Actual Rows").orElse(0)
                        >= NeededRows.PLAIN_WASTE * outer.number("Plan Rows").orElse(1));
  }

  /**
   * The scan whose estimate was furthest off, if by ten times or more. Too low an estimate does
   * more harm, and so comes first.
   */
  Optional<PlanNode> worstEstimate() {
    return tree.nodes().stream()
        .filter(
            node ->
                Nodes.scansTable(node)
                    && Nodes.ran(node)
                    && Math.max(expected(node), found(node)) >= 100)
        .filter(node -> Math.max(expected(node) / found(node), found(node) / expected(node)) >= 10)
        .max(
            Comparator.comparingDouble(
                node ->
                    found(node) > expected(node)
                        ? found(node) / expected(node)
                        : -found(node) / expected(node)));
  }

  static double expected(PlanNode scan) {
    return Math.max(1, scan.number("Plan Rows").orElse(1));
  }

  /**
   * A search that reads far more than its cost allows for was misjudged, however few rows its
   * filter leaves.
   */
  static double found(PlanNode scan) {
    double given = scan.number("Actual Rows").orElse(1);
    double read = given + scan.number("Rows Removed by Filter").orElse(0);
    return Math.max(
        1, read * COST_OF_A_ROW > 10 * scan.number("Total Cost").orElse(Double.NaN) ? read : given);
  }
}
