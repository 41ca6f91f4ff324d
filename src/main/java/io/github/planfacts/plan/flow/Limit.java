package io.github.planfacts.plan.flow;

import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.nodes.Estimate;
import io.github.planfacts.plan.nodes.NodeKind;
import java.util.Optional;

/**
 * A Limit node, with what the planner expects of it.
 *
 * @param skippedShare the share of the rows that are read before its first one
 */
public record Limit(PlanNode node, PlanNode input, double skippedShare) {
  static Limit of(PlanNode node, PlanNode input) {
    return new Limit(node, input, shareBeforeFirstRow(node, input));
  }

  /** The limit that takes a node's rows as they come, if there is one. */
  public static Optional<Limit> above(PlanNode node) {
    double skipped = 0;
    for (PlanNode below = node; below.parent().isPresent(); below = below.parent().get()) {
      PlanNode above = below.parent().get();
      Intake intake = Intake.of(above, below);
      if (intake == Intake.LIMITED) {
        return Optional.of(new Limit(above, below, skipped + shareBeforeFirstRow(above, below)));
      }
      if (intake != Intake.STREAMED) {
        break;
      }
      skipped += above.is(NodeKind.INCREMENTAL_SORT) ? shareBeforeFirstRow(above, below) : 0;
    }
    return Optional.empty();
  }

  /** The planner counts such rows, as those of an OFFSET, into the cost of the first row. */
  private static double shareBeforeFirstRow(PlanNode node, PlanNode input) {
    Estimate below = input.estimate();
    double ofSubplans =
        node.children().stream()
            .filter(PlanNode::isSubplan)
            .mapToDouble(child -> child.estimate().totalCost())
            .sum();
    double waited = node.estimate().startupCost() - below.startupCost() - ofSubplans;
    return below.runCost() > 0 ? Math.max(0, waited) / below.runCost() : 0;
  }

  /** The share of its input that is read, if that share of its own rows is taken. */
  public double shareRead(double taken) {
    return skippedShare + taken * node.estimate().someRows() / input.estimate().someRows();
  }

  /** For a limit that is a bind or a sub-select, the planner takes a tenth of the rows. */
  public boolean isUnknown() {
    return Math.abs(node.estimate().rows() - input.estimate().rows() / 10) <= 1;
  }
}
