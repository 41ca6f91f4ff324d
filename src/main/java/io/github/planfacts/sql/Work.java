package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.sql.counters.Statistics;
import io.github.planfacts.sql.counters.Statistics.Relation;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * What an action cost the server, from {@link PgSession#work}. It sees what a plan hides, such as
 * triggers and cascades. Tables count every session of the database; the WAL, the whole server.
 *
 * <p>A table is named as the catalog spells it, with its schema or on the search path, and stands
 * for its partitions or children too. Asking about one that the action dropped, or that lost an
 * index, is an error. TOAST is not counted.
 */
public final class Work {
  private final Statistics before;
  private final Statistics after;

  Work(Statistics before, Statistics after) {
    this.before = before;
    this.after = after;
  }

  /**
   * How far the WAL advanced. Background processes can add a little. Under {@code
   * wal_level=minimal}, filling a table in the transaction that creates or truncates it writes
   * almost none.
   */
  public long walBytes() {
    return after.walPosition() - before.walPosition();
  }

  /**
   * How often client sessions wrote WAL themselves, as a commit that waits does.
   *
   * @throws SetupException before PostgreSQL 18, which does not count it
   */
  public long walWrites() {
    return clientIo("WAL writes", Statistics.ClientIo::walWrites);
  }

  /**
   * How many reads of tables, indexes and catalogs the server's client sessions issued. One read
   * can take several neighbouring blocks.
   *
   * @throws SetupException before PostgreSQL 18, which does not count it
   */
  public long readOperations() {
    return clientIo("Read operations", Statistics.ClientIo::reads);
  }

  /** The sequential scans of a table. Each process of a parallel scan counts. */
  public long seqScans(String table) {
    return growth(table, Relation::seqScans);
  }

  /** The scans of a table's indexes. */
  public long indexScans(String table) {
    return growth(table, Relation::indexScans);
  }

  /** The live rows that scans of either kind read from a table's heap. */
  public long rowsRead(String table) {
    return growth(table, Relation::rowsRead);
  }

  /** The blocks of a table and its indexes that were found in shared buffers. */
  public long blocksHit(String table) {
    return growth(table, Relation::blocksHit);
  }

  /** The blocks of a table and its indexes that had to be read from the operating system. */
  public long blocksRead(String table) {
    return growth(table, Relation::blocksRead);
  }

  private long clientIo(String what, ToLongFunction<Statistics.ClientIo> counter) {
    if (before.clientIo().isEmpty() || after.clientIo().isEmpty()) {
      throw new SetupException(what + " by clients are counted from PostgreSQL 18 on.");
    }
    return difference(
        counter.applyAsLong(before.clientIo().get()), counter.applyAsLong(after.clientIo().get()));
  }

  private long growth(String table, ToLongFunction<Relation> counter) {
    List<Relation> now = after.of(table);
    Set<Long> remaining = now.stream().map(Relation::oid).collect(Collectors.toSet());
    for (Relation earlier : before.of(table)) {
      if (!remaining.contains(earlier.oid())) {
        throw new SetupException(
            "The action dropped, renamed or detached %s, so the counters of %s are incomplete. Do that outside the action."
                .formatted(earlier.name(), table));
      }
    }
    if (now.isEmpty()) {
      List<String> known =
          after.relations().values().stream().flatMap(next -> next.tables().stream()).toList();
      throw new SetupException("There is no table " + table + "." + Text.suggestion(table, known));
    }
    long sum = 0;
    for (Relation relation : now) {
      Relation earlier = before.relations().get(relation.oid());
      sum +=
          difference(
              earlier == null ? 0 : counter.applyAsLong(earlier), counter.applyAsLong(relation));
    }
    return sum;
  }

  private static long difference(long earlier, long later) {
    if (later < earlier) {
      throw new SetupException(
          "The server's counters were reset during the action. Reset them outside it.");
    }
    return later - earlier;
  }
}
