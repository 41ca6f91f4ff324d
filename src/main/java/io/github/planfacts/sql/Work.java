package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Text;
import java.util.List;

/**
 * What an action cost the server, from {@link PgSession#work}. It sees what a plan hides, such as
 * triggers and cascades. Tables count every session of the database; the WAL, the whole server.
 *
 * <p>A table is named as the catalog spells it, with or without its schema, and must exist when the
 * action ends. A partitioned table stands for its partitions.
 */
public final class Work {
  private final Statistics before;
  private final Statistics after;

  Work(Statistics before, Statistics after) {
    this.before = before;
    this.after = after;
  }

  /** How far the WAL advanced. Background processes can add a little. */
  public long walBytes() {
    return after.walPosition() - before.walPosition();
  }

  /**
   * How often client sessions wrote WAL themselves, as a commit that waits does.
   *
   * @throws SetupException before PostgreSQL 18, which does not count it
   */
  public long walWrites() {
    if (after.walWrites().isEmpty()) {
      throw new SetupException("WAL writes by clients are counted from PostgreSQL 18 on.");
    }
    return after.walWrites().getAsLong() - before.walWrites().orElse(0);
  }

  /** The sequential scans of a table. Each process of a parallel scan counts. */
  public long seqScans(String table) {
    return growth(table, Statistics.Counter.SEQ_SCANS);
  }

  /** The scans of a table's indexes. */
  public long indexScans(String table) {
    return growth(table, Statistics.Counter.INDEX_SCANS);
  }

  /** The live rows that scans of either kind read from a table's heap. */
  public long rowsRead(String table) {
    return growth(table, Statistics.Counter.ROWS_READ);
  }

  /** The blocks of a table and its indexes that were found in shared buffers. */
  public long blocksHit(String table) {
    return growth(table, Statistics.Counter.BLOCKS_HIT);
  }

  /** The blocks of a table and its indexes that had to be read from the operating system. */
  public long blocksRead(String table) {
    return growth(table, Statistics.Counter.BLOCKS_READ);
  }

  private long growth(String table, Statistics.Counter counter) {
    List<Statistics.Table> named =
        after.tables().values().stream().filter(next -> next.names().contains(table)).toList();
    if (named.isEmpty()) {
      List<String> known =
          after.tables().values().stream().flatMap(next -> next.names().stream()).toList();
      throw new SetupException("There is no table " + table + "." + Text.suggestion(table, known));
    }
    return named.stream()
        .mapToLong(next -> after.count(next.oid(), counter) - before.count(next.oid(), counter))
        .sum();
  }
}
