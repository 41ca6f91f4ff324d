package io.github.planfacts.internal.standin;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;

/** Tells a stand-in from other databases, and whether it is still what its dump said. */
public final class StandIn {
  /** SQL that is true in a stand-in, for any role. */
  public static final String IS_ONE = "to_regnamespace('planfacts_stand_in') IS NOT NULL";

  private static final String RECORD_SIZES =
      """
      CREATE SCHEMA IF NOT EXISTS planfacts_stand_in;
      CREATE TABLE IF NOT EXISTS planfacts_stand_in.sizes (relation oid PRIMARY KEY, pages int, tuples real);
      GRANT USAGE ON SCHEMA planfacts_stand_in TO PUBLIC;
      GRANT SELECT ON planfacts_stand_in.sizes TO PUBLIC;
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
  private static final String FLAWS =
      """
      SELECT c.oid::regclass, CASE
        WHEN own.relation IS NULL THEN 'new'
        WHEN relpages < own.pages OR reltuples < own.tuples THEN 'shrunk'
        WHEN pg_relation_size(c.oid) / current_setting('block_size')::int < own.pages THEN 'short'
        ELSE '' END
      FROM pg_class c LEFT JOIN planfacts_stand_in.sizes own ON own.relation = c.oid
      WHERE c.oid = ANY (?::oid[]) AND (own.relation IS NOT NULL OR EXISTS (
        SELECT FROM pg_index JOIN planfacts_stand_in.sizes ON relation = indrelid WHERE indexrelid = c.oid))
      ORDER BY 2 DESC, relkind DESC LIMIT 1
      """;

  private StandIn() {}

  public static boolean isOne(Connection connection) throws SQLException {
    return Jdbc.isTrue(connection, "SELECT " + IS_ONE);
  }

  /** The error for what needs rows, such as "EXPLAIN ANALYZE". */
  public static SetupException refusal(String what) {
    return new SetupException(
        what
            + " is refused on a stand-in: it has statistics and no rows, so whatever ran there would find nothing."
            + " Use explain; measure on a dataset with rows.");
  }

  /** The error for ANALYZE or VACUUM. */
  public static SetupException refusalToUndo(String what) {
    return new SetupException(
        what
            + " is refused on a stand-in: it would find no rows, and record that in place of the statistics."
            + " Try it on a dataset with rows.");
  }

  /** From now on the database is a stand-in, with the sizes that its catalog now has. */
  static void recordSizes(Connection connection) throws SQLException {
    Jdbc.execute(connection, RECORD_SIZES);
  }

  static void requireStatistics(Connection connection) throws SQLException {
    for (String relation : Jdbc.list(connection, row -> row.getString(1), SHRUNK)) {
      throw shrunk(relation);
    }
  }

  /** Refuses a plan over these relations if it was made for other sizes than the dump's. */
  public static void requireIntact(Connection connection, String[] oids) throws SQLException {
    record Flaw(String relation, String kind) {}
    for (Flaw flaw :
        Jdbc.list(
            connection,
            row -> new Flaw(row.getString(1), row.getString(2)),
            FLAWS,
            (Object) oids)) {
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
        default -> {}
      }
    }
  }

  private static SetupException shrunk(String relation) {
    return new SetupException(
        "The stand-in has lost the size of %s, as it does by ANALYZE, VACUUM, TRUNCATE or a rewrite, which find no rows. Leave that out, or do it before the dump."
            .formatted(relation));
  }
}
