package io.github.planfacts.server.standin;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.sizes.BtreeSkeleton;
import io.github.planfacts.server.sizes.SparseFiles;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.postgresql.core.BaseConnection;

/**
 * Extends the files of a stand-in's new clone to their recorded sizes, and gives its B-trees their
 * height. This is not done in the template, because cloning would write out the holes of sparse
 * files. Writing the files directly is safe because none of a new clone's pages is in shared
 * buffers yet.
 */
public final class ClonePages {
  private static final String SIZES =
      "SELECT pages, %s FROM planfacts_stand_in.sizes JOIN pg_class c ON c.oid = relation"
          .formatted(SparseFiles.COLUMNS);

  private final Connection connection;
  private final SparseFiles files;

  private ClonePages(Connection connection) throws SQLException {
    this.connection = connection;
    this.files = new SparseFiles(connection);
  }

  /** Adds the pages. This changes session settings, so close the connection afterwards. */
  public static void add(Connection connection) throws SQLException {
    Jdbc.execute(connection, StatisticsDump.OWN_SETTINGS);
    ClonePages clone = new ClonePages(connection);
    clone.addBtreeLevels(StandInIndex.all(connection));
    clone.files.apply(Jdbc.list(connection, SparseFiles.Resize::read, SIZES));
  }

  private void addBtreeLevels(List<StandInIndex> indexes) throws SQLException {
    BaseConnection physical = connection.unwrap(BaseConnection.class);
    Map<Integer, List<String>> pathsByHeight = new TreeMap<>();
    for (StandInIndex index : indexes) {
      int height = BtreeSkeleton.height(index.pages(), index.keyBytes(), files.pageBytes());
      if (height > 0 && isEmptyBtree(index)) {
        pathsByHeight.computeIfAbsent(height, any -> new ArrayList<>()).add(index.path());
      }
    }
    for (Map.Entry<Integer, List<String>> paths : pathsByHeight.entrySet()) {
      Optional<byte[]> start =
          BtreeSkeleton.file(physical, paths.getKey(), (int) files.pageBytes());
      if (start.isEmpty()) {
        Progress.say(
            "The server lacks pageinspect, so the stand-in's indexes are flat, and lookups look cheaper than they are. Install contrib.");
        return;
      }
      Subtransaction.run(
          physical,
          () ->
              Jdbc.texts(
                  physical,
                  SparseFiles.WRITE,
                  start.get(),
                  paths.getValue().toArray(String[]::new)));
    }
  }

  private boolean isEmptyBtree(StandInIndex index) throws SQLException {
    return index.method().equals("btree")
        && index.filePages() == 1
        && BtreeSkeleton.isEmpty(
            Jdbc.list(
                    connection,
                    row -> row.getBytes(1),
                    "SELECT pg_read_binary_file(?)",
                    index.path())
                .get(0));
  }
}
