package io.github.planfacts.server.standin;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.server.sizes.BtreeSkeleton;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * An index on a table whose size came from the dump.
 *
 * @param pages its recorded size; 0 if it has none yet
 * @param rowBytes the mean width of all its columns together
 * @param keyBytes the mean width of its key columns together
 */
record StandInIndex(
    String oid,
    String name,
    String path,
    String method,
    long pages,
    double tableRows,
    int rowBytes,
    int keyBytes,
    long filePages) {
  private static final String INDEXES =
      """
      SELECT c.oid, c.oid::regclass, pg_relation_filepath(c.oid), amname, own.pages, t.tuples,
        sum(width), sum(width) FILTER (WHERE attnum <= indnkeyatts),
        pg_relation_size(c.oid) / current_setting('block_size')::int
      FROM pg_index JOIN planfacts_stand_in.sizes t ON t.relation = indrelid
        JOIN pg_class c ON c.oid = indexrelid JOIN pg_am ON pg_am.oid = relam
        LEFT JOIN planfacts_stand_in.sizes own ON own.relation = c.oid
        JOIN pg_attribute ON attrelid = c.oid,
        LATERAL (SELECT coalesce(nullif(greatest(attlen, 0), 0), (
          SELECT stawidth FROM pg_statistic WHERE NOT stainherit
            AND starelid = CASE indkey[attnum - 1] WHEN 0 THEN indexrelid ELSE indrelid END
            AND staattnum = coalesce(nullif(indkey[attnum - 1], 0), attnum)), 32)) AS key(width)
      GROUP BY c.oid, amname, own.pages, t.tuples
      """;
  private static final String SET_SIZE =
      """
      WITH sized AS (UPDATE pg_class SET relpages = ?, reltuples = ? WHERE oid = ?::oid RETURNING *)
      INSERT INTO planfacts_stand_in.sizes SELECT oid, relpages, reltuples FROM sized
      """;

  static List<StandInIndex> all(Connection connection) throws SQLException {
    return Jdbc.list(connection, StandInIndex::read, INDEXES);
  }

  /** Gives an estimated size to each index that the dump did not size, and returns their names. */
  static List<String> sizeNewOnes(Connection connection, long pageBytes) throws SQLException {
    List<StandInIndex> unsized =
        all(connection).stream().filter(index -> index.pages == 0).toList();
    for (StandInIndex index : unsized) {
      Jdbc.list(
          connection, row -> 0, SET_SIZE, index.estimate(pageBytes), index.tableRows, index.oid);
    }
    return unsized.stream().map(StandInIndex::name).sorted().toList();
  }

  /**
   * Estimates the size in pages. The planner uses pages per row, so a partial index can be sized
   * like a full one. A BRIN index keeps its present size, and any other kind is sized as a B-tree.
   */
  private long estimate(long pageBytes) {
    return method.equals("brin") ? filePages : BtreeSkeleton.pages(tableRows, rowBytes, pageBytes);
  }

  private static StandInIndex read(ResultSet row) throws SQLException {
    return new StandInIndex(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getString(4),
        row.getLong(5),
        row.getDouble(6),
        row.getInt(7),
        row.getInt(8),
        row.getLong(9));
  }
}
