package io.github.planfacts.sql;

import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.plan.Plan;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Under {@code plan_cache_mode=force_generic_plan} a statement runs its generic plan, yet EXPLAIN
 * with binds still shows a custom one. Only EXPLAIN EXECUTE shows the plan that runs.
 */
final class GenericPlan {
  private static final String NAME = "planfacts_generic";

  private GenericPlan() {}

  static boolean isForced(Plan plan) {
    return plan.properties().get("Settings") instanceof Map<?, ?> settings
        && "force_generic_plan".equals(settings.get("plan_cache_mode"));
  }

  /** What to put after EXPLAIN to see the plan that {@code sql} gets in this scope. */
  static Sql explainable(Scope scope, Sql sql) throws SQLException {
    Connection connection = scope.connection();
    if (sql.binds().isEmpty()
        || !Jdbc.text(connection, "SHOW plan_cache_mode").equals("force_generic_plan")) {
      return sql;
    }
    Jdbc.execute(
        connection, "PREPARE " + NAME + types(connection, sql) + " AS " + Statements.single(sql));
    scope.afterRollback("DEALLOCATE " + NAME);
    return Sql.of("EXECUTE " + NAME + literals(connection, sql));
  }

  private static String types(Connection connection, Sql sql) throws SQLException {
    try (PreparedStatement statement = Statements.prepare(connection, sql.text(), sql.binds())) {
      ParameterMetaData parameters = statement.getParameterMetaData();
      StringJoiner types = new StringJoiner(", ", "(", ")");
      for (int i = 1; i <= parameters.getParameterCount(); i++) {
        String type = parameters.getParameterTypeName(i);
        // pgjdbc quotes a type's name only when it adds the schema.
        types.add(
            type.startsWith("\"") ? type : Jdbc.text(connection, "SELECT quote_ident(?)", type));
      }
      return types.toString();
    }
  }

  // EXECUTE takes no binds, so the server quotes the values.
  private static String literals(Connection connection, Sql sql) throws SQLException {
    StringJoiner literals = new StringJoiner(", ", "(", ")");
    for (int i = 0; i < sql.binds().size(); i++) {
      try (PreparedStatement quote =
          Statements.prepare(
              connection, "SELECT quote_nullable(?::text)", sql.binds().subList(i, i + 1))) {
        literals.add(Jdbc.list(quote, row -> row.getString(1)).get(0));
      }
    }
    return literals.toString();
  }
}
