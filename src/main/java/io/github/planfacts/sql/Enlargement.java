package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.standin.SparseFiles;
import io.github.planfacts.internal.standin.StandIn;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes a stand-in's tables larger for the length of one EXPLAIN. */
final class Enlargement {
  private static final String FAMILY =
      """
      WITH RECURSIVE family(id) AS (
        SELECT oid FROM pg_class WHERE oid = ?::regclass AND relkind IN ('r', 'm', 'p')
        UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id)
      SELECT id FROM family ORDER BY 1
      """;
  private static final String WITH_INDEXES =
      """
      (SELECT id, factor FROM unnest(?::oid[], ?::float8[]) AS grown(parent, factor),
         LATERAL (SELECT parent UNION ALL SELECT indexrelid FROM pg_index WHERE indrelid = parent) AS part(id)
      ) AS wanted
      """;
  // LOCK refuses a materialized view. This takes the same lock on either, and changes nothing.
  private static final String LOCKS =
      "SELECT format('ALTER TABLE %s OWNER TO %s', oid::regclass, relowner::regrole)"
          + " FROM pg_class WHERE oid = ANY (?::oid[]) ORDER BY oid";
  private static final String FILES =
      "SELECT least(ceil(relpages * factor), 1e15)::bigint, %s FROM pg_class c JOIN %s ON id = c.oid WHERE relpages > 0"
          .formatted(SparseFiles.COLUMNS, WITH_INDEXES);
  private static final String SCALE =
      "UPDATE pg_class SET relpages = ceil(relpages * factor), reltuples = reltuples * factor,"
          + " relallvisible = ceil(relallvisible * factor) FROM "
          + WITH_INDEXES
          + " WHERE id = oid AND reltuples >= 0 AND relpages > 0";

  private Enlargement() {}

  /** The tables stay locked until their files are back, so no other session sees them grown. */
  static <T> T during(Connection connection, Sql sql, Jdbc.Call<T> explain) throws SQLException {
    if (!StandIn.isOne(connection)) {
      throw new SetupException(
          "Only a stand-in's tables can be grown. Use Dataset.fromStatistics, with a dump of this database.");
    }
    SparseFiles files = new SparseFiles(connection);
    Map<String, Double> factors = factorsByOid(connection, sql);
    Object oids = factors.keySet().toArray(String[]::new);
    Object times = factors.values().toArray(Double[]::new);
    Sql nothing = Sql.of("SELECT");
    return Scope.run(
        connection,
        nothing,
        locked -> {
          for (String lock : Jdbc.list(connection, row -> row.getString(1), LOCKS, oids)) {
            locked.briefly(lock);
          }
          List<SparseFiles.Resize> resizes =
              Jdbc.list(connection, SparseFiles.Resize::read, FILES, oids, times);
          requirePossible(resizes);
          try {
            // Its rollback also makes this session forget the files that it has opened.
            return Scope.run(
                connection,
                nothing,
                grown -> {
                  Jdbc.list(connection, row -> 0, SCALE, oids, times);
                  files.apply(resizes);
                  return explain.call();
                });
          } finally {
            files.apply(resizes.stream().map(SparseFiles.Resize::undone).toList());
          }
        });
  }

  private static Map<String, Double> factorsByOid(Connection connection, Sql sql)
      throws SQLException {
    Map<String, Double> factors = new LinkedHashMap<>();
    for (Map.Entry<String, Double> table : sql.growth().entrySet()) {
      List<String> family =
          Jdbc.list(
              connection,
              row -> row.getString(1),
              FAMILY,
              Catalog.resolve(connection, table.getKey()));
      if (family.isEmpty()) {
        throw new SetupException(
            table.getKey()
                + " is no table, and cannot grow. Name a table; its indexes grow with it.");
      }
      family.forEach(oid -> factors.put(oid, table.getValue()));
    }
    return factors;
  }

  private static void requirePossible(List<SparseFiles.Resize> resizes) {
    if (resizes.stream().anyMatch(resize -> resize.to() > Integer.MAX_VALUE)) {
      throw new SetupException(
          "Statistics can tell of %s pages at most, which is 16 TB for one table or partition. Grow it less."
              .formatted(Text.grouped(Integer.MAX_VALUE)));
    }
  }
}
