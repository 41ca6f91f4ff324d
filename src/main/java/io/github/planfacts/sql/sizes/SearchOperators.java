package io.github.planfacts.sql.sizes;

import io.github.planfacts.base.jdbc.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * For overlap and containment the planner needs statistics that no size has, or it keeps none. It
 * then guesses up to 1% of the rows, where no index pays. So for one trial these operators are
 * estimated as an equality is.
 */
final class SearchOperators {
  /** The categories of geometric types, addresses, ranges, and the types of extensions. */
  private static final String CATEGORIES = "GIRU";

  private static final String UPDATE =
      """
      UPDATE pg_operator SET oprrest = 'pg_catalog.eqsel'::regproc, oprjoin = 'pg_catalog.eqjoinsel'::regproc
      FROM (SELECT array_agg(CASE typtype WHEN 'r' THEN 'anyrange'::regtype WHEN 'm' THEN 'anymultirange'::regtype
            ELSE CASE oid WHEN 'cidr'::regtype THEN 'inet' ELSE oid::regtype END END::oid)
          FROM pg_type WHERE typname = ANY (?::name[])) AS searched(types)
      WHERE ARRAY[oprleft, oprright] && types
        AND (SELECT proname IN ('areasel', 'contsel', 'matchingsel', 'networksel') OR proname ~ 'rangesel$' AND oprname IN ('&&', '@>', '<@')
          FROM pg_proc WHERE oid = oprrest)
      """;

  private SearchOperators() {}

  /** A type keeps its own estimates if a column of it has values to go by. */
  static void takeForRare(
      Connection connection, List<TestTable> tables, List<Layout.Column> columns)
      throws SQLException {
    Set<List<Object>> withValues =
        columns.stream()
            .filter(column -> column.statistics().hasValues())
            .map(column -> List.<Object>of(column.oid(), column.number()))
            .collect(Collectors.toSet());
    Set<String> types = new HashSet<>();
    for (TestTable table : tables) {
      for (TestTable.Column column : table.columns()) {
        if (!withValues.contains(List.<Object>of(table.oid(), column.number()))
            && CATEGORIES.indexOf(column.category()) >= 0
            && !column.type().matches("uuid|jsonb?|bytea|tsvector")) {
          types.add(column.type());
        }
      }
    }
    if (!types.isEmpty()) {
      Jdbc.texts(connection, UPDATE, (Object) types.toArray(String[]::new));
    }
  }
}
