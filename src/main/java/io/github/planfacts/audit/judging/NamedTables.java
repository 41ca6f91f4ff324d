package io.github.planfacts.audit.judging;

import io.github.planfacts.base.jdbc.Records;
import io.github.planfacts.plan.catalog.Name;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/**
 * Finds a user's tables and views by name. A cast would fail on a schema that the role may not use.
 */
final class NamedTables {
  private static final String QUERY =
      """
      SELECT DISTINCT c.oid, ARRAY[nspname, relname], relkind IN ('r', 'p')
      FROM unnest(?::text[], ?::text[]) AS wanted(schema, name) JOIN pg_class c ON relname = name::name JOIN pg_namespace n ON n.oid = relnamespace
      WHERE c.oid >= 16384 AND relkind IN ('r', 'p', 'm', 'v', 'f')
        AND (n.oid = pg_my_temp_schema() AND schema IN ('', 'pg_temp', nspname) OR relpersistence <> 't' AND schema IN ('', nspname))
      ORDER BY 1
      """;

  /** A view or a foreign table is not plain. */
  record Table(long oid, Name name, boolean isPlain) {}

  private NamedTables() {}

  /** A name with an empty schema stands for those of all schemas. */
  static List<Table> find(Connection connection, Collection<Name> names) throws SQLException {
    return names.isEmpty()
        ? List.of()
        : Records.list(
            connection,
            Table.class,
            QUERY,
            names.stream().map(Name::schema).toArray(String[]::new),
            names.stream().map(Name::name).toArray(String[]::new));
  }
}
