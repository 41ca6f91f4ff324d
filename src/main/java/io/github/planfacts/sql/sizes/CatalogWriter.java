package io.github.planfacts.sql.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.server.sizes.ColumnStatistics;
import io.github.planfacts.server.sizes.RelationSize;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.postgresql.core.BaseConnection;

/**
 * Writes a layout into pg_class and pg_statistic, in a transaction that cannot commit. Each
 * relation is pointed at a file of the trial's, so its own file and rows are not touched.
 */
final class CatalogWriter {
  /** The planner reads a real first page of these, and no scan of theirs marks entries as dead. */
  private static final Set<String> KEEP_THEIR_FILE =
      Set.of("brin", "spgist", "bloom", "hnsw", "ivfflat");

  private static final Set<String> TAKE_A_FILE = Set.of("", "btree", "hash", "gin", "gist");

  private static final String RELATIONS =
      """
      UPDATE pg_class SET relpages = pages, reltuples = rows, relallvisible = visible,
        relfilenode = coalesce(nullif(file, 0)::oid, relfilenode), reltablespace = CASE file WHEN 0 THEN reltablespace ELSE %s END
      FROM unnest((SELECT ?::int8[]), (SELECT ?::int8[]), (SELECT ?::float8[]), (SELECT ?::int8[]), (SELECT ?::int8[])) AS own(id, pages, rows, visible, file)
      WHERE oid = id::oid
      """
          .formatted(TrialFiles.TABLESPACE);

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

  // An index that kept its own file would take its entries for dead once their rows are not found.
  // The server's cache knows every index, even one that this transaction's snapshot does not.
  private static final String PROOF =
      """
      SELECT coalesce(bool_and(pg_relation_size(id::oid) = bytes AND pg_indexes_size(id::oid) = (
        SELECT coalesce(sum(pg_table_size(index::oid)), 0) FROM unnest(indexes, owners) AS own(index, owner) WHERE owner = id)), true)
      FROM unnest((SELECT ?::int8[]), (SELECT ?::int8[])) AS tables(id, bytes), (SELECT ?::int8[], ?::int8[] OFFSET 0) AS known(indexes, owners)
      """;

  private final BaseConnection connection;
  private final TrialFiles files;

  CatalogWriter(BaseConnection connection, TrialFiles files) {
    this.connection = connection;
    this.files = files;
  }

  /**
   * Whether planfacts does not know what the index's scans do, and so hides it from the planner.
   */
  static boolean isHidden(String method) {
    return !TAKE_A_FILE.contains(method) && !KEEP_THEIR_FILE.contains(method);
  }

  /** Whether the columns' types here take production's values. A type may have changed since. */
  boolean canRead(List<Layout.Column> columns) throws SQLException {
    return Subtransaction.attempt(
            connection, () -> Jdbc.texts(connection, READ_VALUES, binds(columns).toArray()))
        .isPresent();
  }

  void write(List<Layout.Relation> relations, List<Layout.Column> columns, Collection<Long> tables)
      throws SQLException {
    Object numbers = array(relations, this::fileOf);
    files.make();
    Object all =
        Stream.concat(tables.stream(), relations.stream().map(Layout.Relation::oid))
            .toArray(Long[]::new);
    Object hidden =
        array(
            relations.stream().filter(relation -> isHidden(relation.method())).toList(),
            Layout.Relation::oid);
    List<Object> binds = new ArrayList<>(List.of(hidden, all, all));
    binds.addAll(binds(columns));
    binds.addAll(
        List.of(
            array(relations, Layout.Relation::oid),
            array(relations, relation -> relation.size().pages()),
            relations.stream().map(relation -> relation.size().rows()).toArray(Double[]::new),
            array(relations, relation -> relation.size().allVisible()),
            numbers));
    // The files come last, since reading a value may run the check of a domain.
    Jdbc.texts(connection, String.join(";\n", FORGET, STATISTICS, RELATIONS), binds.toArray());
    prove(relations);
  }

  private void prove(List<Layout.Relation> relations) throws SQLException {
    List<Layout.Relation> tables =
        relations.stream().filter(relation -> relation.method().isEmpty()).toList();
    List<Layout.Relation> indexes =
        relations.stream().filter(relation -> !relation.method().isEmpty()).toList();
    if (!Jdbc.isTrue(
        connection,
        PROOF,
        array(tables, Layout.Relation::oid),
        array(tables, table -> table.size().pages() * files.pageBytes()),
        array(indexes, Layout.Relation::oid),
        array(indexes, Layout.Relation::table))) {
      throw new SetupException(
          "The tables did not take their sizes, so nothing was planned. Their indexes may have changed since this transaction began. Start a new one.");
    }
  }

  /** The number 0 stands for the relation's own file. */
  private long fileOf(Layout.Relation relation) {
    RelationSize size = relation.size();
    return switch (relation.method()) {
      case "" -> files.numberOf(TrialFiles.File.blank(size.pages()));
      case "btree" -> files.numberOf(TrialFiles.File.btree(size.pages(), size.height().orElse(0)));
      case "gin" -> files.numberOf(TrialFiles.File.gin(size.pages()));
      default ->
          TAKE_A_FILE.contains(relation.method())
              ? files.numberOf(TrialFiles.File.blank(Math.max(size.pages(), 2)))
              : 0;
    };
  }

  private static Object array(
      List<Layout.Relation> relations, ToLongFunction<Layout.Relation> figure) {
    return relations.stream().mapToLong(figure).toArray();
  }

  private static List<Object> binds(List<Layout.Column> columns) {
    List<List<Object>> rows = columns.stream().map(CatalogWriter::fields).toList();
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
