package io.github.planfacts.internal.standin;

import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Progress;
import io.github.planfacts.internal.Text;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * Gives a new clone of a stand-in its pages. Its template has none, since cloning would fill the
 * holes; and none of a new clone's pages is in a buffer yet, so its files can be written.
 */
public final class Furnishing {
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
  private static final String CHECKSUMS =
      """
      CREATE FUNCTION pg_temp.checksum(bytea, bigint) RETURNS smallint
      AS '$libdir/pageinspect', 'page_checksum_1_9' LANGUAGE c STRICT
      """;
  private static final String STORE =
      """
      SELECT lo_from_bytea(0,
        string_agg(set_byte(set_byte(page, 8, sum & 255), 9, sum >> 8 & 255), '' ORDER BY n))
      FROM unnest(?::bytea[]) WITH ORDINALITY AS pages(page, n),
        LATERAL (SELECT pg_temp.checksum(page, n - 1)::int OFFSET 0) AS checked(sum)
      """;
  private static final String SIZES =
      "SELECT pages, %s FROM planfacts_stand_in.sizes JOIN pg_class c ON c.oid = relation"
          .formatted(SparseFiles.COLUMNS);
  private static final String NO_SUCH_FILE = "58P01";

  private final Connection connection;
  private final SparseFiles files;

  /** {@code dumpedPages} is 0 for an index that the dump did not have. */
  private record Index(
      String oid,
      String name,
      String path,
      String method,
      long dumpedPages,
      double tableRows,
      int rowBytes,
      int keyBytes,
      long filePages) {
    static Index read(ResultSet row) throws SQLException {
      return new Index(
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

  private Furnishing(Connection connection) throws SQLException {
    this.connection = connection;
    this.files = new SparseFiles(connection);
  }

  /** The connection is to be closed afterwards. */
  public static void furnish(Connection connection) throws SQLException {
    Jdbc.execute(connection, StatisticsDump.OWN_SETTINGS);
    StandIn.requireStatistics(connection);
    Furnishing clone = new Furnishing(connection);
    List<Index> indexes = Jdbc.list(connection, Index::read, INDEXES);
    for (Index index : indexes) {
      if (index.dumpedPages() == 0) {
        clone.estimate(index);
      }
    }
    clone.raise(indexes);
    clone.files.apply(Jdbc.list(connection, SparseFiles.Resize::read, SIZES));
  }

  /**
   * The planner goes by pages per row, so a partial index can be sized as a whole one. BRIN stays
   * as small as it is, and any other kind counts as a B-tree.
   */
  private long pages(Index index) {
    if (index.dumpedPages() > 0) {
      return index.dumpedPages();
    }
    return index.method().equals("brin")
        ? index.filePages()
        : BtreeSkeleton.pages(index.tableRows(), index.rowBytes(), files.pageBytes());
  }

  private void estimate(Index index) throws SQLException {
    Jdbc.list(connection, row -> 0, SET_SIZE, pages(index), index.tableRows(), index.oid());
    Progress.say(
        "The dump lacks the index %s, so its size is an estimate: %s pages"
            .formatted(index.name(), Text.grouped(pages(index))));
  }

  private void raise(List<Index> indexes) throws SQLException {
    Jdbc.execute(connection, "BEGIN");
    try {
      if (hasChecksums()) {
        for (Index index : indexes) {
          raise(index);
        }
      }
    } finally {
      Jdbc.execute(connection, "ROLLBACK"); // The files stay, and nothing else does.
    }
  }

  private void raise(Index index) throws SQLException {
    int height = BtreeSkeleton.height(pages(index), index.keyBytes(), files.pageBytes());
    if (!index.method().equals("btree") || index.filePages() != 1 || height == 0) {
      return;
    }
    byte[] metapage =
        Jdbc.list(connection, row -> row.getBytes(1), "SELECT pg_read_binary_file(?)", index.path())
            .get(0);
    if (BtreeSkeleton.isEmpty(metapage)) {
      String object = Jdbc.text(connection, STORE, (Object) BtreeSkeleton.of(metapage, height));
      Jdbc.text(connection, "SELECT lo_export(?::oid, ?)", object, index.path());
    }
  }

  private boolean hasChecksums() throws SQLException {
    try {
      Jdbc.execute(connection, CHECKSUMS);
      return true;
    } catch (SQLException e) {
      if (!NO_SUCH_FILE.equals(e.getSQLState())) {
        throw e;
      }
      Progress.say(
          "The server lacks pageinspect, so the stand-in's indexes are flat, and lookups look cheaper than they are. Install contrib.");
      return false;
    }
  }
}
