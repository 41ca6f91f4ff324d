package io.github.planfacts.sql.sizes;

import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.server.sizes.ColumnStatistics;
import io.github.planfacts.server.sizes.RelationSize;
import java.util.List;

/**
 * All that a trial writes for one statement.
 *
 * @param notes sentences on what was assumed or left out
 */
record Layout(List<Relation> relations, List<Column> columns, List<String> notes) {
  /** The method of a table is the empty string. */
  record Relation(long oid, long table, String method, RelationSize size) {}

  /** A column's statistics, for a relation of so many rows. */
  record Column(
      long oid,
      Name relation,
      int number,
      String name,
      boolean withChildren,
      double rows,
      ColumnStatistics statistics) {
    Column with(ColumnStatistics other) {
      return new Column(oid, relation, number, name, withChildren, rows, other);
    }
  }
}
