package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.server.sizes.ColumnStatistics;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.postgresql.core.BaseConnection;

/** Writes the statistics of columns into pg_statistic, in a transaction that cannot commit. */
final class StatisticsWriter {
  private static final String FORGET =
      """
      UPDATE pg_index SET indisvalid = false WHERE indexrelid = ANY ((SELECT ?::oid[])::oid[]);
      DELETE FROM pg_statistic WHERE starelid = ANY ((SELECT ?::oid[])::oid[]);
      UPDATE pg_statistic_ext_data SET stxdndistinct = NULL, stxddependencies = NULL, stxdmcv = NULL, stxdexpr = NULL
      WHERE stxoid = ANY (ARRAY(SELECT oid FROM pg_statistic_ext WHERE stxrelid = ANY ((SELECT ?::oid[])::oid[])))
      """;

  private static final String OF_COLUMNS =
      """
      FROM unnest(%s) AS own(id, number, inherited, nulls, width, ndistinct, correlation, frequencies, common, histogram, elements, of_elements, counts),
        LATERAL (SELECT attrelid, attnum, attcollation, (SELECT coalesce(nullif(typbasetype, 0), oid) FROM pg_type WHERE oid = atttypid) AS type
          FROM pg_attribute WHERE attrelid = id::oid AND attnum = number::int2 OFFSET 0) AS a,
        LATERAL (SELECT CASE oid WHEN 'tsvector'::regtype THEN 'text'::regtype::oid ELSE typelem END AS element, typname IN ('geometry', 'box2df', 'geography', 'gidx') AS is_spatial,
            CASE WHEN typtype = 'e' THEN 'anyenum' WHEN typtype = 'r' THEN 'anyrange' WHEN typcategory = 'A' THEN 'anyarray'
              WHEN oid = 'varchar'::regtype THEN 'text' WHEN oid = 'cidr'::regtype THEN 'inet' ELSE oid::regtype END AS compared_as
          FROM pg_type WHERE oid = type OFFSET 0) AS t
      """
          .formatted(String.join(", ", Collections.nCopies(13, "(SELECT ?::text[])")));

  /**
   * The slots are those of common values, the histogram, the correlation, common elements and their
   * counts. PostGIS has its own two in place of the last.
   */
  private static final String STATISTICS =
      """
      INSERT INTO pg_statistic SELECT attrelid, attnum, inherited::bool, nulls::real, width::int, ndistinct::real,
        (common IS NOT NULL)::int, 2 * (histogram IS NOT NULL)::int, 3 * (correlation IS NOT NULL)::int,
        CASE WHEN is_spatial THEN 102 * (of_elements IS NOT NULL)::int ELSE 4 * (elements IS NOT NULL)::int END, CASE WHEN is_spatial THEN 103 ELSE 5 END * (counts IS NOT NULL)::int,
        equal, less, less, 0, 0, attcollation, attcollation, attcollation, attcollation, attcollation,
        frequencies::real[], NULL, correlation::real[], of_elements::real[], counts::real[],
        array_in(common::cstring, type, -1), array_in(histogram::cstring, type, -1), NULL, array_in(elements::cstring, element, -1), NULL
      %s, LATERAL (
        SELECT coalesce(max(amopopr) FILTER (WHERE amopstrategy = 3), 0), coalesce(max(amopopr) FILTER (WHERE amopstrategy = 1), 0)
        FROM pg_opclass JOIN pg_amop ON amopfamily = opcfamily AND amoplefttype = opcintype AND amoprighttype = opcintype
        WHERE opcmethod = 403 AND opcdefault AND opcintype = compared_as) AS operators(equal, less)
      """
          .formatted(OF_COLUMNS);

  private static final String READ_VALUES =
      "SELECT count(array_in(common::cstring, type, -1)) + count(array_in(histogram::cstring, type, -1)) + count(array_in(elements::cstring, element, -1)) "
          + OF_COLUMNS;

  private final BaseConnection connection;

  StatisticsWriter(BaseConnection connection) {
    this.connection = connection;
  }

  /** Whether the columns' types here take production's values. A type may have changed since. */
  boolean canRead(List<Layout.Column> columns) throws SQLException {
    return Subtransaction.attempt(
            connection, () -> Jdbc.texts(connection, READ_VALUES, binds(columns).toArray()))
        .isPresent();
  }

  /** Replaces all statistics of the tables, and hides the indexes that can take no size. */
  void write(List<TestTable> tables, List<Layout.Column> columns) throws SQLException {
    List<TestTable.Index> indexes =
        tables.stream().flatMap(table -> table.indexes().stream()).toList();
    Object all =
        Stream.concat(
                tables.stream().map(TestTable::oid), indexes.stream().map(TestTable.Index::oid))
            .toArray(Long[]::new);
    Object hidden =
        indexes.stream()
            .filter(TestTable.Index::isHidden)
            .map(TestTable.Index::oid)
            .toArray(Long[]::new);
    List<Object> binds = new ArrayList<>(List.of(hidden, all, all));
    binds.addAll(binds(columns));
    Jdbc.texts(connection, FORGET + ";\n" + STATISTICS, binds.toArray());
  }

  private static List<Object> binds(List<Layout.Column> columns) {
    List<List<Object>> rows = columns.stream().map(StatisticsWriter::fields).toList();
    return IntStream.range(0, 13)
        .<Object>mapToObj(
            field ->
                rows.stream()
                    .map(row -> StringUtils.defaultIfEmpty(row.get(field).toString(), null))
                    .toArray(String[]::new))
        .toList();
  }

  private static List<Object> fields(Layout.Column column) {
    ColumnStatistics own = column.statistics();
    return List.of(
        column.oid(),
        column.number(),
        column.withChildren(),
        own.nulls(),
        own.width(),
        own.distinct(),
        ColumnStatistics.array(own.correlation().stream().boxed().toList()),
        own.values().isEmpty() ? "" : ColumnStatistics.array(own.frequencies()),
        own.frequencies().isEmpty() ? "" : own.values(),
        own.histogram(),
        own.elements().frequencies().isEmpty() ? "" : own.elements().values(),
        ColumnStatistics.array(own.elements().frequencies()),
        ColumnStatistics.array(own.elements().counts()));
  }
}
