package io.github.planfacts.sql.explain;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.catalog.CatalogReader;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.sql.trial.Trial;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.postgresql.core.BaseConnection;

/** Gets a statement's plan from the server, with its {@link PlanOrigin}. */
public final class Explainer {
  private static final String JSON = "FORMAT JSON, VERBOSE, SETTINGS";
  private static final int FIRST_VERSION_WITH_IO = 19;
  private static final Pattern TOTAL =
      Pattern.compile("^((?:Planning|Execution) Time): ([\\d.]+) ms$", Pattern.MULTILINE);

  private final BaseConnection connection;
  private CatalogReader catalog;

  public Explainer(BaseConnection connection) {
    this.connection = connection;
    this.catalog = new CatalogReader(connection);
  }

  private record Output(String rows, Optional<String> lastPlanNotice) {}

  /** Plans the statement. The server's own text takes a second EXPLAIN, and so is a choice. */
  public Plan explain(Sql sql, boolean withText) throws SQLException {
    // The usual guard changes nothing and can break nothing, so it needs no trial.
    if (sql.conditions().all().isEmpty() && !Subtransaction.isInTransaction(connection)) {
      Optional<Plan> plan = explainAlone(sql, withText);
      if (plan.isPresent()) {
        return plan.get();
      }
    }
    return Trial.ofPlan(
        connection, sql, trial -> withUnpruned(trial, sql, planned(trial, sql, withText)));
  }

  public Plan analyze(Sql sql, EvidenceListener listener) throws SQLException {
    return Trial.ofExecution(
        connection,
        sql,
        listener,
        trial -> {
          Sql target = GenericPlan.explainable(trial, sql);
          // A statement without exactly one plan is refused unexecuted.
          parse(run(trial, JSON, target).rows(), sql);
          boolean bothForms = AutoExplain.load(connection);
          return () -> {
            Plan plan =
                bothForms
                    ? analyzeInBothForms(trial, sql, target)
                    : analyzeAsJson(trial, sql, target);
            return withUnpruned(trial, sql, trial.proved(plan));
          };
        });
  }

  /** The plan in this trial, with its origin and only the partitions that its binds reach. */
  public Plan planned(Trial trial, Sql sql) throws SQLException {
    return planned(trial, sql, false);
  }

  /** The shape that the statement gets in this trial. */
  public String shape(Trial trial, Sql sql) throws SQLException {
    return bare(trial, GenericPlan.explainable(trial, sql)).shape();
  }

  /** The plan of what follows EXPLAIN, without a question to the catalog. */
  public static Plan bare(Trial trial, Sql target) throws SQLException {
    return parse(run(trial, JSON, target).rows(), target);
  }

  private Plan planned(Trial trial, Sql sql, boolean withText) throws SQLException {
    Sql target = GenericPlan.explainable(trial, sql);
    String json = run(trial, JSON, target).rows();
    Plan plan = parse(json, sql);
    Optional<String> text =
        withText ? Optional.of(run(trial, "COSTS", target).rows()) : Optional.empty();
    return trial.labelled(trial.proved(described(plan, sql, text, json)), () -> shape(trial, sql));
  }

  private Plan withUnpruned(Trial trial, Sql sql, Plan plan) throws SQLException {
    if (sql.binds().isEmpty() || !GenericPlan.wasPruned(plan)) {
      return plan;
    }
    String json = run(trial, JSON, GenericPlan.unpruned(trial, sql)).rows();
    Plan whole = described(parse(json, sql), sql, Optional.empty(), json);
    return plan.from(plan.origin().orElseThrow().withUnpruned(whole));
  }

  /** One execution gives both: EXPLAIN returns the text while auto_explain sends the JSON. */
  private Plan analyzeInBothForms(Trial trial, Sql sql, Sql target) throws SQLException {
    Map<String, String> more =
        new HashMap<>(
            Map.of("log_timing", "on", "log_triggers", "on", "log_nested_statements", "off"));
    if (hasIo()) {
      more.put("log_io", "on");
    }
    AutoExplain.set(connection, AutoExplain.settings(more), true);
    Output output = run(trial, analyzeOptions(), target);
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
    return described(plan, sql, Optional.of(output.rows()), json);
  }

  private Plan analyzeAsJson(Trial trial, Sql sql, Sql target) throws SQLException {
    String json = run(trial, analyzeOptions() + ", " + JSON, target).rows();
    return described(parse(json, target), sql, Optional.empty(), json);
  }

  private String analyzeOptions() throws SQLException {
    return hasIo() ? "ANALYZE, BUFFERS, IO" : "ANALYZE, BUFFERS";
  }

  private boolean hasIo() throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion() >= FIRST_VERSION_WITH_IO;
  }

  private Plan described(Plan plan, Sql sql, Optional<String> serversText, String json)
      throws SQLException {
    return plan.from(new CatalogReader(connection).origin(plan, sql, serversText, json));
  }

  /**
   * This is empty if it takes a trial: the session forces generic plans, or the planner calls a
   * function that writes.
   */
  private Optional<Plan> explainAlone(Sql sql, boolean withText) throws SQLException {
    Statements.single(sql);
    String state;
    String json;
    // The driver may name this statement, since EXPLAIN plans for its binds every time.
    try (PreparedStatement statement =
        connection.prepareStatement(
            CatalogReader.STATE
                + ", set_config('transaction_read_only', 'on', true); EXPLAIN ("
                + JSON
                + ") "
                + sql.text())) {
      Statements.bind(statement, sql.binds());
      state = Jdbc.list(statement, row -> row.getString(1)).get(0);
      statement.getMoreResults();
      json = Jdbc.rowsOf(statement, row -> row.getString(1)).get(0);
    } catch (SQLException e) {
      if (!"25006".equals(e.getSQLState())) {
        throw e;
      }
      return Optional.empty();
    }
    Plan plan = parse(json, sql);
    if (GenericPlan.isForced(plan)) {
      return Optional.empty();
    }
    Optional<String> text = Optional.empty();
    if (withText) {
      try (PreparedStatement statement =
          Statements.prepare(connection, "EXPLAIN (COSTS) " + sql.text(), sql.binds())) {
        text = Optional.of(String.join("\n", Jdbc.list(statement, row -> row.getString(1))));
      }
    }
    catalog = catalog.in(state);
    return Optional.of(plan.from(catalog.origin(plan, sql, text, json)));
  }

  private static Output run(Trial trial, String options, Sql target) throws SQLException {
    return trial.run(
        Sql.of("EXPLAIN (" + options + ") " + target.text(), target.binds().toArray()),
        executed -> {
          // A function that runs while the statement is planned sends its own plan, earlier.
          Optional<String> notice =
              AutoExplain.chain(executed.getWarnings()).stream()
                  .flatMap(message -> AutoExplain.json(message).stream())
                  .reduce((earlier, later) -> later);
          return new Output(
              String.join("\n", Jdbc.rowsOf(executed, row -> row.getString(1))), notice);
        });
  }

  /** Reads what EXPLAIN gave for the statement, which has to be one plan. */
  public static Plan parse(String json, Sql sql) {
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
