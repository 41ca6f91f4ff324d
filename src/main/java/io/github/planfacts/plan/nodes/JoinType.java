package io.github.planfacts.plan.nodes;

import io.github.planfacts.plan.PlanNode;
import org.apache.commons.lang3.EnumUtils;

/** Which rows a join keeps. A right join has its two inputs swapped. */
public enum JoinType {
  INNER,
  LEFT,
  RIGHT,
  FULL,
  SEMI,
  RIGHT_SEMI,
  ANTI,
  RIGHT_ANTI,
  /** It is no join, or one that planfacts does not know. */
  OTHER;

  public static JoinType of(PlanNode node) {
    return EnumUtils.getEnumIgnoreCase(
        JoinType.class, node.text("Join Type").orElse("").replace(' ', '_'), OTHER);
  }

  /** Whether it asks only if an outer row has a partner, and so takes one inner row at most. */
  public boolean testsExistence() {
    return this == SEMI || this == ANTI;
  }

  /** Whether a join leaves its inner input as soon as it has found a partner there. */
  public static boolean stopsAtFirstMatch(PlanNode join) {
    return of(join).testsExistence() || Boolean.TRUE.equals(join.properties().get("Inner Unique"));
  }
}
