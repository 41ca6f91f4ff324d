package io.github.planfacts.report.judgement;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.util.List;

/**
 * A plan that a claim is about.
 *
 * @param nodes those that the claim is about; none if it is about the whole plan
 */
public record Focus(Plan plan, List<PlanNode> nodes) {
  public static List<Focus> onWhole(List<Plan> plans) {
    return plans.stream().map(plan -> new Focus(plan, List.of())).toList();
  }
}
