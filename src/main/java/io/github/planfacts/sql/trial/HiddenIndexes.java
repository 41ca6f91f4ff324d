package io.github.planfacts.sql.trial;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.sql.catalog.Catalog;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Indexes that the planner does not see, though they still enforce their constraints. This takes a
 * superuser, and locks no table, so it works beside an open transaction that has used them.
 */
public final class HiddenIndexes {
  private static final String PARTS =
      """
      SELECT indexrelid FROM pg_index
      WHERE indexrelid IN (SELECT ?::regclass UNION SELECT relid FROM pg_partition_tree(?::regclass))
      """;

  // With this flag the planner passes over an index until the row's transaction is old.
  private static final String HIDE = "UPDATE pg_index SET indcheckxmin = true WHERE indexrelid = ";

  private HiddenIndexes() {}

  /** Whether the role that the statement runs under may hide an index. */
  public static boolean arePossible(Trial trial) throws SQLException {
    return Jdbc.isTrue(
        trial.connection(), "SELECT has_table_privilege('pg_catalog.pg_index', 'UPDATE')");
  }

  static void hide(Trial trial, List<String> indexes) throws SQLException {
    Set<Long> oids = new TreeSet<>(); // In one order, so that two trials cannot deadlock.
    for (String index : indexes) {
      String quoted = Catalog.resolve(trial.connection(), index);
      List<Long> parts =
          Jdbc.list(trial.connection(), row -> row.getLong(1), PARTS, quoted, quoted);
      if (parts.isEmpty()) {
        throw new SetupException(index + " is not an index. Name one of the table's indexes.");
      }
      oids.addAll(parts);
    }
    // The plans that functions and foreign keys have cached would not notice either change.
    trial.afterRollback("DISCARD PLANS");
    trial.change(
        oids.stream().map(oid -> HIDE + oid + "; ").collect(Collectors.joining())
            + "DISCARD PLANS");
  }

  /** Only a plan can show that they were hidden. */
  static void prove(Plan plan, List<String> indexes) {
    for (String index : indexes) {
      if (!new Scans(plan).ofIndex(index).isEmpty()) {
        throw new SetupException(
            "The planner still used "
                + index
                + " after it was hidden, so nothing was proved. Connect as the table's owner, for whom it is dropped.");
      }
    }
  }
}
