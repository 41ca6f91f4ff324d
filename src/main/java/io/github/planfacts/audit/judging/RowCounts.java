package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.sql.sizes.AssumedRows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.postgresql.core.BaseConnection;

/** Tells which tables have too few rows to show whether a statement wastes work. */
record RowCounts(BaseConnection connection) {
  private static final String ANY_LARGE =
      "SELECT EXISTS (SELECT FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'm') AND reltuples >= ?)";
  private static final String ROOTS =
      """
      SELECT c.oid, ARRAY[nspname, relname], row_security_active(c.oid),
        (SELECT coalesce(sum(greatest(reltuples, pg_relation_size(oid) / 400)), 0) FROM pg_class
         WHERE relkind <> 'p' AND oid IN (SELECT c.oid UNION SELECT relid FROM pg_partition_tree(c.oid)))
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind <> 'f' AND c.oid IN (SELECT coalesce(pg_partition_root(id), id) FROM unnest(?::oid[]) AS id) ORDER BY 1
      """;

  private static final String LARGE =
      """
      SELECT nspname, root.relname FROM pg_class own JOIN pg_class root ON root.oid = coalesce(pg_partition_root(own.oid), own.oid)
        JOIN pg_namespace n ON n.oid = root.relnamespace
      WHERE own.oid = ANY (?::oid[]) AND greatest(own.reltuples, pg_relation_size(own.oid) / 400) >= ?
      """;

  /** The estimate is for a role that may not count the rows. */
  private record Root(long oid, Name name, boolean hidesRows, double estimate) {}

  /** Whether any table is large, so that the database was filled to be like a real one. */
  boolean isFilled() throws SQLException {
    return Jdbc.isTrue(connection, ANY_LARGE, Thresholds.SMALL_TABLE_ROWS);
  }

  /** A partition goes by its root. A lookup table has all the rows that it ever will. */
  List<Name> tooFewAmong(List<NamedTables.Table> tables) throws SQLException {
    List<Name> few = new ArrayList<>();
    for (Root root :
        Records.list(
            connection,
            Root.class,
            ROOTS,
            (Object) tables.stream().map(NamedTables.Table::oid).toArray(Long[]::new))) {
      double rows = counted(root).orElse(root.estimate());
      boolean areEnough =
          rows >= Thresholds.SMALL_TABLE_ROWS || (rows >= Thresholds.ROWS && isFilled());
      if (!areEnough
          && !Subtransaction.attempt(connection, () -> AssumedRows.isLookup(connection, root.oid()))
              .orElse(false)) {
        few.add(root.name());
      }
    }
    return few;
  }

  /** The roots of those that have enough rows, each by itself. */
  List<Name> largeAmong(List<NamedTables.Table> tables) throws SQLException {
    return Records.list(
        connection,
        Name.class,
        LARGE,
        tables.stream().map(NamedTables.Table::oid).toArray(Long[]::new),
        Thresholds.ROWS);
  }

  private Optional<Double> counted(Root root) throws SQLException {
    String count =
        "SELECT count(*) FROM (SELECT FROM %s LIMIT %s) AS first"
            .formatted(root.name().quoted(), Thresholds.SMALL_TABLE_ROWS);
    return root.hidesRows()
        ? Optional.empty()
        : Subtransaction.attempt(connection, () -> (double) Jdbc.number(connection, count));
  }
}
