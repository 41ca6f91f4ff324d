package io.github.planfacts.sql.counters;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.plan.catalog.Identifiers;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.postgresql.core.BaseConnection;

/** The server's cumulative counters at one moment. */
public record Statistics(
    long walPosition,
    Optional<Statistics.ClientIo> clientIo,
    Map<Long, Statistics.Relation> relations) {
  // Each index gets its own row, because a table's totals lose all of an index's past counts when
  // that index is dropped.
  private static final String RELATIONS =
      """
      SELECT c.oid::bigint, c.relname,
        CASE WHEN indrelid IS NULL THEN pg_stat_get_numscans(c.oid) ELSE 0 END,
        CASE WHEN indrelid IS NOT NULL THEN pg_stat_get_numscans(c.oid) ELSE 0 END,
        pg_stat_get_tuples_fetched(c.oid)
          + CASE WHEN indrelid IS NULL THEN pg_stat_get_tuples_returned(c.oid) ELSE 0 END,
        pg_stat_get_blocks_hit(c.oid),
        pg_stat_get_blocks_fetched(c.oid) - pg_stat_get_blocks_hit(c.oid),
        ARRAY(WITH RECURSIVE above(id) AS (
                SELECT coalesce(indrelid, c.oid)
                UNION SELECT inhparent FROM pg_inherits JOIN above ON inhrelid = id)
              SELECT unnest(array_remove(ARRAY[
                CASE WHEN pg_table_is_visible(id) THEN relname::text END, nspname || '.' || relname], NULL))
              FROM above JOIN pg_class p ON p.oid = id JOIN pg_namespace s ON s.oid = relnamespace)
      FROM pg_class c LEFT JOIN pg_index ON indexrelid = c.oid
      WHERE c.oid >= 16384 AND c.relkind IN ('r', 'm', 'p', 'i') AND c.relname !~ '^pg_toast'
      """;
  // pg_stat_io has WAL rows only from PostgreSQL 18, which also counts a combined read as one.
  private static final String CLIENT_IO =
      """
      SELECT sum(writes) FILTER (WHERE object = 'wal'), sum(reads) FILTER (WHERE object = 'relation')
      FROM pg_stat_io WHERE backend_type = 'client backend' HAVING bool_or(object = 'wal')
      """;

  /** The I/O operations of all client sessions. */
  public record ClientIo(long walWrites, long reads) {}

  /**
   * A table or an index.
   *
   * @param tables the names of the tables that it counts toward: its own table and that table's
   *     ancestors
   */
  public record Relation(
      long oid,
      String name,
      long seqScans,
      long indexScans,
      long rowsRead,
      long blocksHit,
      long blocksRead,
      List<String> tables) {}

  public static Statistics read(BaseConnection connection) throws SQLException {
    if (!Jdbc.text(connection, "SHOW track_counts").equals("on")) {
      throw new SetupException("Work cannot be measured with track_counts=off. Turn it on.");
    }
    StatisticsFlush.await(connection);
    List<ClientIo> clientIo =
        Jdbc.isTrue(connection, "SELECT to_regclass('pg_stat_io') IS NULL")
            ? List.of()
            : Records.list(connection, ClientIo.class, CLIENT_IO);
    return new Statistics(
        Jdbc.number(connection, "SELECT pg_current_wal_insert_lsn() - '0/0'"),
        clientIo.stream().findFirst(),
        Records.list(connection, Relation.class, RELATIONS).stream()
            .collect(Collectors.toMap(Relation::oid, relation -> relation)));
  }

  public List<Relation> of(String table) {
    return relations.values().stream()
        .filter(
            relation ->
                relation.tables().contains(table)
                    || relation.tables().contains(Identifiers.truncated(table)))
        .toList();
  }
}
