package io.github.planfacts.sql.trial;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.server.sizes.SparseFiles;
import io.github.planfacts.server.standin.StandIn;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.catalog.Catalog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.postgresql.core.BaseConnection;

/** A stand-in's tables at a multiple of their size, for the length of one EXPLAIN. */
record GrownTables(Map<String, Double> factors) implements Condition {
  private static final String FAMILY =
      """
      WITH RECURSIVE family(id) AS (
        SELECT oid FROM pg_class WHERE oid = ?::regclass AND relkind IN ('r', 'm', 'p')
        UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id)
      SELECT id FROM family JOIN pg_class ON oid = id WHERE relkind IN ('r', 'm')
      """;
  private static final String WITH_ROWS = " AND reltuples > 0 AND relpages > 0 ORDER BY 1";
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
  private static final String TOO_SHORT =
      "SELECT bool_or(pg_relation_size(oid) / current_setting('block_size')::int < relpages) FROM pg_class WHERE oid = ANY (?::oid[])";
  private static final String TAKE_ROLE = "SELECT set_config('role', ?, true)";

  @Override
  public String label() {
    return "growing";
  }

  @Override
  public List<String> items() {
    return Conditions.pairs(factors);
  }

  @Override
  public boolean writes() {
    return true;
  }

  /** The tables stay locked until their files are back, so no other session sees them grown. */
  @Override
  public void apply(Trial trial) throws SQLException {
    BaseConnection connection = trial.connection();
    if (trial.sql().conditions().sizes().isPresent()) {
      return; // The factors are applied to those sizes.
    }
    if (!StandIn.isOne(connection)) {
      throw new SetupException(
          "Only a stand-in's tables can be grown, or those of a statement at a size. Use sql.at(sizes), or Dataset.fromStatistics with a dump of this database.");
    }
    Map<String, Double> byOid = factorsByOid(connection);
    trial.fakeFilesLast(() -> grow(trial, byOid));
  }

  private List<Long> grow(Trial trial, Map<String, Double> byOid) throws SQLException {
    BaseConnection connection = trial.connection();
    String role = Jdbc.text(connection, "SHOW role");
    Object oids = byOid.keySet().toArray(String[]::new);
    Object times = byOid.values().toArray(Double[]::new);
    Jdbc.text(connection, TAKE_ROLE, "none"); // The test may have taken a lesser one.
    SparseFiles files = new SparseFiles(connection);
    for (String lock : Jdbc.texts(connection, LOCKS, oids)) {
      trial.change(lock);
    }
    List<SparseFiles.Resize> resizes =
        Jdbc.list(connection, SparseFiles.Resize::read, FILES, oids, times);
    requirePossible(resizes);
    trial.beforeRollback(
        () -> files.apply(resizes.stream().map(SparseFiles.Resize::undone).toList()));
    // Its rollback also makes this session forget the files that it has opened.
    trial.beforeRollback(new Subtransaction(connection)::close);
    List<Long> scaled =
        trial.run(
            Sql.of(SCALE + "RETURNING oid", oids, times),
            executed -> Jdbc.rowsOf(executed, row -> row.getLong(1)));
    files.apply(resizes);
    if (scaled.size() != resizes.size() || Jdbc.isTrue(connection, TOO_SHORT, oids)) {
      throw new SetupException(
          "The tables "
              + factors.keySet()
              + " did not grow, so nothing was estimated. Take a new database of the dataset.");
    }
    Jdbc.text(connection, TAKE_ROLE, role);
    return scaled;
  }

  /** A table's own oid, or those of its partitions. */
  static List<Long> family(Connection connection, String table) throws SQLException {
    return Jdbc.list(connection, row -> row.getLong(1), FAMILY, Catalog.resolve(connection, table));
  }

  private Map<String, Double> factorsByOid(Connection connection) throws SQLException {
    Map<String, Double> byOid = new LinkedHashMap<>();
    for (Map.Entry<String, Double> table : factors.entrySet()) {
      List<String> family =
          Jdbc.texts(connection, FAMILY + WITH_ROWS, Catalog.resolve(connection, table.getKey()));
      if (family.isEmpty()) {
        throw new SetupException(
            table.getKey()
                + " is no table with rows, and cannot grow. Name one that the dump has rows for; its indexes grow with it.");
      }
      family.forEach(oid -> byOid.put(oid, table.getValue()));
    }
    return byOid;
  }

  private static void requirePossible(List<SparseFiles.Resize> resizes) {
    if (resizes.stream().anyMatch(resize -> resize.to() > Integer.MAX_VALUE)) {
      throw new SetupException(
          "Statistics can tell of %s pages at most, which is 16 TB for one table or partition. Grow it less."
              .formatted(Text.grouped(Integer.MAX_VALUE)));
    }
  }
}
