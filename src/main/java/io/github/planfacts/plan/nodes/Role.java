package io.github.planfacts.plan.nodes;

import io.github.planfacts.plan.PlanNode;

/** How a node serves its parent. */
public enum Role {
  OUTER,
  INNER,
  /** It is a subquery that runs once, or a CTE. */
  INIT_PLAN,
  /** It is a subquery that may run for each of its parent's rows. */
  SUB_PLAN,
  /** It is the root, one of the inputs of an Append, or a subquery in FROM. */
  OTHER;

  public static Role of(PlanNode node) {
    return switch (node.text("Parent Relationship").orElse("")) {
      case "Outer" -> OUTER;
      case "Inner" -> INNER;
      case "InitPlan" -> INIT_PLAN;
      case "SubPlan" -> SUB_PLAN;
      default -> OTHER;
    };
  }
}
