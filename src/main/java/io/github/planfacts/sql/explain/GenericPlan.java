package io.github.planfacts.sql.explain;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.sql.trial.SingleTrip;
import io.github.planfacts.sql.trial.Trial;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.postgresql.core.BaseConnection;

/**
 * The plan that a prepared statement can get without its binds. EXPLAIN with binds always shows a
 * custom plan, and only EXPLAIN EXECUTE shows this one.
 */
public final class GenericPlan {
  private static final String FORCED = "force_generic_plan";

  private GenericPlan() {}

  static boolean isForced(Plan plan) {
    return FORCED.equals(plan.settings().get("plan_cache_mode"));
  }

  /** What to put after EXPLAIN to see the plan that the statement gets in this trial. */
  public static Sql explainable(Trial trial, Sql sql) throws SQLException {
    boolean generic =
        !sql.binds().isEmpty()
            && Jdbc.text(trial.connection(), "SHOW plan_cache_mode").equals(FORCED);
    return generic
        ? execution(
            prepare(trial, "planfacts_generic", sql, types(trial.connection(), sql)),
            literals(trial, sql))
        : sql;
  }

  /** Whether the executor, as it started, removed partitions from the plan by its binds. */
  static boolean wasPruned(Plan plan) {
    return isForced(plan)
        && plan.nodes().stream().anyMatch(node -> Counter.SUBPLANS_REMOVED.of(node).orElse(0) > 0);
  }

  /** The same plan with all its partitions. A sub-select hides each bind until the execution. */
  static Sql unpruned(Trial trial, Sql sql) throws SQLException {
    List<String> types = types(trial.connection(), sql);
    Iterator<String> next = types.iterator();
    Tokens tokens = Tokens.of(sql.text());
    String hidden =
        tokens.rewrite(
            at -> tokens.is(at, "?") ? "((SELECT ?)::" + next.next() + ")" : tokens.get(at).text());
    return execution(
        prepare(trial, "planfacts_unpruned", Sql.of(hidden, sql.binds().toArray()), types),
        literals(trial, sql));
  }

  /**
   * Prepares the statement for as long as the trial lasts, unless the trial has, and gives its
   * name.
   */
  static String prepare(Trial trial, String name, Sql sql, List<String> types) throws SQLException {
    String undo = "DEALLOCATE " + name;
    if (!trial.runsAfterRollback(undo)) {
      Jdbc.execute(
          trial.connection(),
          "PREPARE %s (%s) AS %s"
              .formatted(name, String.join(", ", types), Statements.single(sql)));
      trial.afterRollback(undo);
    }
    return name;
  }

  static Sql execution(String name, List<String> literals) {
    return Sql.of("EXECUTE " + name + "(" + String.join(", ", literals) + ")");
  }

  /**
   * The generic plan alone, in few round trips. Its binds are null, so it lacks any partition that
   * they would choose.
   */
  static Plan unbound(BaseConnection connection, Sql sql, String firstStatement)
      throws SQLException {
    Jdbc.Call<List<String>> describe = () -> types(connection, sql);
    List<String> types =
        Subtransaction.isInTransaction(connection)
            ? Subtransaction.run(connection, describe)
            : describe.call();
    String prepare =
        "PREPARE planfacts_unbound (%s) AS %s\n"
            .formatted(
                String.join(", ", types), SqlText.withoutPlaceholders(Statements.single(sql)));
    String explain =
        "EXPLAIN (VERBOSE, FORMAT JSON) "
            + execution("planfacts_unbound", Collections.nCopies(types.size(), "NULL")).text();
    try {
      List<String> answers =
          SingleTrip.run(
              connection,
              String.join(
                  "; ",
                  firstStatement,
                  "SET LOCAL plan_cache_mode = " + FORCED,
                  prepare,
                  explain,
                  "DEALLOCATE planfacts_unbound"),
              List.of());
      return Explainer.parse(answers.get(answers.size() - 1), sql);
    } catch (SQLException e) {
      Subtransaction.attempt(
          connection, () -> Jdbc.texts(connection, "DEALLOCATE planfacts_unbound"));
      throw e;
    }
  }

  static List<String> types(BaseConnection connection, Sql sql) throws SQLException {
    try (PreparedStatement statement = Statements.prepare(connection, sql.text(), sql.binds())) {
      ParameterMetaData parameters = statement.getParameterMetaData();
      List<String> types = new ArrayList<>();
      for (int i = 1; i <= parameters.getParameterCount(); i++) {
        String type = parameters.getParameterTypeName(i);
        // pgjdbc quotes a type's name only when it adds the schema.
        types.add(type.startsWith("\"") ? type : Quoting.identifier(type));
      }
      return types;
    }
  }

  /** EXECUTE takes no binds, so the server quotes the values. */
  static List<String> literals(Trial trial, Sql sql) throws SQLException {
    List<String> literals = new ArrayList<>();
    for (int i = 0; i < sql.binds().size(); i++) {
      try (PreparedStatement quote =
          Statements.prepare(
              trial.connection(),
              "SELECT quote_nullable(?::text)",
              sql.binds().subList(i, i + 1))) {
        literals.add(Jdbc.list(quote, row -> row.getString(1)).get(0));
      }
    }
    return literals;
  }
}
