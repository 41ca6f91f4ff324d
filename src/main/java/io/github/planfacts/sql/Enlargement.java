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
      SELECT id FROM family JOIN pg_class ON oid = id
      WHERE relkind IN ('r', 'm') AND reltuples > 0 AND relpages > 0 ORDER BY 1
      """;
  // LOCK refuses a materialized view. This takes the same lock on either, and changes nothing.
  private static final String LOCKS =
      "SELECT format('ALTER TABLE %s OWNER TO %s', oid::regclass, relowner::regrole)"
          + " FROM pg_class WHERE oid = ANY (?::oid[]) ORDER BY oid";
  // A table's only page, or an index's only leaf, fills up before it needs another.
  private static final String GROWN =
      """
      (SELECT id, factor, least(1e15, ceil(CASE
          WHEN relkind = 'i' AND relpages <= 2 THEN 1 + reltuples * factor / greatest(reltuples, 300)
          WHEN relpages = 1 THEN reltuples * factor / greatest(reltuples, 8168 / (
            SELECT 28 + coalesce(sum(stawidth), 100) FROM pg_statistic WHERE starelid = id AND NOT stainherit))
          ELSE relpages * factor END)) AS pages
        FROM unnest(?::oid[], ?::float8[]) AS wanted(parent, factor),
          LATERAL (SELECT parent UNION ALL SELECT indexrelid FROM pg_index WHERE indrelid = parent) AS part(id)
          JOIN pg_class ON oid = id
        WHERE reltuples > 0 AND relpages > 0) AS grown
      """;
  private static final String FILES =
      "SELECT pages::bigint, %s FROM pg_class c JOIN %s ON id = c.oid"
          .formatted(SparseFiles.COLUMNS, GROWN);
  private static final String SCALE =
      """
      UPDATE pg_class SET relpages = pages, reltuples = round(reltuples * factor),
        relallvisible = ceil(pages * least(relallvisible, relpages) / relpages)
      FROM %s WHERE id = oid
      """
          .formatted(GROWN);
  private static final String TAKE_ROLE = "SELECT set_config('role', ?, true)";

  private Enlargement() {}

  /** The tables stay locked until their files are back, so no other session sees them grown. */
  static <T> T during(Connection connection, Sql sql, Jdbc.Call<T> explain) throws SQLException {
    if (!StandIn.isOne(connection)) {
      throw new SetupException(
          "Only a stand-in's tables can be grown. Use Dataset.fromStatistics, with a dump of this database.");
    }
    String role = Jdbc.text(connection, "SHOW role");
    Map<String, Double> factors = factorsByOid(connection, sql);
    Object oids = factors.keySet().toArray(String[]::new);
    Object times = factors.values().toArray(Double[]::new);
    Sql nothing = Sql.of("SELECT");
    return Scope.run(
        connection,
        nothing,
        locked -> {
          Jdbc.text(connection, TAKE_ROLE, "none"); // The test may have taken a lesser one.
          SparseFiles files = new SparseFiles(connection);
          for (String lock : Jdbc.texts(connection, LOCKS, oids)) {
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
                  Jdbc.text(connection, TAKE_ROLE, role);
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
          Jdbc.texts(connection, FAMILY, Catalog.resolve(connection, table.getKey()));
      if (family.isEmpty()) {
        throw new SetupException(
            table.getKey()
                + " is no table with rows, and cannot grow. Name one that the dump has rows for; its indexes grow with it.");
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
