package io.github.planfacts.sql.session;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Pause;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.sql.catalog.Catalog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** A VACUUM that is checked: a plain one succeeds even when it could mark nothing. */
public final class Vacuum {
  private static final int RETRIES = 4;
  private static final Duration PAUSE = Duration.ofMillis(200);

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

  private static long unmarkedPages(Connection connection, String table) throws SQLException {
    long unmarked = 0;
    for (Catalog.Stored part : Catalog.storedParts(connection, table)) {
      if (!part.isTable()) {
        throw new SetupException(table + " is not a table that VACUUM can work on.");
      }
      unmarked += unmarkedPages(connection, part);
    }
    return unmarked;
  }

  public static void toAllVisible(Connection connection, String table) throws SQLException {
    String name = Catalog.resolve(connection, table);
    Jdbc.execute(connection, "VACUUM " + name);
    long unmarked = unmarkedPages(connection, table);
    // VACUUM passes over a page that is pinned, as one is while the background writer has it.
    // And it leaves a few dead rows in place, unless it is told to clean the indexes.
    for (int retry = 0; unmarked > 0 && retry < RETRIES; retry++) {
      Pause.of(PAUSE.multipliedBy(retry));
      Jdbc.execute(connection, "VACUUM (INDEX_CLEANUP ON) " + name);
      unmarked = unmarkedPages(connection, table);
    }
    if (unmarked > 0) {
      String cause =
          Catalog.oldestSession(connection)
              .map(session -> "An older transaction is open (" + session + "). End it first.")
              .orElse(
                  "Look for a load under synchronous_commit=off, a replication slot, a prepared"
                      + " transaction, or a role that does not own the table.");
      throw new SetupException(
          "VACUUM left %s of %s not all-visible. %s"
              .formatted(Text.counted(unmarked, "page"), table, cause));
    }
  }
}
