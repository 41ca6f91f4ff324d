package io.github.planfacts.sql.sizes;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.Statements;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;

/** Finds the tables that a statement may read. */
public final class StatementTables {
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
    Stream<String> named = sql.binds().isEmpty() ? Stream.of() : namesIn(Tokens.of(sql.text()));
    Object names =
        Stream.concat(scannedBy(planOf(json)).map(Name::quoted), named)
            .distinct()
            .toArray(String[]::new);
    return Jdbc.list(connection, row -> row.getLong(1), OIDS, names);
  }

  /** Each name, with the part before it if it is qualified. */
  private static Stream<String> namesIn(Tokens tokens) {
    return tokens
        .positions()
        .filter(at -> tokens.get(at).isName() && !tokens.is(at + 1, "."))
        .mapToObj(
            at ->
                tokens.is(at - 1, ".") && tokens.get(at - 2).isName()
                    ? Quoting.identifier(tokens.get(at - 2).value(), tokens.get(at).value())
                    : Quoting.identifier(tokens.get(at).value()));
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
