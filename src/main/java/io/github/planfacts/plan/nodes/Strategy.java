package io.github.planfacts.plan.nodes;

import io.github.planfacts.plan.PlanNode;
import org.apache.commons.lang3.EnumUtils;

/** How an aggregate or a set operation finds its groups. */
public enum Strategy {
  /** All rows are one group. */
  PLAIN,
  /** The rows come in the order of their groups. */
  SORTED,
  /** It hashes them, or the node has no groups. */
  OTHER;

  public static Strategy of(PlanNode node) {
    return EnumUtils.getEnumIgnoreCase(Strategy.class, node.text("Strategy").orElse(""), OTHER);
  }
}
