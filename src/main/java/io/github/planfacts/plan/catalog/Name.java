package io.github.planfacts.plan.catalog;

import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.PlanNode;

/** A table or an index, with its schema. */
public record Name(String schema, String name) {
  /** The relation of a node that has one. */
  public static Name of(PlanNode node) {
    return new Name(node.schema(), node.relation().orElseThrow());
  }

  /** With its schema and without quotes, as a finding names it. */
  public String qualified() {
    return schema + "." + name;
  }

  public String quoted() {
    return Quoting.identifier(schema, name);
  }

  @Override
  public String toString() {
    return schema.equals("public") ? name : schema + "." + name;
  }
}
