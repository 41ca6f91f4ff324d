package io.github.planfacts.server.standin;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.sizes.FakedRelation;
import io.github.planfacts.server.sizes.SparseFile;
import io.github.planfacts.server.sizes.SparseFiles;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.postgresql.core.BaseConnection;

/**
 * Extends the files of a stand-in's new clone to their recorded sizes, and gives its B-trees their
 * height. This is not done in the template, because cloning would write out the holes of sparse
 * files. Writing the files directly is safe because none of a new clone's pages is in shared
 * buffers yet.
 */
public final class ClonePages {
  private static final String SHORT_FILES =
      """
      SELECT oid, pg_relation_filepath(oid), pages
      FROM pg_class, LATERAL (SELECT pg_relation_size(oid) / current_setting('block_size')::int) AS file(pages)
      WHERE oid >= 16384 AND relkind IN ('r', 'm', 'i') AND pages < relpages
      """;

  private record ShortFile(long oid, String path, long pages) {}

  private ClonePages() {}

  /** Adds the pages. This changes session settings, so close the connection afterwards. */
  public static void add(Connection connection) throws SQLException {
    Jdbc.execute(connection, StatisticsDump.OWN_SETTINGS);
    BaseConnection physical = connection.unwrap(BaseConnection.class);
    SparseFiles files = new SparseFiles(physical);
    if (!files.add(wanted(connection), "planfacts_hole")) {
      Progress.say(
          "The server lacks pageinspect, so the stand-in's indexes are flat, and lookups look cheaper than they are. Install contrib.");
    }
    Subtransaction rolledBack = new Subtransaction(physical);
    try (rolledBack) {
      files.send();
    }
  }

  /** Each file keeps its first pages, unless it is an empty B-tree that is to be tall. */
  private static Map<String, SparseFile> wanted(Connection connection) throws SQLException {
    Map<Long, FakedRelation> relations = StandIn.relations(connection);
    Map<String, SparseFile> wanted = new HashMap<>();
    for (ShortFile file : Records.list(connection, ShortFile.class, SHORT_FILES)) {
      FakedRelation relation = relations.get(file.oid());
      if (relation != null) {
        long pages = relation.size().pages();
        wanted.put(
            file.path(),
            relation.method().equals("btree") && file.pages() == 1 && relation.height() > 0
                ? SparseFile.btree(pages, relation.height())
                : SparseFile.blank(pages));
      }
    }
    return wanted;
  }
}
