package io.github.planfacts.server.sizes;

import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.ToLongFunction;

/**
 * A table or an index with the size that the planner is to see. What is not known of that size is
 * estimated from the widths in pg_statistic, so the statistics must be there first.
 *
 * @param table its own oid, or that of an index's table
 * @param method an index's access method, or the empty string for a table
 * @param rowBytes the mean width of all its columns together
 * @param keyBytes the mean width of an index's key columns together
 */
public record FakedRelation(
    long oid,
    long table,
    String method,
    double rowBytes,
    int keyBytes,
    int pageBytes,
    RelationSize size) {
  /** The tablespace of the folder global, where files count towards no database's size. */
  public static final int GLOBAL = 1664;

  private static final int ROW_HEADER = 28;
  private static final double ALL_VISIBLE = 0.95;
  private static final int SMALLEST_BRIN = 3;

  // The sub-selects hide the binds, so that the server keeps one plan, and OFFSET 0 keeps that to
  // index lookups.
  private static final String READ =
      """
      SELECT id, owner, CASE relkind WHEN 'i' THEN (SELECT amname FROM pg_am WHERE oid = relam) ELSE '' END,
        row_bytes, key_bytes, current_setting('block_size')::int, reltuples, relpages, relallvisible
      FROM unnest((SELECT ?::oid[])) AS owner, LATERAL (
        SELECT owner, coalesce(sum(stawidth * (1 - stanullfrac::numeric)), 100), 0 FROM pg_statistic WHERE starelid = owner AND NOT stainherit
        UNION ALL
        SELECT indexrelid, sum(width), sum(width) FILTER (WHERE attnum <= indnkeyatts) FROM pg_index, LATERAL (
          SELECT attnum, coalesce((
            SELECT stawidth FROM pg_statistic WHERE NOT stainherit
              AND starelid = CASE indkey[attnum - 1] WHEN 0 THEN indexrelid ELSE indrelid END
              AND staattnum = coalesce(nullif(indkey[attnum - 1], 0), attnum)), nullif(greatest(attlen, 0), 0), 32) AS width
          FROM pg_attribute WHERE attrelid = indexrelid OFFSET 0) AS columns
        WHERE indrelid = owner GROUP BY indexrelid) AS part(id, row_bytes, key_bytes),
        LATERAL (SELECT * FROM pg_class WHERE oid = id OFFSET 0) AS c
      WHERE relkind IN ('r', 'm', 'i') ORDER BY owner, id
      """;

  private static final String WRITE =
      """
      UPDATE pg_class SET relpages = pages, reltuples = rows, relallvisible = visible,
        relfilenode = coalesce(nullif(file, 0)::oid, relfilenode), reltablespace = CASE file WHEN 0 THEN reltablespace ELSE %s END
      FROM unnest((SELECT ?::int8[]), (SELECT ?::int8[]), (SELECT ?::float8[]), (SELECT ?::int8[]), (SELECT ?::int8[])) AS own(id, pages, rows, visible, file)
      WHERE oid = id::oid
      """
          .formatted(GLOBAL);

  /** These tables and their indexes, at the sizes that pg_class has for them. */
  public static List<FakedRelation> read(Connection connection, Collection<Long> tables)
      throws SQLException {
    return Jdbc.list(
        connection,
        row ->
            new FakedRelation(
                row.getLong(1),
                row.getLong(2),
                row.getString(3),
                row.getDouble(4),
                row.getInt(5),
                row.getInt(6),
                new RelationSize(
                    row.getDouble(7), row.getLong(8), row.getLong(9), OptionalInt.empty())),
        READ,
        (Object) tables.toArray(Long[]::new));
  }

  /**
   * Writes their sizes into pg_class.
   *
   * @param file the number of a file in the folder global that a relation is pointed at, or 0 if it
   *     keeps its own
   */
  public static void write(
      Connection connection, List<FakedRelation> relations, ToLongFunction<FakedRelation> file)
      throws SQLException {
    Jdbc.texts(
        connection,
        WRITE,
        relations.stream().mapToLong(FakedRelation::oid).toArray(),
        relations.stream().mapToLong(relation -> relation.size.pages()).toArray(),
        relations.stream().map(relation -> relation.size.rows()).toArray(Double[]::new),
        relations.stream().mapToLong(relation -> relation.size.allVisible()).toArray(),
        relations.stream().mapToLong(file).toArray());
  }

  public boolean isTable() {
    return method.isEmpty();
  }

  /** At another size, whose pages are estimated if they are not known. */
  public FakedRelation at(RelationSize other) {
    if (other.pages() >= 0) {
      return new FakedRelation(oid, table, method, rowBytes, keyBytes, pageBytes, other);
    }
    long pages = pagesFor(other.rows());
    long allVisible = isTable() ? (long) (ALL_VISIBLE * (double) pages) : 0;
    return at(new RelationSize(other.rows(), pages, allVisible, other.height()));
  }

  /** With so many times the rows and pages. An empty one stays empty, and a B-tree as tall. */
  public FakedRelation grown(double factor) {
    if (size.rows() <= 0 || size.pages() == 0) {
      return this;
    }
    double rows = Math.rint(size.rows() * factor);
    double pages = Math.ceil((double) size.pages() * factor);
    // A table's only page, or an index's only leaf, fills up before it needs another.
    if (size.pages() <= (isTable() ? 1 : 2)) {
      pages = Math.max((double) size.pages(), Math.min(pages, (double) pagesFor(rows)));
    }
    double allVisible =
        pages * (double) Math.min(size.allVisible(), size.pages()) / (double) size.pages();
    return at(
        new RelationSize(
            rows, (long) pages, (long) Math.ceil(allVisible), OptionalInt.of(height())));
  }

  /** A B-tree's levels above its leaves. */
  public int height() {
    return size.height().orElseGet(() -> BtreeSkeleton.height(size.pages(), keyBytes, pageBytes));
  }

  /** A BRIN index stays small, and any other kind is sized as a B-tree. */
  private long pagesFor(double rows) {
    if (isTable()) {
      double perPage = Math.floor((pageBytes - BtreeSkeleton.HEADER) / (ROW_HEADER + rowBytes));
      return (long) Math.ceil(rows / Math.max(1, perPage));
    }
    return method.equals("brin")
        ? SMALLEST_BRIN
        : BtreeSkeleton.pages(rows, (int) rowBytes, pageBytes);
  }
}
