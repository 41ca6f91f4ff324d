package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** The server's cumulative counters at one moment. */
record Statistics(long walPosition, OptionalLong walWrites, Map<Long, Statistics.Table> tables) {
  private static final String TABLES =
      """
      SELECT s.seq_scan, s.idx_scan, s.seq_tup_read + coalesce(s.idx_tup_fetch, 0),
        io.heap_blks_hit + coalesce(io.idx_blks_hit, 0),
        io.heap_blks_read + coalesce(io.idx_blks_read, 0),
        s.relid::bigint AS oid,
        ARRAY(SELECT unnest(ARRAY[relname::text, nspname || '.' || relname])
              FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
              WHERE c.oid = ANY (s.relid || ARRAY(SELECT relid::oid FROM pg_partition_ancestors(s.relid)))
        ) AS names
      FROM pg_stat_user_tables s JOIN pg_statio_user_tables io USING (relid)
      """;
  private static final String WAL_WRITES =
      """
      SELECT sum(writes) FROM pg_stat_io
      WHERE backend_type = 'client backend' AND object = 'wal' HAVING count(*) > 0
      """;

  /** In the order of the query's columns. */
  enum Counter {
    SEQ_SCANS,
    INDEX_SCANS,
    ROWS_READ,
    BLOCKS_HIT,
    BLOCKS_READ
  }

  /** The names are the table's own and its ancestors', with and without schema. */
  record Table(long oid, List<String> names, List<Long> counts) {}

  static Statistics read(Connection connection) throws SQLException {
    if (!Jdbc.text(connection, "SHOW track_counts").equals("on")) {
      throw new SetupException("Work cannot be measured with track_counts=off. Turn it on.");
    }
    StatisticsFlush.await(connection);
    List<Long> walWrites =
        Jdbc.isTrue(connection, "SELECT to_regclass('pg_stat_io') IS NULL")
            ? List.of()
            : Jdbc.list(connection, row -> row.getLong(1), WAL_WRITES);
    return new Statistics(
        Long.parseLong(Jdbc.text(connection, "SELECT pg_current_wal_insert_lsn() - '0/0'")),
        walWrites.stream().mapToLong(Long::longValue).findFirst(),
        Jdbc.list(connection, Statistics::table, TABLES).stream()
            .collect(Collectors.toMap(Table::oid, table -> table)));
  }

  /** Zero for a table that did not exist yet. */
  @SuppressWarnings("EnumOrdinal")
  long count(long oid, Counter counter) {
    Table table = tables.get(oid);
    return table == null ? 0 : table.counts().get(counter.ordinal());
  }

  private static Table table(ResultSet row) throws SQLException {
    List<Long> counts = new ArrayList<>();
    for (int column = 1; column <= Counter.values().length; column++) {
      counts.add(row.getLong(column));
    }
    return new Table(
        row.getLong("oid"), List.of((String[]) row.getArray("names").getArray()), counts);
  }
}
