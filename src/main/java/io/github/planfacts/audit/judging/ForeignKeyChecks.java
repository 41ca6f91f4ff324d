package io.github.planfacts.audit.judging;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.plan.Plan;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * For a role that cannot see nested plans, works out those of the foreign keys' checks from the
 * counters.
 */
final class ForeignKeyChecks {
  /** A plan for each foreign key of the table whose parent has had rows changed. */
  private static final String PLANS =
      """
      SELECT json_build_object(
        'Query Text', format('SELECT 1 FROM ONLY "%s" WHERE $1 OPERATOR(pg_catalog.=) %s', relname, columns),
        'Plan', json_build_object('Node Type', 'Seq Scan', 'Schema', nspname, 'Relation Name', relname, 'Alias', relname,
          'Filter', filter, 'Plan Rows', kept, 'Actual Rows', kept, 'Actual Loops', 1,
          'Rows Removed by Filter', removed, 'Shared Hit Blocks', buffers))
      FROM pg_constraint JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = relnamespace,
        (SELECT ?::float8, ?::float8, ?::float8) AS each_scan(kept, removed, buffers),
        LATERAL (SELECT string_agg(quote_ident(attname), ', '), string_agg(format('($1 = %I)', attname), ' AND ')
                 FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)) AS key(columns, filter)
      WHERE contype = 'f' AND conrelid = ?::oid
        AND ARRAY(SELECT confrelid UNION SELECT relid::oid FROM pg_partition_tree(confrelid)) && ?::oid[]
      """;

  private ForeignKeyChecks() {}

  static List<NestedStatement> behind(
      TransactionCounters.Count scans, TransactionCounters all, Connection connection)
      throws SQLException {
    if (scans.isIndex()) {
      return List.of();
    }
    Object changed =
        all.byRelation().values().stream()
            .filter(count -> count.changed() > 0)
            .map(count -> String.valueOf(count.oid()))
            .toArray(String[]::new);
    double calls = scans.scans();
    List<String> plans =
        Jdbc.texts(
            connection,
            PLANS,
            scans.changed() / calls,
            (scans.rows() - scans.changed()) / calls,
            scans.buffers() / calls,
            scans.oid(),
            changed);
    return NestedStatement.among(plans.stream().map(Plan::fromJson)).stream()
        .map(check -> check.times(calls / plans.size()))
        .toList();
  }
}
