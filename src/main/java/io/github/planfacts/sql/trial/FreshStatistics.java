package io.github.planfacts.sql.trial;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.sql.catalog.Catalog;
import java.sql.SQLException;

/** Tables that are analyzed anew. PostgreSQL writes their counts of rows and pages in place. */
final class FreshStatistics {
  private static final String MAY_ANALYZE =
      "SELECT pg_has_role(relowner, 'USAGE') AND relkind IN ('r', 'm', 'p', 'f') FROM pg_class WHERE oid = ?::regclass";

  private FreshStatistics() {}

  static void analyze(Trial trial, String table) throws SQLException {
    trial.content().requireRows("ANALYZE");
    String quoted = Catalog.resolve(trial.connection(), table);
    // Otherwise ANALYZE gives a warning and does nothing.
    if (!Jdbc.isTrue(trial.connection(), MAY_ANALYZE, quoted)) {
      throw new SetupException(
          "Cannot analyze " + table + ". Name a table, and connect as its owner.");
    }
    trial.change("ANALYZE " + quoted);
  }
}
