package io.github.planfacts.sql.sizes;

import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.server.sizes.ColumnStatistics;
import io.github.planfacts.server.sizes.RelationSize;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that a trial writes for one statement.
 *
 * @param sizes that of each table and index by its oid
 * @param guesses for each table whose size was guessed, by the name of its root
 * @param notes sentences on what was assumed or left out
 */
record Layout(
    Map<Long, RelationSize> sizes,
    List<Column> columns,
    Map<Name, Guess> guesses,
    List<String> notes) {
  /**
   * A column's statistics, for a relation of so many rows.
   *
   * @param guess is empty if a file has told them
   */
  record Column(
      long oid,
      Name relation,
      int number,
      String name,
      boolean withChildren,
      double rows,
      ColumnStatistics statistics,
      Optional<Guess> guess,
      RowsAtHand.Sample sample) {
    Column with(ColumnStatistics other) {
      return new Column(oid, relation, number, name, withChildren, rows, other, guess, sample);
    }

    double values() {
      return statistics.distinctAmong(rows);
    }
  }
}
