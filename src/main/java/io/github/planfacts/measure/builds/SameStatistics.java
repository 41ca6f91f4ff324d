package io.github.planfacts.measure.builds;

import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;

/**
 * Gives all three servers the baseline's statistics of each table for which ANALYZE's sample
 * mattered, as the baseline's two servers show by differing. Other statistics stay, since a
 * difference in those is the build's doing.
 */
final class SameStatistics {
  /**
   * Stands for the column that tells a table's extended statistics from its tree's, which 14 lacks.
   */
  private static final String INHERITED = "AND planfacts_inherited = ";

  private static final int FIRST_VERSION_WITH_INHERITED = 15;

  private static final String RELATIONS =
      """
      (SELECT c.oid, c.reltuples, %s AS name, (SELECT %1$s FROM pg_class c WHERE c.oid = coalesce(indrelid, own.oid)) AS owner
       FROM pg_class c LEFT JOIN pg_index ON indexrelid = c.oid, LATERAL (SELECT c.oid) AS own WHERE %s) AS r
      """
          .formatted(SameRows.NAME, SameRows.IS_USERS);

  // The last statement for a table also makes sessions forget the plans that they keep for it.
  private static final String STATEMENTS =
      """
      SELECT owner, format($$WITH a AS (SELECT attrelid, attnum FROM pg_attribute WHERE attrelid = to_regclass(%%1$L) AND attname = %%2$L)
          DELETE FROM pg_statistic USING a WHERE starelid = attrelid AND staattnum = attnum AND stainherit = %%3$L;
          INSERT INTO pg_statistic SELECT attrelid, attnum, %%5$s FROM pg_attribute
          WHERE attrelid = to_regclass(%%1$L) AND attname = %%2$L AND atttypid = to_regtype(%%4$L)$$,
        name, attname, stainherit, atttypid::regtype, %2$s), 1
      FROM %1$s JOIN pg_statistic s ON starelid = r.oid JOIN pg_attribute ON attrelid = r.oid AND attnum = staattnum
      UNION ALL
      SELECT owner, format($$UPDATE pg_statistic_ext_data SET stxdndistinct = %%L::bytea::pg_ndistinct,
            stxddependencies = %%L::bytea::pg_dependencies, stxdmcv = %%L::bytea::pg_mcv_list, stxdexpr = %%s
          FROM pg_statistic_ext e WHERE stxoid = e.oid AND stxrelid = to_regclass(%%L) AND stxname = %%L AND %4$s = %%L %5$s%%L$$,
        stxdndistinct::bytea, stxddependencies::bytea, stxdmcv::bytea,
        (SELECT coalesce('ARRAY[' || string_agg('ROW(0, 0, ' || %2$s || ')::pg_statistic', ', ') || ']', 'NULL') FROM unnest(stxdexpr) AS s),
        name, stxname, %4$s, %3$s), 2
      FROM %1$s JOIN pg_statistic_ext e ON stxrelid = r.oid JOIN pg_statistic_ext_data ON stxoid = e.oid
      UNION ALL
      SELECT owner, format('UPDATE pg_class SET reltuples = %%L WHERE oid = to_regclass(%%L)', reltuples, name), 3 FROM %1$s
      ORDER BY 1, 3, 2
      """;

  /** Extended statistics hold their columns' numbers and types, so those must be the same. */
  private static final String LAYOUT =
      "ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = stxrelid AND attnum > 0 ORDER BY attnum)";

  /** These types refuse any input, and are stored as bytea is. */
  private static final List<String> OPAQUE_TYPES =
      List.of("pg_ndistinct", "pg_dependencies", "pg_mcv_list");

  private final PerServer<Side> sides;

  SameStatistics(PerServer<Side> sides) {
    this.sides = sides;
  }

  /** Returns whether there was anything to copy. */
  boolean make() {
    PerServer<Map<String, List<String>>> found =
        sides.mapSideBySide(side -> side.ask("a look at the statistics", SameStatistics::read));
    List<String> sampled =
        found.baseline().entrySet().stream()
            .filter(table -> !table.getValue().equals(found.twin().get(table.getKey())))
            .flatMap(table -> table.getValue().stream())
            .toList();
    if (!sampled.isEmpty()) {
      // The baseline writes them too, so that all servers go on to give the same OIDs.
      PerServer<Integer> unused =
          sides.mapSideBySide(
              side ->
                  side.ask(
                      "the copying of the baseline's statistics",
                      connection -> {
                        Alignment.writing(connection, () -> write(connection, sampled));
                        return sampled.size();
                      }));
    }
    return !sampled.isEmpty();
  }

  /** For each table, the statements that give another server its statistics and its indexes'. */
  private static Map<String, List<String>> read(BaseConnection connection) throws SQLException {
    String query =
        STATEMENTS.formatted(RELATIONS, columnsAsSql(), inherited(connection), LAYOUT, INHERITED);
    return Alignment.reading(
            connection,
            () ->
                Jdbc.list(connection, row -> Map.entry(row.getString(1), row.getString(2)), query))
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey,
                TreeMap::new,
                Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  /**
   * An expression that gives the SQL for the columns of a row s of pg_statistic, from its third on.
   */
  private static String columnsAsSql() {
    List<String> slotColumns =
        List.of(
            "s.stakind#",
            "format('%L::regoperator', s.staop#::regoperator)",
            "format('%L::regcollation', s.stacoll#::regcollation)",
            "format('%L::real[]', s.stanumbers#)",
            // An anyarray tells its type only in its binary form.
            "CASE WHEN s.stavalues# IS NULL THEN 'NULL' ELSE format('array_in(%L, %L::regtype, -1)', s.stavalues#,"
                + " ('x' || encode(substr(anyarray_send(s.stavalues#), 9, 4), 'hex'))::bit(32)::int8::oid::regtype) END");
    return slotColumns.stream()
        .flatMap(
            column -> Stream.of("1", "2", "3", "4", "5").map(slot -> column.replace("#", slot)))
        .collect(
            Collectors.joining(
                ", ",
                "concat_ws(', ', format('%L::bool, %L::real, %s, %L::real', s.stainherit, s.stanullfrac, s.stawidth, s.stadistinct), ",
                ")"));
  }

  private static void write(BaseConnection connection, List<String> statements)
      throws SQLException {
    List<String> casts =
        statements.stream().anyMatch(SameStatistics::isExtended) ? OPAQUE_TYPES : List.of();
    for (String type : casts) {
      Jdbc.execute(connection, "CREATE CAST (bytea AS " + type + ") WITHOUT FUNCTION");
    }
    for (String statement : statements) {
      int at = statement.lastIndexOf(INHERITED);
      Jdbc.execute(
          connection,
          isExtended(statement)
              ? statement.substring(0, at)
                  + "AND "
                  + inherited(connection)
                  + " = "
                  + statement.substring(at + INHERITED.length())
              : statement);
    }
    for (String type : casts) {
      Jdbc.execute(connection, "DROP CAST (bytea AS " + type + ")");
    }
  }

  private static boolean isExtended(String statement) {
    return statement.startsWith("UPDATE pg_statistic_ext_data");
  }

  private static String inherited(BaseConnection connection) throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion() >= FIRST_VERSION_WITH_INHERITED
        ? "stxdinherit"
        : "(SELECT relkind = 'p' FROM pg_class WHERE oid = stxrelid)";
  }
}
