package io.github.planfacts.stories.cold;

import static io.github.planfacts.stories.cold.Keys.SIZE;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.sql.Eviction;
import io.github.planfacts.sql.Sql;

/** The talk's query, the ways to force its plan, and the counters of its scan. */
final class Scans {
  static final String IN_RANGE = "a BETWEEN %s AND %s".formatted(SIZE.low(), SIZE.high());

  private Scans() {}

  /** The index is always warm, so that every read is of the table. */
  static Sql of(String table, String rest) {
    return Sql.of("SELECT * FROM " + table + " WHERE " + rest)
        .evicting(Keys.indexOf(table), Eviction.OFF);
  }

  /** The offset discards every row, so that the client's time is not spent on receiving them. */
  static Sql range(String table, String order) {
    return of(table, IN_RANGE + " ORDER BY " + order + " OFFSET " + SIZE.rows());
  }

  static Sql randomizedRange() {
    return range(Keys.RANDOMIZED, "a");
  }

  static Sql plain(Sql sql) {
    return sql.with("enable_bitmapscan", "off").with("enable_seqscan", "off");
  }

  static Sql bitmap(Sql sql) {
    return sql.with("enable_indexscan", "off").with("enable_seqscan", "off");
  }

  static Sql cold(Sql sql) {
    return sql.evicting(Keys.RANDOMIZED, Eviction.OS);
  }

  /** A counter of the node that reads the table. */
  static double counter(Plan plan, String key) {
    return scan(plan)
        .number(key)
        .orElseThrow(() -> new AssertionError("The scan has no '" + key + "' in\n" + plan));
  }

  static double blocksRead(Plan plan) {
    return counter(plan, "Shared Read Blocks");
  }

  static PlanNode scan(Plan plan) {
    return plan.nodes().stream()
        .filter(node -> node.relation().isPresent())
        .findFirst()
        .orElseThrow();
  }
}
