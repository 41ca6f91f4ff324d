package io.github.planfacts.audit.waste;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.ArrayList;
import java.util.Comparator;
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
record TableRead(PlanNode top, List<PlanNode> scans) {
  /** Partitions are siblings whose aliases differ only in a number at the end. */
  static List<TableRead> in(PlanTree tree) {
    Map<List<Object>, TableRead> reads = new LinkedHashMap<>();
    for (PlanNode scan : tree.nodes()) {
      if (Nodes.scansTable(scan) && Nodes.mayHaveRun(scan) && !scan.type().equals("Foreign Scan")) {
        PlanNode top = topOf(scan, tree);
        reads
            .computeIfAbsent(List.of(top, stem(scan)), key -> new TableRead(top, new ArrayList<>()))
            .scans()
            .add(scan);
      }
    }
    return List.copyOf(reads.values());
  }

  private static PlanNode topOf(PlanNode scan, PlanTree tree) {
    PlanNode top = scan;
    for (PlanNode next = scan; !PlanTree.isSubquery(next) && tree.parent(next).isPresent(); ) {
      next = tree.parent(next).orElseThrow();
      if (next.type().endsWith("Append")) {
        top = next;
      } else if (!next.type().equals("Sort")) {
        break;
      }
    }
    return top;
  }

  /** The alias of a partition's root. */
  static String stem(PlanNode scan) {
    return scan.text("Alias").orElse("").replaceFirst("_\\d+$", "");
  }

  /** The scans of a UNION look like partitions too. */
  Stream<TableRead> oneByOne() {
    return scans.stream().map(scan -> new TableRead(scan, List.of(scan)));
  }

  double sum(ToDoubleFunction<PlanNode> figure) {
    return scans.stream().mapToDouble(figure).sum();
  }

  PlanNode heaviest(Flow flow) {
    return scans.stream()
        .max(Comparator.comparingDouble(scan -> flow.read(scan) + flow.buffers(scan)))
        .orElseThrow();
  }

  /**
   * The clauses of a condition in a node above, with this table's columns as their own. It may go
   * by its partition's alias or by its root's.
   */
  static List<Clause> clausesAbout(PlanNode scan, String condition) {
    List<Clause> own = ExpressionParser.clauses(condition, scan.text("Alias"));
    boolean mayBePartition =
        !scan.text("Alias").equals(scan.relation())
            && own.stream().noneMatch(clause -> clause.tree().hasColumn());
    return mayBePartition ? ExpressionParser.clauses(condition, Optional.of(stem(scan))) : own;
  }
}
