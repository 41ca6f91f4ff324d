package io.github.planfacts.sql.explain;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.trial.SingleTrip;
import io.github.planfacts.sql.trial.Trial;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.postgresql.core.BaseConnection;

/**
 * Lets the server say whether it would ever switch a statement to its generic plan. It does once
 * that looks cheaper than the custom plans so far, so the answer depends on the earlier binds. The
 * statement's own are tried, and the most common value of each column that a bind has to equal.
 */
public final class GenericPlanChoice {
  /** The server makes five custom plans before it considers the generic one. */
  private static final int RUNS = 6;

  private static final int MOST_BINDS_VARIED = 10;
  private static final String MOST_COMMON =
      """
      SELECT quote_literal(CASE WHEN ? THEN ARRAY[value]::text ELSE value END)
      FROM pg_stats, LATERAL (SELECT (most_common_vals::text::text[])[1]) AS first(value)
      WHERE schemaname = ? AND tablename = ? AND attname = ? AND most_common_vals IS NOT NULL
      """;
  private static final String CHOSEN =
      "SELECT generic_plans > 0 FROM pg_prepared_statements WHERE name = ?";

  private GenericPlanChoice() {}

  /**
   * Whether the server may come to run another plan than this custom one. The limits are SQL to run
   * first.
   */
  public static boolean mayReplace(BaseConnection connection, Sql sql, Plan custom, String limits)
      throws SQLException {
    if (SingleTrip.suits(connection, sql) && isSameUnbound(connection, sql, custom, limits)) {
      return false;
    }
    return Trial.ofPlan(
        connection,
        sql,
        trial -> {
          Jdbc.execute(connection, limits);
          return mayReplace(trial, sql, custom);
        });
  }

  /** The same inside a trial of the statement. */
  public static boolean mayReplace(Trial trial, Sql sql, Plan custom) throws SQLException {
    Plan generic =
        Subtransaction.run(
            trial.connection(),
            () -> {
              Jdbc.execute(trial.connection(), "SET LOCAL plan_cache_mode = force_generic_plan");
              return Explainer.bare(trial, GenericPlan.explainable(trial, sql));
            });
    return !outline(generic).equals(outline(custom)) && isPossible(trial, sql, generic);
  }

  /** A null may be no value for a bind, such as one of a domain that forbids it. */
  private static boolean isSameUnbound(
      BaseConnection connection, Sql sql, Plan custom, String limits) throws SQLException {
    try {
      return outline(GenericPlan.unbound(connection, sql, limits)).equals(outline(custom));
    } catch (SQLException e) {
      if (connection.isClosed()) {
        throw e;
      }
      return false;
    }
  }

  /** The same nodes may still search their indexes by fewer conditions. */
  private static List<String> outline(Plan plan) {
    return plan.nodes().stream()
        .map(node -> node.depth() + " " + node + node.clauses(Qual.INDEX_COND).size())
        .toList();
  }

  public static boolean isPossible(Trial trial, Sql sql, Plan generic) throws SQLException {
    if (sql.binds().isEmpty()) {
      return true;
    }
    List<String> own = GenericPlan.literals(trial, sql);
    List<String> allCommon = new ArrayList<>(own);
    Set<List<String>> histories = new LinkedHashSet<>(List.of(own));
    commonValues(trial, generic, own.size())
        .forEach(
            (bind, value) -> {
              List<String> varied = new ArrayList<>(own);
              varied.set(bind, value);
              histories.add(varied);
              allCommon.set(bind, value);
            });
    histories.add(allCommon);
    List<String> types = GenericPlan.types(trial.connection(), sql);
    int count = 0;
    for (List<String> history : histories) {
      String name = GenericPlan.prepare(trial, "planfacts_choice_" + count++, sql, types);
      String runs = ("EXPLAIN " + GenericPlan.execution(name, history).text() + ";").repeat(RUNS);
      // A column's value may not fit the type of the bind, and then it tells nothing.
      Optional<Boolean> chosen =
          Subtransaction.attempt(
              trial.connection(),
              () -> {
                Jdbc.execute(trial.connection(), runs);
                return Jdbc.isTrue(trial.connection(), CHOSEN, name);
              });
      if (chosen.orElse(history.equals(own))) {
        return true;
      }
    }
    return false;
  }

  /** Literals by the position of their bind, which counts from 0. */
  private static Map<Integer, String> commonValues(Trial trial, Plan generic, int binds)
      throws SQLException {
    Map<Integer, String> values = new TreeMap<>();
    for (PlanNode scan : generic.scans()) {
      List<Expression> equalities =
          scan.scanClauses().stream()
              .flatMap(clause -> clause.tree().parts())
              .filter(
                  part ->
                      part instanceof Expression.Operation operation
                          && operation.operator().startsWith("="))
              .toList();
      for (Expression equality : equalities) {
        Optional<String> column = equality.columns().findFirst();
        boolean takesArray =
            equality instanceof Expression.Operation operation
                && operation.operator().equals("= ANY")
                && equality.children().stream()
                    .anyMatch(operand -> operand.uncast() instanceof Expression.Parameter);
        for (int bind : bindsIn(equality, binds)) {
          if (column.isPresent()
              && !values.containsKey(bind)
              && values.size() < MOST_BINDS_VARIED) {
            Jdbc.texts(
                    trial.connection(),
                    MOST_COMMON,
                    takesArray,
                    scan.schema(),
                    scan.relation().orElse(""),
                    column.get())
                .stream()
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(value -> values.put(bind, value));
          }
        }
      }
    }
    return values;
  }

  private static List<Integer> bindsIn(Expression expression, int binds) {
    return expression
        .parts()
        .flatMap(
            part ->
                part instanceof Expression.Parameter parameter && parameter.name().startsWith("$")
                    ? Stream.of(NumberUtils.toInt(parameter.name().substring(1)) - 1)
                    : Stream.empty())
        .filter(bind -> bind >= 0 && bind < binds)
        .toList();
  }
}
