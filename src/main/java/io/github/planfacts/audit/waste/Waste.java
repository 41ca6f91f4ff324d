package io.github.planfacts.audit.waste;

import io.github.planfacts.audit.rules.Circumstance;
import io.github.planfacts.audit.rules.Suspect;
import java.util.List;

/**
 * Work that one table's scan does for nothing.
 *
 * @param done all the work of the scan
 * @param lost the part of that which the statement does not need
 * @param needed the rows that it does need
 * @param passing the share of the rows read that pass the scan's own filter
 * @param probes how often a join would have to search an index of the table
 */
public record Waste(
    Suspect suspect, Cost done, Cost lost, double needed, double passing, double probes) {
  /** The table with its schema. A partition goes by its root. */
  public String table() {
    return suspect.table().root();
  }

  /** Whether the scan is in a statement that the audited one sets off. */
  public boolean isNested() {
    return suspect.find(Circumstance.Nested.class).isPresent();
  }

  /**
   * Whether an index would beat the scan even if each needed row took a page of its own, and in a
   * join a search too.
   */
  public boolean couldBeFetchedByIndex() {
    boolean byJoin =
        passing * done.rows() > 2 * needed && suspect.find(Circumstance.Order.class).isEmpty();
    return new Cost(
            needed, byJoin ? Math.max(4 * needed, probes) : Math.min(needed + 3, done.buffers()))
        .isFarBelow(done);
  }

  public Waste with(Circumstance circumstance) {
    return new Waste(suspect.with(List.of(circumstance)), done, lost, needed, passing, probes);
  }
}
