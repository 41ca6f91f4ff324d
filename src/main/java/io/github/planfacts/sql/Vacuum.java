package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A VACUUM that is checked: a plain one succeeds even when it could mark nothing. */
final class Vacuum {
  private static final String UNMARKED =
      """
      SELECT sum(relpages - relallvisible) FROM pg_class
      WHERE relkind IN ('r', 'm')
        AND (oid = ?::regclass OR oid IN (SELECT relid FROM pg_partition_tree(?::regclass)))
      HAVING count(*) > 0
      """;

  private Vacuum() {}

  static void toAllVisible(Connection connection, String table) throws SQLException {
    String quoted = Catalog.resolve(connection, table);
    Jdbc.execute(connection, "VACUUM " + quoted);
    List<Long> unmarked = Jdbc.list(connection, row -> row.getLong(1), UNMARKED, quoted, quoted);
    if (unmarked.isEmpty()) {
      throw new SetupException(table + " is not a table that VACUUM can work on.");
    }
    if (unmarked.get(0) > 0) {
      String cause =
          Catalog.oldestSession(connection)
              .map(session -> "An older transaction is open (" + session + "). End it first.")
              .orElse(
                  "Look for a load under synchronous_commit=off, a replication slot, a prepared"
                      + " transaction, or a role that does not own the table.");
      throw new SetupException(
          "VACUUM left %s pages of %s not all-visible. %s"
              .formatted(Text.grouped(unmarked.get(0)), table, cause));
    }
  }
}
