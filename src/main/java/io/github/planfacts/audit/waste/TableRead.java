package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanTree;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * The scans that read one table in one place of a plan. There are several if it has partitions.
 *
 * @param top the node that gives their rows together
 */
public record TableRead(PlanNode top, List<PlanNode> scans) {
  /** Partitions are siblings whose aliases differ only in a number at the end. */
  public static Stream<TableRead> in(Plan plan) {
    Map<List<Object>, TableRead> reads = new LinkedHashMap<>();
    for (PlanNode scan : plan.scans()) {
      if (scan.mayHaveRun() && !scan.is(NodeKind.FOREIGN_SCAN)) {
        PlanNode top = topOf(scan);
        reads
            .computeIfAbsent(List.of(top, stem(scan)), key -> new TableRead(top, new ArrayList<>()))
            .scans()
            .add(scan);
      }
    }
    return reads.values().stream();
  }

  /** Each partition may be sorted by itself before they are merged. */
  private static PlanNode topOf(PlanNode scan) {
    return PlanTree.upFrom(scan).stream()
        .skip(1)
        .takeWhile(node -> node.kind().appends() || node.is(NodeKind.SORT))
        .reduce(scan, (top, node) -> node.kind().appends() ? node : top);
  }

  /** The alias of a partition's root. */
  public static String stem(PlanNode scan) {
    return scan.alias().orElse("").replaceFirst("_\\d+$", "");
  }

  public Stream<TableRead> oneByOne() {
    return scans.stream().map(scan -> new TableRead(scan, List.of(scan)));
  }

  double sum(ToDoubleFunction<PlanNode> figure) {
    return scans.stream().mapToDouble(figure).sum();
  }

  /**
   * The clauses of a condition in a node above, with this table's columns as their own. It may go
   * by its partition's alias or by its root's.
   */
  public static List<Clause> clausesAbout(PlanNode scan, String condition) {
    List<Clause> own = ExpressionParser.clauses(condition, scan.alias());
    boolean mayBePartition =
        !scan.alias().equals(scan.relation())
            && own.stream().noneMatch(clause -> clause.tree().hasColumn());
    return mayBePartition ? ExpressionParser.clauses(condition, Optional.of(stem(scan))) : own;
  }
}
