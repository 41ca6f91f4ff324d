package io.github.planfacts.plan.nodes;

import io.github.planfacts.plan.PlanNode;
import java.util.OptionalDouble;

/** A number that EXPLAIN may give for a node. */
public enum Counter {
  ROWS("Actual Rows"),
  LOOPS("Actual Loops"),
  REMOVED_BY_FILTER("Rows Removed by Filter"),
  REMOVED_BY_JOIN_FILTER("Rows Removed by Join Filter"),
  REMOVED_BY_RECHECK("Rows Removed by Index Recheck"),
  HEAP_FETCHES("Heap Fetches"),
  LOSSY_HEAP_BLOCKS("Lossy Heap Blocks"),
  SHARED_BLOCKS_READ("Shared Read Blocks"),
  TEMP_BLOCKS_WRITTEN("Temp Written Blocks"),
  WAL_BYTES("WAL Bytes"),
  SUBPLANS_REMOVED("Subplans Removed"),
  WORKERS_LAUNCHED("Workers Launched"),
  WORKERS_PLANNED("Workers Planned");

  private final String key;

  Counter(String key) {
    this.key = key;
  }

  /** The number as EXPLAIN gave it, which for rows is the average of one loop. */
  public OptionalDouble of(PlanNode node) {
    return node.number(key);
  }

  /** A number of rows in all the node's loops. */
  public OptionalDouble inAll(PlanNode node) {
    return node.total(key);
  }
}
