package io.github.planfacts.sql.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.sql.statement.Statements;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;

/** Finds the tables that a statement may read. */
public final class StatementTables {
  private static final String PART = "(?:\"(?:[^\"]|\"\")++\"|[\\p{L}_][\\p{L}\\d_$]*+)";
  private static final Pattern NAME = Pattern.compile(PART + "(?:\\." + PART + ")?");

  // A role may be refused even a look into a schema.
  private static final String OIDS =
      """
      SELECT DISTINCT c.oid FROM unnest((SELECT ?::text[])) AS name, parse_ident(name) AS parts,
        LATERAL (SELECT oid, relnamespace FROM pg_class WHERE relname = parts[cardinality(parts)]::name AND relkind IN ('r', 'm', 'p') OFFSET 0) AS c
      WHERE CASE cardinality(parts) WHEN 1 THEN pg_table_is_visible(c.oid) ELSE (SELECT nspname FROM pg_namespace WHERE oid = relnamespace) = parts[1] END
      """;

  private StatementTables() {}

  /**
   * Those that its plan on the rows at hand scans. Its binds may have taken a table out of that
   * plan and not out of the generic one, so with binds every table that it names counts too.
   */
  public static List<Long> of(BaseConnection connection, Sql sql) throws SQLException {
    String json;
    try (PreparedStatement explain =
        Statements.prepare(
            connection, "EXPLAIN (VERBOSE, COSTS OFF, FORMAT JSON) " + sql.text(), sql.binds())) {
      json = Jdbc.list(explain, row -> row.getString(1)).get(0);
    }
    Stream<String> named =
        sql.binds().isEmpty()
            ? Stream.of()
            : NAME.matcher(
                    SqlText.tokens(sql.text()).stream()
                        .filter(token -> !SqlText.isLiteral(token) && !SqlText.isComment(token))
                        .collect(Collectors.joining()))
                .results()
                .map(MatchResult::group);
    Object names =
        Stream.concat(scannedBy(planOf(json)).map(Name::quoted), named)
            .distinct()
            .toArray(String[]::new);
    return Jdbc.list(connection, row -> row.getLong(1), OIDS, names);
  }

  private static Plan planOf(String json) {
    try {
      return Plan.fromJson(json);
    } catch (IllegalArgumentException e) {
      throw new SetupException(
          "The statement has no single plan to give a size. " + e.getMessage(), e);
    }
  }

  static Stream<Name> scannedBy(Plan plan) {
    return plan.nodes().stream()
        .filter(node -> node.scansTable() && !node.is(NodeKind.FOREIGN_SCAN))
        .map(Name::of)
        .filter(name -> !name.schema().matches("pg_.*|information_schema"))
        .distinct();
  }
}
