package io.github.planfacts.plan.flow;

import io.github.planfacts.plan.PlanNode;
import java.util.Optional;

/**
 * The share of a scan's rows that is wanted in the end.
 *
 * @param known false if the plan does not tell the share, and so it may be anything
 * @param by the lowest node that drops some
 */
public record Kept(double share, boolean known, Optional<PlanNode> by) {
  public static final Kept ALL = new Kept(1, true, Optional.empty());

  Kept then(Kept above) {
    return new Kept(share * above.share, known && above.known, by.or(above::by));
  }
}
