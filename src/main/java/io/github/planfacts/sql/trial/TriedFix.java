package io.github.planfacts.sql.trial;

import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Statements that may make a statement cheaper, such as CREATE INDEX.
 *
 * @param tables the quoted names of the tables that they touch
 */
public record TriedFix(List<String> statements, List<String> tables) {
  // CREATE INDEX and ANALYZE write their counts of rows and pages in place, where a rollback would
  // leave them. A change that does nothing gives each relation a new row to take them.
  private static final String NEW_CATALOG_ROWS =
      """
      WITH tables AS (SELECT ?::regclass AS id UNION SELECT relid FROM pg_partition_tree(?::regclass))
      SELECT format('ALTER %s %s RESET (log_autovacuum_min_duration)', CASE relkind WHEN 'i' THEN 'INDEX' ELSE 'TABLE' END, oid::regclass)
      FROM pg_class WHERE relkind IN ('r', 'm', 'p', 'i')
        AND oid = ANY (ARRAY(SELECT id FROM tables UNION SELECT indexrelid FROM pg_index JOIN tables ON indrelid = id)::oid[])
      ORDER BY relkind = 'i', oid
      """;

  // The planner passes over a new index while older versions of rows may disagree with it.
  private static final String UNUSABLE = " WHERE indcheckxmin AND indexrelid <> ALL (?::oid[])";
  private static final String LONGEST = "SET LOCAL statement_timeout = '60s'; ";

  /** The fix could not be made. The SQL state says why. */
  public static final class Failure extends SQLException {
    private static final long serialVersionUID = 1L;

    private Failure(SQLException cause) {
      super(cause.getMessage(), cause.getSQLState(), cause);
    }
  }

  void make(Trial trial) throws SQLException {
    Connection connection = trial.connection();
    try {
      List<String> changes = new ArrayList<>();
      for (String table : tables) {
        changes.addAll(Jdbc.texts(connection, NEW_CATALOG_ROWS, table, table));
      }
      // At a size an index is built on the test's few rows, and is then given a size and
      // statistics.
      boolean hasRows = !trial.sql().conditions().fakesSizes();
      statements.stream()
          .filter(next -> hasRows || !next.startsWith("ANALYZE"))
          .forEach(changes::add);
      Object hidden =
          Jdbc.texts(connection, "SELECT indexrelid FROM pg_index WHERE indcheckxmin")
              .toArray(String[]::new);
      trial.changeSchema(LONGEST + String.join(";\n", changes));
      if (Jdbc.isTrue(connection, "SELECT count(*) > 0 FROM pg_index" + UNUSABLE, hidden)) {
        if (!HiddenIndexes.arePossible(trial)) {
          throw new SQLException(
              "a new index cannot be used while a transaction that changed the table's rows is open",
              "55000");
        }
        Jdbc.texts(
            connection,
            "UPDATE pg_index SET indcheckxmin = false" + UNUSABLE + " RETURNING indexrelid",
            hidden);
      }

    } catch (SQLException e) {
      throw connection.isClosed() ? e : new Failure(e);
    }
  }
}
