package io.github.planfacts.plan.catalog;

import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.expression.IndexDefinition;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * A table or an index as the catalog had it.
 *
 * @param rows the rows that VACUUM or ANALYZE last counted, or -1 if neither has run
 * @param presentPages the pages that its file has now, if the plan filters or walks anything
 * @param names all the names that stand for it: its own, its parents' and those of the statement's
 *     views over it. Each is there with its schema, and bare too if the search path finds it.
 * @param emptyPart whether it is a partition, child or parent without a single page
 */
public record Relation(
    String schema,
    String name,
    long pages,
    long allVisible,
    double rows,
    long presentPages,
    List<String> names,
    boolean emptyPart,
    Optional<Index> index) {
  /** An index's definition is left out if it has one column and the plan plainly searches that. */
  public record Index(boolean btree, Optional<IndexDefinition> definition) {}

  public boolean analyzed() {
    return rows >= 0;
  }

  /** The rows that the planner takes a table to have now, if they were ever counted. */
  public OptionalDouble presentRows() {
    return rows > 0 && pages > 0
        ? OptionalDouble.of(rows * (double) presentPages / (double) pages)
        : OptionalDouble.empty();
  }

  public String quoted() {
    return Quoting.identifier(schema, name);
  }
}
