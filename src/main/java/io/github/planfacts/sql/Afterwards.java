package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Text;
import io.github.planfacts.plan.Plan;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The plans of statements that have just run, by EXPLAIN on their own connection.
 *
 * @param gap why a plan is missing, if one is
 */
record Afterwards(List<Plan> plans, Optional<String> gap) {
  private static final String RAN_GENERIC =
      "SELECT count(*) FROM pg_prepared_statements WHERE starts_with(ltrim(statement, E' \\t\\r\\n'), ?) AND generic_plans > 0";

  static Afterwards explain(Connection connection, List<Sql> parts) {
    Set<StatementKind> kinds = parts.stream().map(StatementKind::of).collect(Collectors.toSet());
    if (kinds.contains(StatementKind.FILL) || kinds.contains(StatementKind.OTHER)) {
      return gap(
          "EXPLAIN cannot repeat it once it, or a statement beside it, has changed the session or the schema");
    }
    List<Plan> plans = new ArrayList<>();
    for (Sql part : parts) {
      if (StatementKind.of(part) == StatementKind.QUERY) {
        try {
          Plan plan =
              new Explainer(connection)
                  .explain(ranGeneric(connection, part) ? part.withGenericPlan() : part);
          if (RecordedStatements.lostABind(part)
              && plan.nodes().stream().anyMatch(node -> node.text("One-Time Filter").isPresent())) {
            return gap("its condition has a stream for a bind, which cannot be read twice");
          }
          plans.add(plan);
        } catch (SQLException | SetupException e) {
          return gap(
              "EXPLAIN could not repeat it: " + Text.brief(String.valueOf(e.getMessage()), 200));
        }
      }
    }
    return new Afterwards(plans, Optional.empty());
  }

  private static boolean ranGeneric(Connection connection, Sql sql) throws SQLException {
    return !sql.binds().isEmpty()
        && !Jdbc.text(connection, RAN_GENERIC, Statements.single(sql).strip()).equals("0");
  }

  private static Afterwards gap(String why) {
    return new Afterwards(List.of(), Optional.of(why));
  }
}
