package io.github.planfacts.server.standin;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;

/** Recognizes a stand-in database, and checks that it still matches its dump. */
public final class StandIn {
  /** SQL that is true in a stand-in, for any role. */
  public static final String IS_ONE = "to_regnamespace('planfacts_stand_in') IS NOT NULL";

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
      """
      SELECT oid::regclass FROM pg_class JOIN planfacts_stand_in.sizes ON relation = oid
      WHERE relpages < pages OR reltuples < tuples ORDER BY relkind DESC LIMIT 1
      """;
  private static final String RECORD_COLUMNS =
      "UPDATE planfacts_stand_in.sizes SET columns = (SELECT count(*) FROM pg_statistic WHERE starelid = relation)";
  // The function runs as its owner, because the session's role may be unable to read the statistics
  // or the tables. A new row goes to the last page or beyond, so the check for rows skips the holes
  // before that page.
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
        ELSIF ends_matter AND now.relkind = 'r' AND now.relhasindex THEN
          EXECUTE format('SELECT true FROM ONLY %s WHERE ctid >= ''(%s,0)'' LIMIT 1', id::regclass, own.pages - 1)
          INTO has_rows;
        END IF;
        RETURN CASE WHEN has_rows THEN 'rows' END;
      END $$
      """;
  private static final String FIRST_FLAW =
      """
      SELECT oid::regclass, flaw FROM pg_class, planfacts_stand_in.flaw(oid, ?)
      WHERE oid = ANY (?::oid[]) AND flaw IS NOT NULL ORDER BY relkind DESC LIMIT 1
      """;

  private StandIn() {}

  public static boolean isOne(Connection connection) throws SQLException {
    return Jdbc.isTrue(connection, "SELECT " + IS_ONE);
  }

  /** Returns the error for an operation that needs rows, such as "EXPLAIN ANALYZE". */
  public static SetupException refusal(String what) {
    return new SetupException(
        what
            + " is refused on a stand-in: it has statistics and no rows, so whatever ran there would find nothing."
            + " Use explain; measure on a dataset with rows.");
  }

  /** Returns the error for ANALYZE or VACUUM, which would overwrite the restored statistics. */
  public static SetupException refusalToUndo(String what) {
    return new SetupException(
        what
            + " is refused on a stand-in: it would find no rows, and record that in place of the statistics."
            + " Try it on a dataset with rows.");
  }

  /** Marks the database as a stand-in, and records the relation sizes now in its catalog. */
  static void recordSizes(Connection connection) throws SQLException {
    Jdbc.execute(connection, RECORD_SIZES);
    Jdbc.execute(
        connection, FLAW + "; GRANT EXECUTE ON FUNCTION planfacts_stand_in.flaw TO PUBLIC");
  }

  static void recordColumns(Connection connection) throws SQLException {
    Jdbc.execute(connection, RECORD_COLUMNS);
  }

  static void requireStatistics(Connection connection) throws SQLException {
    for (String relation : Jdbc.texts(connection, SHRUNK)) {
      throw shrunk(relation);
    }
  }

  /**
   * Fails if one of these relations no longer matches the dump, which would make a plan over it
   * misleading.
   *
   * @param endsMatter whether the planner may have looked up an index's first or last key
   */
  public static void requireIntact(Connection connection, String[] oids, boolean endsMatter)
      throws SQLException {
    record Flaw(String relation, String kind) {}
    for (Flaw flaw :
        Jdbc.list(
            connection,
            row -> new Flaw(row.getString(1), row.getString(2)),
            FIRST_FLAW,
            endsMatter,
            oids)) {
      switch (flaw.kind()) {
        case "shrunk" -> throw shrunk(flaw.relation());
        case "short" ->
            throw new SetupException(
                "The stand-in's %s lacks its pages. Only createDatabase and @PlanTest add them, and a rebuild or a crash can lose them. Take a new database of the dataset."
                    .formatted(flaw.relation()));
        case "new" ->
            throw new SetupException(
                "The index %s was built on a stand-in, so it is empty and looks free. Create it in the dataset's seed, after the dump; there it gets an estimated size."
                    .formatted(flaw.relation()));
        case "retyped" ->
            throw new SetupException(
                "The stand-in's %s has lost a column's statistics, as it does when a column is altered or dropped. Take a new database of the dataset."
                    .formatted(flaw.relation()));
        default ->
            throw new SetupException(
                "Rows were written to the stand-in's %s, and for a range or a join the planner takes them for its least and greatest. Roll them back, or delete them."
                    .formatted(flaw.relation()));
      }
    }
  }

  private static SetupException shrunk(String relation) {
    return new SetupException(
        "The stand-in has lost the size of %s, as it does by ANALYZE, VACUUM, TRUNCATE or a rewrite, which find no rows. Leave that out, or do it before the dump."
            .formatted(relation));
  }
}
