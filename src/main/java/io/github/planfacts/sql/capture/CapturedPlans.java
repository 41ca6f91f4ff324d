package io.github.planfacts.sql.capture;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.catalog.CatalogReader;
import io.github.planfacts.sql.explain.Explainer;
import io.github.planfacts.sql.statement.RecordedBind;
import io.github.planfacts.sql.statement.StatementKind;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.sql.trial.Trial;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.postgresql.core.BaseConnection;

/** Gathers the plans of one execution that has just ended, on its own connection. */
final class CapturedPlans {
  private static final String RAN_GENERIC =
      "SELECT count(*) FROM pg_prepared_statements WHERE starts_with(ltrim(statement, E' \\t\\r\\n'), ?) AND generic_plans > 0";

  private final BaseConnection connection;
  private final List<StoredPlan> plans = new ArrayList<>();
  private Map<String, String> sessionSettings = Map.of();

  CapturedPlans(BaseConnection connection) {
    this.connection = connection;
  }

  /** Adds the plans that auto_explain sent. The statement is given if the call had only one. */
  void addSent(List<PlanInbox.Message> messages, Optional<Sql> statement) throws SQLException {
    boolean alone = messages.stream().filter(message -> !message.nested()).count() == 1;
    CatalogReader catalog = new CatalogReader(connection);
    Map<PlanInbox.Message, StoredPlan> stored = new HashMap<>();
    for (PlanInbox.Message message : messages) {
      StoredPlan known = stored.get(message);
      if (known == null) {
        Plan plan = Plan.fromJson(message.json().text());
        Sql sql =
            statement
                .filter(own -> alone && !message.nested())
                .orElseGet(() -> Sql.of(plan.queryText()));
        known = new StoredPlan(message.json(), catalog.origin(plan, sql, Optional.empty(), ""));
        stored.put(message, known);
        if (!message.nested()) { // A function may have settings of its own.
          sessionSettings = plan.settings();
        }
      }
      plans.add(known);
    }
  }

  /** Adds each statement's plan by EXPLAIN, and gives the reason if one cannot be had. */
  Optional<String> addExplained(List<Sql> parts, List<StatementKind> kinds) {
    if (kinds.contains(StatementKind.FILL) || kinds.contains(StatementKind.OTHER)) {
      return Optional.of(
          "EXPLAIN cannot repeat it once it, or a statement beside it, has changed the session or the schema");
    }
    for (int at = 0; at < parts.size(); at++) {
      if (kinds.get(at) == StatementKind.QUERY) {
        Sql part = parts.get(at);
        Plan plan;
        try {
          Sql asRun = ranGeneric(part) ? part.withGenericPlan() : part;
          plan =
              Trial.ofPlan(
                  connection, asRun, trial -> new Explainer(connection).planned(trial, asRun));
        } catch (SQLException | SetupException e) {
          return Optional.of(
              "EXPLAIN could not repeat it: " + Text.brief(String.valueOf(e.getMessage()), 200));
        }
        if (RecordedBind.anyIsLost(part)
            && plan.nodes().stream().anyMatch(node -> node.has(Qual.ONE_TIME_FILTER))) {
          return Optional.of("its condition has a stream for a bind, which cannot be read twice");
        }
        PlanOrigin origin = plan.origin().orElseThrow();
        plans.add(new StoredPlan(PackedJson.of(origin.json()), origin));
        sessionSettings = plan.settings();
      }
    }
    return Optional.empty();
  }

  List<StoredPlan> all() {
    return plans;
  }

  /** The planner's settings that the session had changed. */
  Map<String, String> sessionSettings() {
    return sessionSettings;
  }

  private boolean ranGeneric(Sql sql) throws SQLException {
    return !sql.binds().isEmpty()
        && Jdbc.number(connection, RAN_GENERIC, Statements.single(sql).strip()) > 0;
  }
}
