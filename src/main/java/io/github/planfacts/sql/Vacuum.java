package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.standin.StandIn;
import java.sql.Connection;
import java.sql.SQLException;

/** A VACUUM that is checked: a plain one succeeds even when it could mark nothing. */
final class Vacuum {
  private Vacuum() {}

  /** Spare pages at the end, which a bulk load leaves, hold no rows and may stay unmarked. */
  private static long unmarkedPages(Connection connection, Catalog.Stored table)
      throws SQLException {
    if (table.allVisible() >= table.pages()) {
      return 0;
    }
    String pagesInUse =
        "SELECT coalesce((max(ctid)::text::point)[0]::bigint + 1, 0) FROM ONLY " + table.name();
    return Math.max(0, Jdbc.number(connection, pagesInUse) - table.allVisible());
  }

  static void toAllVisible(Connection connection, String table) throws SQLException {
    if (StandIn.isOne(connection)) {
      throw StandIn.refusalToUndo("VACUUM");
    }
    Jdbc.execute(connection, "VACUUM " + Catalog.resolve(connection, table));
    long unmarked = 0;
    for (Catalog.Stored part : Catalog.storedParts(connection, table)) {
      if (!part.isTable()) {
        throw new SetupException(table + " is not a table that VACUUM can work on.");
      }
      unmarked += unmarkedPages(connection, part);
    }
    if (unmarked > 0) {
      String cause =
          Catalog.oldestSession(connection)
              .map(session -> "An older transaction is open (" + session + "). End it first.")
              .orElse(
                  "Look for a load under synchronous_commit=off, a replication slot, a prepared"
                      + " transaction, or a role that does not own the table.");
      throw new SetupException(
          "VACUUM left %s pages of %s not all-visible. %s"
              .formatted(Text.grouped(unmarked), table, cause));
    }
  }
}
