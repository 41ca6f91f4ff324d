package io.github.planfacts.server.standin;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.server.ownership.DatabaseMark;
import io.github.planfacts.server.ownership.ServerShell;
import io.github.planfacts.server.sizes.FakedRelation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Recognizes a stand-in database, and checks that it still matches its dump. */
public final class StandIn {
  /** SQL that is true in a stand-in, for any role. */
  public static final String IS_ONE = "to_regnamespace('planfacts_stand_in') IS NOT NULL";

  private static final String TABLES =
      "SELECT oid FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'm')";
  private static final String RECORD_SIZES =
      """
      CREATE SCHEMA IF NOT EXISTS planfacts_stand_in;
      CREATE TABLE IF NOT EXISTS planfacts_stand_in.sizes (relation oid PRIMARY KEY, pages int, tuples real, columns int);
      GRANT USAGE ON SCHEMA planfacts_stand_in TO PUBLIC;
      INSERT INTO planfacts_stand_in.sizes
      SELECT oid, relpages, reltuples FROM pg_class
      WHERE oid >= 16384 AND relkind IN ('r', 'm', 'i') AND relpages > 0
        AND relnamespace NOT IN ('pg_toast'::regnamespace, 'planfacts_stand_in'::regnamespace)
      ON CONFLICT DO NOTHING
      """;
  private static final String SHRUNK =
      "SELECT relation FROM planfacts_stand_in.sizes WHERE planfacts_stand_in.flaw(relation, false) = 'shrunk'";
  private static final String RECORD_MIGRATIONS =
      """
      INSERT INTO planfacts_stand_in.sizes SELECT oid, relpages, reltuples FROM pg_class WHERE oid = ANY (?::oid[]);
      UPDATE planfacts_stand_in.sizes SET columns = (SELECT count(*) FROM pg_statistic WHERE starelid = relation)
      """;
  // The function runs as its owner, because the session's role may be unable to read the statistics
  // or the tables. A new row goes to the last page or beyond, so the check for rows skips the holes
  // before that page. A trial's file is nothing but holes.
  private static final String FLAW =
      """
      CREATE OR REPLACE FUNCTION planfacts_stand_in.flaw(id oid, ends_matter boolean) RETURNS text
      LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog SET enable_tidscan = on
      SET enable_seqscan = off SET max_parallel_workers_per_gather = 0 SET jit = off AS $$
      DECLARE
        own planfacts_stand_in.sizes := (SELECT s FROM planfacts_stand_in.sizes s WHERE relation = id);
        now pg_class := (SELECT c FROM pg_class c WHERE oid = id);
        has_rows boolean;
      BEGIN
        IF own.relation IS NULL THEN
          RETURN (SELECT 'new' FROM pg_index JOIN planfacts_stand_in.sizes ON relation = indrelid WHERE indexrelid = id);
        ELSIF now.relpages < own.pages OR now.reltuples < own.tuples THEN
          RETURN 'shrunk';
        ELSIF pg_relation_size(id) / current_setting('block_size')::int < own.pages THEN
          RETURN 'short';
        ELSIF (SELECT count(*) FROM pg_statistic WHERE starelid = id) < own.columns THEN
          RETURN 'retyped';
        ELSIF ends_matter AND now.relkind = 'r' AND now.relhasindex AND now.reltablespace <> %s THEN
          EXECUTE format('SELECT true FROM ONLY %%s WHERE ctid >= ''(%%s,0)'' LIMIT 1', id::regclass, own.pages - 1)
          INTO has_rows;
        END IF;
        RETURN CASE WHEN has_rows THEN 'rows' END;
      END $$
      """
          .formatted(FakedRelation.GLOBAL);
  private static final String FIRST_FLAW =
      """
      SELECT oid::regclass, flaw FROM pg_class, planfacts_stand_in.flaw(oid, ?)
      WHERE oid = ANY (?::oid[]) AND flaw IS NOT NULL ORDER BY relkind DESC LIMIT 1
      """;

  private StandIn() {}

  public static boolean isOne(Connection connection) throws SQLException {
    return Jdbc.isTrue(connection, "SELECT " + IS_ONE);
  }

  /** Fails unless planfacts both created the database and started its server. */
  static void requireOwnDatabase(Connection connection) throws SQLException {
    if (ServerShell.of(connection).isEmpty()) {
      throw new SetupException(
          "A stand-in's files are changed, which takes a server on Linux that planfacts started, and its own role. Use -Dplanfacts.server=container or, on Linux, embedded.");
    }
    if (!DatabaseMark.isOn(connection)) {
      throw new SetupException(
          "A stand-in's files are changed, and so it is made only in a database of planfacts' own. Give the dataset to createDatabase or @PlanTest.");
    }
  }

  /** All tables and their indexes by oid, at the sizes in the catalog. */
  static Map<Long, FakedRelation> relations(Connection connection) throws SQLException {
    return FakedRelation.read(connection, Jdbc.list(connection, row -> row.getLong(1), TABLES))
        .stream()
        .collect(Collectors.toMap(FakedRelation::oid, relation -> relation));
  }

  /** Marks the database as a stand-in, and records the relation sizes now in its catalog. */
  static void recordSizes(Connection connection) throws SQLException {
    Jdbc.execute(connection, RECORD_SIZES);
    Jdbc.execute(
        connection, FLAW + "; GRANT EXECUTE ON FUNCTION planfacts_stand_in.flaw TO PUBLIC");
  }

  /** Records the sizes of these indexes too, and how many columns have statistics by now. */
  static void recordMigrations(Connection connection, List<FakedRelation> indexes)
      throws SQLException {
    Object oids = indexes.stream().map(FakedRelation::oid).toArray(Long[]::new);
    Jdbc.texts(connection, RECORD_MIGRATIONS, oids);
  }

  static void requireStatistics(Connection connection) throws SQLException {
    requireIntact(connection, Jdbc.texts(connection, SHRUNK).toArray(String[]::new), false);
  }

  /**
   * Fails if one of these relations no longer matches the dump, which would make a plan over it
   * misleading.
   *
   * @param endsMatter whether the planner may have looked up an index's first or last key
   */
  public static void requireIntact(Connection connection, String[] oids, boolean endsMatter)
      throws SQLException {
    for (String flaw :
        Jdbc.list(
            connection,
            row -> messageOf(row.getString(2)).formatted(row.getString(1)),
            FIRST_FLAW,
            endsMatter,
            oids)) {
      throw new SetupException(flaw);
    }
  }

  private static String messageOf(String flaw) {
    return switch (flaw) {
      case "shrunk" ->
          "The stand-in has lost the size of %s, as it does by ANALYZE, VACUUM, TRUNCATE or a rewrite, which find no rows. Leave that out, or do it before the dump.";
      case "short" ->
          "The stand-in's %s lacks its pages. Only createDatabase and @PlanTest add them, and a rebuild or a crash can lose them. Take a new database of the dataset.";
      case "new" ->
          "The index %s was built on a stand-in, so it is empty and looks free. Create it in the dataset's seed, after the dump; there it gets an estimated size.";
      case "retyped" ->
          "The stand-in's %s has lost a column's statistics, as it does when a column is altered or dropped. Take a new database of the dataset.";
      default ->
          "Rows were written to the stand-in's %s, and for a range or a join the planner takes them for its least and greatest. Roll them back, or delete them.";
    };
  }
}
