package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Origin;
import io.github.planfacts.internal.PlanText;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.plan.Plan;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gets a statement's plan as JSON and as text, with its {@link Origin}. */
final class Explainer {
  private static final String JSON = "FORMAT JSON, VERBOSE, SETTINGS";
  private static final int FIRST_VERSION_WITH_IO = 19;
  private static final String RENDERED = "Rendered from the JSON by planfacts.\n";
  private static final Pattern TOTAL =
      Pattern.compile("^((?:Planning|Execution) Time): ([\\d.]+) ms$", Pattern.MULTILINE);

  private final Connection connection;
  private @Nullable Boolean autoExplain;

  Explainer(Connection connection) {
    this.connection = connection;
  }

  private record Explained(Plan plan, String json, String text) {}

  private record Output(String rows, Optional<String> lastPlanNotice) {}

  Plan explain(Sql sql) throws SQLException {
    return sql.growth().isEmpty()
        ? explainAtPresentSize(sql)
        : Enlargement.during(connection, sql, () -> explainAtPresentSize(sql));
  }

  private Plan explainAtPresentSize(Sql sql) throws SQLException {
    // The usual guard needs no scope and no text, and each would cost as much as its EXPLAIN.
    if (!sql.hasConditions() && Journal.current().isEmpty() && !Scope.isInTransaction(connection)) {
      Statements.single(sql);
      String json = run(JSON, sql).rows();
      Plan plan = parse(json, sql);
      if (!GenericPlan.isForced(plan)) {
        return described(sql, new Explained(plan, json, rendered(plan)));
      }
    }
    return Scope.run(
        connection,
        sql,
        scope -> {
          Sql target = GenericPlan.explainable(scope, sql);
          String json = run(JSON, target).rows();
          return described(sql, new Explained(parse(json, sql), json, run("COSTS", target).rows()));
        });
  }

  static String rendered(Plan plan) {
    return RENDERED + PlanText.of(plan);
  }

  Plan analyze(Sql sql) throws SQLException {
    boolean bothForms = canAutoExplain();
    return Caches.run(
        connection,
        sql,
        scope -> {
          Sql target = GenericPlan.explainable(scope, sql);
          // A statement without exactly one plan is refused unexecuted.
          parse(run(JSON, target).rows(), sql);
          return () ->
              described(sql, bothForms ? analyzeInBothForms(target) : analyzeAsJson(target));
        });
  }

  /** The shape that the statement gets in this scope. */
  String shape(Scope scope, Sql sql) throws SQLException {
    return parse(run(JSON, GenericPlan.explainable(scope, sql)).rows(), sql).shape();
  }

  /** One execution gives both: EXPLAIN returns the text while auto_explain sends the JSON. */
  private Explained analyzeInBothForms(Sql target) throws SQLException {
    Map<String, String> more =
        new HashMap<>(
            Map.of("log_timing", "on", "log_triggers", "on", "log_nested_statements", "off"));
    if (hasIo()) {
      more.put("log_io", "on");
    }
    AutoExplain.set(connection, AutoExplain.settings(more), true);
    Output output = run(analyzeOptions(), target);
    Jdbc.execute(connection, "SET LOCAL auto_explain.log_min_duration = -1");
    String json = output.lastPlanNotice().orElseThrow(() -> noPlan(target, "It did not run."));
    // The two totals are in the text alone.
    String totals =
        TOTAL
            .matcher(output.rows())
            .results()
            .map(total -> ",\"" + total.group(1) + "\":" + total.group(2))
            .collect(Collectors.joining());
    Plan plan = parse(json.substring(0, json.lastIndexOf('}')) + totals + "}", target);
    return new Explained(plan, json, output.rows());
  }

  private Explained analyzeAsJson(Sql target) throws SQLException {
    String json = run(analyzeOptions() + ", " + JSON, target).rows();
    Plan plan = parse(json, target);
    return new Explained(plan, json, rendered(plan));
  }

  private String analyzeOptions() throws SQLException {
    return hasIo() ? "ANALYZE, BUFFERS, IO" : "ANALYZE, BUFFERS";
  }

  private boolean hasIo() throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion() >= FIRST_VERSION_WITH_IO;
  }

  private Plan described(Sql sql, Explained explained) throws SQLException {
    return PlanContext.of(connection, List.of(explained.plan()), sql.text())
        .describe(explained.plan(), sql, explained.text(), explained.json());
  }

  private Output run(String options, Sql target) throws SQLException {
    try (PreparedStatement statement =
        Statements.prepare(
            connection, "EXPLAIN (" + options + ") " + target.text(), target.binds())) {
      List<String> lines = Jdbc.list(statement, row -> row.getString(1));
      // A function that runs while the statement is planned sends its own plan, earlier.
      Optional<String> notice =
          AutoExplain.chain(statement.getWarnings()).stream()
              .flatMap(message -> AutoExplain.json(message).stream())
              .reduce((earlier, later) -> later);
      return new Output(String.join("\n", lines), notice);
    }
  }

  private boolean canAutoExplain() throws SQLException {
    if (autoExplain == null) {
      autoExplain = AutoExplain.load(connection);
    }
    return autoExplain;
  }

  private static Plan parse(String json, Sql sql) {
    try {
      return Plan.fromJson(json);
    } catch (IllegalArgumentException e) {
      throw noPlan(sql, String.valueOf(e.getMessage()));
    }
  }

  private static SetupException noPlan(Sql sql, String why) {
    return new SetupException("No single plan for " + Text.brief(sql.text(), 200) + "\n" + why);
  }
}
