package io.github.planfacts.sql.catalog;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.base.text.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** What a session asks the system catalogs. */
public final class Catalog {
  private static final String STORED_PARTS =
      """
      SELECT oid::regclass::text, relkind IN ('r', 'm'), relpages, relallvisible,
        pg_relation_size(oid), pg_relation_size(oid) / current_setting('block_size')::int FROM pg_class
      WHERE relkind IN ('r', 'm', 'i', 't')
        AND oid IN (SELECT ?::regclass UNION SELECT relid FROM pg_partition_tree(?::regclass))
      """;
  private static final String OLDEST_SESSION =
      """
      SELECT format('pid %s, %s', pid, coalesce(nullif(application_name, ''), backend_type))
      FROM pg_stat_activity
      WHERE pid <> pg_backend_pid()
        AND (backend_xid IS NOT NULL OR backend_xmin IS NOT NULL AND datname = current_database())
      ORDER BY greatest(age(backend_xid), age(backend_xmin)) DESC LIMIT 1
      """;

  private Catalog() {}

  /** A relation's name, bare or as SQL writes it, made safe to put in a statement. */
  public static String resolve(Connection connection, String name) throws SQLException {
    String quoted =
        Jdbc.text(
            connection,
            "SELECT coalesce(to_regclass(quote_ident(?))::text, to_regclass(?)::text, '')",
            name,
            name);
    if (!quoted.isEmpty()) {
      return quoted;
    }
    List<String> visible =
        Jdbc.texts(
            connection,
            "SELECT relname FROM pg_class WHERE oid >= 16384 AND pg_table_is_visible(oid)");

    throw new SetupException(
        "There is no table or index " + name + "." + Text.suggestion(name, visible));
  }

  public static long oid(Connection connection, String name) throws SQLException {
    return Jdbc.number(connection, "SELECT ?::regclass::oid", resolve(connection, name));
  }

  /**
   * A relation that has a file, as VACUUM or ANALYZE last saw it and as it is now. Its name is
   * quoted.
   */
  public record Stored(
      String name,
      boolean isTable,
      long pages,
      long allVisible,
      long presentBytes,
      long presentPages) {}

  /** The relation itself, or its partitions. */
  public static List<Stored> storedParts(Connection connection, String relation)
      throws SQLException {
    String quoted = resolve(connection, relation);
    List<Stored> parts = Records.list(connection, Stored.class, STORED_PARTS, quoted, quoted);
    if (parts.isEmpty()) {
      throw new SetupException(
          relation
              + " stores nothing. Name a table or an index, not a view or a parent without partitions.");
    }
    return parts;
  }

  public static long bytes(Connection connection, String relation) throws SQLException {
    return storedParts(connection, relation).stream().mapToLong(Stored::presentBytes).sum();
  }

  /** The other session that does most to hold VACUUM back. */
  public static Optional<String> oldestSession(Connection connection) throws SQLException {
    return Jdbc.texts(connection, OLDEST_SESSION).stream().findFirst();
  }

  /** Drops an index, or the constraint that it belongs to, with whatever depends on it. */
  public static String dropIndex(Connection connection, String index) throws SQLException {
    return Jdbc.text(
        connection,
        """
        SELECT coalesce(
          (SELECT format('ALTER TABLE %s DROP CONSTRAINT %I CASCADE', conrelid::regclass, conname)
           FROM pg_constraint WHERE conindid = name::regclass AND contype IN ('p', 'u', 'x')),
          'DROP INDEX ' || name || ' CASCADE')
        FROM (SELECT ?::text AS name) AS wanted
        """,
        resolve(connection, index));
  }
}
