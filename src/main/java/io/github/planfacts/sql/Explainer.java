package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Jdbc;
import io.github.planfacts.internal.Origin;
import io.github.planfacts.internal.PlanText;
import io.github.planfacts.internal.Text;
import io.github.planfacts.plan.Plan;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gets a statement's plan as JSON and as text, with its {@link Origin}. */
final class Explainer {
  private static final String JSON = "FORMAT JSON, VERBOSE, SETTINGS";
  private static final int FIRST_VERSION_WITH_IO = 19;
  private static final String RENDERED =
      "Rendered from the JSON by planfacts: this role or server cannot load auto_explain.\n";
  private static final String JSON_AS_NOTICE =
      """
      SET LOCAL client_min_messages = notice;
      SET LOCAL auto_explain.log_level = notice;
      SET LOCAL auto_explain.log_format = json;
      SET LOCAL auto_explain.log_analyze = on;
      SET LOCAL auto_explain.log_buffers = on;
      SET LOCAL auto_explain.log_timing = on;
      SET LOCAL auto_explain.log_triggers = on;
      SET LOCAL auto_explain.log_verbose = on;
      SET LOCAL auto_explain.log_settings = on;
      SET LOCAL auto_explain.log_nested_statements = off;
      SET LOCAL auto_explain.sample_rate = 1;
      SET LOCAL auto_explain.log_min_duration = 0
      """;
  private static final Pattern TOTAL =
      Pattern.compile("^((?:Planning|Execution) Time): ([\\d.]+) ms$", Pattern.MULTILINE);

  private final Connection connection;
  private @Nullable Boolean autoExplain;
  private @Nullable String server;

  Explainer(Connection connection) {
    this.connection = connection;
  }

  private record Explained(Plan plan, String json, String text) {}

  private record Output(String rows, Optional<String> lastPlanNotice) {}

  Plan explain(Sql sql) throws SQLException {
    return Scope.run(
        connection,
        sql,
        scope -> {
          Sql target = GenericPlan.explainable(scope, sql);
          String json = run(JSON, target).rows();
          return described(sql, new Explained(parse(json, sql), json, run("COSTS", target).rows()));
        });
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
    Jdbc.execute(
        connection, (hasIo() ? "SET LOCAL auto_explain.log_io = on;" : "") + JSON_AS_NOTICE);
    Output output = run(analyzeOptions(), target);
    Jdbc.execute(connection, "SET LOCAL auto_explain.log_min_duration = -1");
    String notice = output.lastPlanNotice().orElseThrow(() -> noPlan(target, "It did not run."));
    String json = notice.substring(notice.indexOf('{'));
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
    return new Explained(plan, json, RENDERED + PlanText.of(plan));
  }

  private String analyzeOptions() throws SQLException {
    return hasIo() ? "ANALYZE, BUFFERS, IO" : "ANALYZE, BUFFERS";
  }

  private boolean hasIo() throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion() >= FIRST_VERSION_WITH_IO;
  }

  private Plan described(Sql sql, Explained explained) throws SQLException {
    Plan plan = explained.plan();
    if (server == null) {
      server = Catalog.server(connection);
    }
    boolean fetchedFromHeap =
        plan.nodes().stream().anyMatch(node -> node.number("Heap Fetches").orElse(0) > 0);
    new Origin(
            sql.name(),
            sql.toString(),
            explained.text(),
            explained.json(),
            server,
            Catalog.relationsOf(connection, plan),
            fetchedFromHeap ? Catalog.oldestSession(connection) : Optional.empty())
        .attachTo(plan);
    return plan;
  }

  private Output run(String options, Sql target) throws SQLException {
    try (PreparedStatement statement =
        Statements.prepare(
            connection, "EXPLAIN (" + options + ") " + target.text(), target.binds())) {
      List<String> lines = Jdbc.list(statement, row -> row.getString(1));
      // A function that runs while the statement is planned sends its own plan, earlier.
      Optional<String> notice = Optional.empty();
      for (SQLWarning next = statement.getWarnings(); next != null; next = next.getNextWarning()) {
        String message = String.valueOf(next.getMessage());
        if (message.startsWith("duration: ") && message.contains("plan:\n{")) {
          notice = Optional.of(message);
        }
      }
      return new Output(String.join("\n", lines), notice);
    }
  }

  private boolean canAutoExplain() throws SQLException {
    if (autoExplain == null) {
      Sql load = Sql.of("LOAD 'auto_explain'");
      try {
        autoExplain =
            Scope.run(
                connection,
                load,
                scope -> {
                  Jdbc.execute(connection, load.text());
                  return true;
                });
      } catch (SQLException e) {
        if (connection.isClosed()) {
          throw e;
        }
        autoExplain = false; // Not allowed, or not installed.
      }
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
