package io.github.planfacts.server.standin;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.server.sizes.FakedRelation;
import io.github.planfacts.server.sizes.RelationSize;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Checks a stand-in's template after its dataset has been seeded, migrations included. It repairs
 * what it can, and prints where plans will rest on guesses.
 */
public final class TemplateReview {
  private static final int NAMES_SHOWN = 8;
  private static final String WITH_ROWS =
      """
      SELECT oid::regclass FROM pg_class JOIN planfacts_stand_in.sizes ON relation = oid
      WHERE relkind = 'r' AND pg_relation_size(oid) > 0 ORDER BY 1
      """;
  private static final String NEW_INDEXES =
      """
      SELECT indexrelid, indexrelid::regclass::text, tuples FROM pg_index JOIN planfacts_stand_in.sizes ON relation = indrelid
      WHERE indexrelid NOT IN (SELECT relation FROM planfacts_stand_in.sizes) ORDER BY 2
      """;
  private static final String UNANALYZED_TABLES =
      """
      SELECT oid::regclass FROM pg_class
      WHERE oid >= 16384 AND relkind IN ('r', 'm') AND reltuples <> 0
        AND relnamespace <> 'planfacts_stand_in'::regnamespace
        AND oid NOT IN (SELECT starelid FROM pg_statistic) ORDER BY 1
      """;
  private static final String UNANALYZED_COLUMNS =
      """
      SELECT format('%s.%I', attrelid::regclass, attname)
      FROM planfacts_stand_in.sizes JOIN pg_class ON oid = relation JOIN pg_attribute ON attrelid = oid
      WHERE relkind <> 'i' AND tuples > 0 AND attnum > 0 AND NOT attisdropped AND attgenerated <> 'v'
        AND oid IN (SELECT starelid FROM pg_statistic)
        AND NOT EXISTS (SELECT FROM pg_statistic WHERE starelid = attrelid AND staattnum = attnum)
      UNION ALL
      SELECT 'the expression of ' || indexrelid::regclass
      FROM planfacts_stand_in.sizes JOIN pg_index ON indrelid = relation
      WHERE tuples > 0 AND indexprs IS NOT NULL AND indpred IS NULL
        AND NOT EXISTS (SELECT FROM pg_statistic WHERE starelid = indexrelid) ORDER BY 1
      """;
  private static final String EMPTY_EXTENDED =
      "SELECT stxname FROM pg_statistic_ext WHERE oid NOT IN (SELECT stxoid FROM pg_statistic_ext_data) ORDER BY 1";
  private static final String READING_FUNCTIONS =
      """
      SELECT oid::regproc FROM pg_proc
      WHERE oid >= 16384 AND provolatile <> 'v' AND NOT proretset
        AND concat(prosrc, pg_get_function_sqlbody(oid)) ~* '[[:<:]]select[[:>:]].*[[:<:]]from[[:>:]]'
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = oid AND deptype = 'e')
      ORDER BY 1
      """;

  private TemplateReview() {}

  /**
   * Reviews the template and returns true if it is a stand-in. Otherwise changes nothing and
   * returns false.
   */
  public static boolean ifStandIn(Connection connection) throws SQLException {
    if (!StandIn.isOne(connection)) {
      return false;
    }
    Jdbc.execute(connection, StatisticsDump.OWN_SETTINGS);
    StandIn.requireStatistics(connection);
    removeRows(connection);
    sizeNewIndexes(connection);
    printNotice(
        "There are no statistics for the table %s, so plans over it are guesses. Run ANALYZE, and dump as a role with pg_read_all_data.",
        Jdbc.texts(connection, UNANALYZED_TABLES));
    printNotice(
        "There are no statistics for %s, so conditions on it are guesses. A migration may have made or changed it; or else run ANALYZE, and dump as a role with pg_read_all_data.",
        Jdbc.texts(connection, UNANALYZED_COLUMNS));
    printNotice(
        "The dump has no content for the extended statistics %s, so their columns are taken as independent.",
        Jdbc.texts(connection, EMPTY_EXTENDED));
    printNotice(
        "The planner may call the function %s, which finds no rows here. If a condition uses it, replace it with one that gives the real value.",
        Jdbc.texts(connection, READING_FUNCTIONS));
    return true;
  }

  /**
   * Deletes the rows that seeding added, because the planner would take them for the table's
   * minimum and maximum values.
   */
  private static void removeRows(Connection connection) throws SQLException {
    List<String> tables = Jdbc.texts(connection, WITH_ROWS);
    Jdbc.execute(connection, "SET session_replication_role = replica");
    for (String table : tables) {
      Jdbc.execute(connection, "DELETE FROM ONLY " + table);
    }
    printNotice(
        "The rows that the dataset put in %s are removed, since its statistics stand for them.",
        tables);
  }

  /**
   * The planner goes by an index's pages per row, and has statistics for a partial one's predicate.
   * So each is sized for all rows of its table.
   */
  private static void sizeNewIndexes(Connection connection) throws SQLException {
    record Index(long oid, String name, double rows) {}
    List<Index> indexes = Records.list(connection, Index.class, NEW_INDEXES);
    Map<Long, FakedRelation> relations = StandIn.relations(connection);
    List<FakedRelation> sized =
        indexes.stream()
            .map(
                index ->
                    Objects.requireNonNull(relations.get(index.oid()))
                        .at(RelationSize.ofRows(index.rows())))
            .toList();
    FakedRelation.write(connection, sized, keepsItsFile -> 0);
    StandIn.recordMigrations(connection, sized);
    printNotice(
        "The dump lacks the index %s, so its size is an estimate.",
        indexes.stream().map(Index::name).toList());
  }

  private static void printNotice(String format, List<String> names) {
    if (!names.isEmpty()) {
      int more = names.size() - NAMES_SHOWN;
      Progress.say(
          format.formatted(
              String.join(", ", names.subList(0, Math.min(names.size(), NAMES_SHOWN)))
                  + (more > 0 ? " and " + Text.grouped(more) + " more" : "")));
    }
  }
}
