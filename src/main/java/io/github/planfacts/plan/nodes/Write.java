package io.github.planfacts.plan.nodes;

import io.github.planfacts.plan.PlanNode;
import java.util.Optional;

/**
 * The change that a node makes to a table.
 *
 * @param operation one of Insert, Update, Delete and Merge
 * @param isUpsert whether it has ON CONFLICT DO UPDATE
 */
public record Write(String operation, boolean isUpsert) {
  public static Optional<Write> of(PlanNode node) {
    boolean isUpsert = node.text("Conflict Resolution").filter("UPDATE"::equals).isPresent();
    return node.relation()
        .flatMap(table -> node.text("Operation"))
        .map(operation -> new Write(operation, isUpsert));
  }
}
