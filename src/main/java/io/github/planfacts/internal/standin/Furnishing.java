package io.github.planfacts.internal.standin;

import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Progress;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Gives a new clone of a stand-in its pages. Its template has none, since cloning would fill the
 * holes; and none of a new clone's pages is in a buffer yet, so its files can be written.
 */
public final class Furnishing {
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

  private Furnishing(Connection connection) throws SQLException {
    this.connection = connection;
    this.files = new SparseFiles(connection);
  }

  /** The connection is to be closed afterwards. */
  public static void furnish(Connection connection) throws SQLException {
    Jdbc.execute(connection, StatisticsDump.OWN_SETTINGS);
    Furnishing clone = new Furnishing(connection);
    clone.raise(Index.all(connection));
    clone.files.apply(Jdbc.list(connection, SparseFiles.Resize::read, SIZES));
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
    int height = BtreeSkeleton.height(index.pages(), index.keyBytes(), files.pageBytes());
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
