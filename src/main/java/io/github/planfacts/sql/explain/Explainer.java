package io.github.planfacts.sql.explain;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.text.Totals;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.ExplainOption;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.catalog.CatalogReader;
import io.github.planfacts.sql.statement.StatementKind;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.sql.trial.Trial;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.postgresql.core.BaseConnection;

/** Gets a statement's plan from the server, with its {@link PlanOrigin}. */
public final class Explainer {
  private static final String JSON = "FORMAT JSON, VERBOSE, SETTINGS";
  private static final int FIRST_VERSION_WITH_IO = 19;

  private final BaseConnection connection;
  private CatalogReader catalog;

  public Explainer(BaseConnection connection) {
    this.connection = connection;
    this.catalog = new CatalogReader(connection);
  }

  private record Output(String rows, List<SQLWarning> messages) {}

  /** Plans the statement. The server's own text takes a second EXPLAIN, and so is a choice. */
  public Plan explain(Sql sql, boolean withText) throws SQLException {
    requirePlan(sql);
    // The usual guard changes nothing and can break nothing, so it needs no trial.
    if (sql.conditions().all().isEmpty()
        && sql.explainOptions().isEmpty()
        && !Subtransaction.isInTransaction(connection)) {
      Optional<Plan> plan = explainAlone(sql, withText);
      if (plan.isPresent()) {
        return plan.get();
      }
    }
    return Trial.ofPlan(
        connection, sql, trial -> withUnpruned(trial, sql, planned(trial, sql, withText)));
  }

  /** Nothing plans the statement beforehand, since that would hide what a first plan costs. */
  public Plan analyze(Sql sql, EvidenceListener listener) throws SQLException {
    requirePlan(sql);
    List<String> options = analyzeOptions(sql, listener);
    return Trial.ofExecution(
        connection,
        sql,
        listener,
        trial -> {
          Sql target = GenericPlan.explainable(trial, sql);
          boolean bothForms = AutoExplain.load(connection);
          return () -> {
            Plan plan =
                bothForms
                    ? analyzeInBothForms(trial, sql, target, options)
                    : analyzeAsJson(trial, sql, target, options);
            return withUnpruned(trial, sql, trial.proved(plan));
          };
        });
  }

  /** The server's own time for planning the statement once. */
  public double planningMillis(Trial trial, Sql sql) throws SQLException {
    return parse(run(trial, "FORMAT JSON, SUMMARY", sql).rows(), sql)
        .planningMillis()
        .orElseThrow();
  }

  /** The server would tell of a syntax error, at a position that counts our EXPLAIN too. */
  private static void requirePlan(Sql sql) throws SQLException {
    if (!StatementKind.isExplainable(sql)) {
      Statements.single(sql);
      throw noPlan(
          sql,
          "Only a query or a change of rows has a plan. Check its first word. Any other statement can be timed, or run with execute.");
    }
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
    boolean wantsMemory =
        sql.explainOptions().contains(ExplainOption.MEMORY)
            && ExplainOption.MEMORY.existsIn(connection.getMetaData().getDatabaseMajorVersion());
    String more = wantsMemory ? ", MEMORY" : "";
    String json = run(trial, JSON + more, target).rows();
    Plan plan = parse(json, sql);
    Optional<String> text =
        withText ? Optional.of(run(trial, "COSTS" + more, target).rows()) : Optional.empty();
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
  private Plan analyzeInBothForms(Trial trial, Sql sql, Sql target, List<String> options)
      throws SQLException {
    Map<String, String> more =
        new HashMap<>(
            Map.of("log_timing", "on", "log_triggers", "on", "log_nested_statements", "off"));
    more.put("log_wal", String.valueOf(options.contains("WAL")));
    if (options.contains("IO")) {
      more.put("log_io", "on");
    }
    Jdbc.execute(connection, String.join("; ", AutoExplain.statements(more, true)));
    Output output = run(trial, String.join(", ", options), target);
    Jdbc.execute(connection, "SET LOCAL auto_explain.log_min_duration = -1");
    String json =
        AutoExplain.ownPlan(output.messages())
            .orElseThrow(
                () ->
                    noPlan(
                        target,
                        "It ran as no plan or as more than one plan, as when a rule rewrites it."));
    Plan plan = parse(Totals.addedTo(json, output.rows(), true), target);
    return described(plan, sql, Optional.of(output.rows()), json);
  }

  private Plan analyzeAsJson(Trial trial, Sql sql, Sql target, List<String> options)
      throws SQLException {
    String json = run(trial, String.join(", ", options) + ", " + JSON, target).rows();
    return described(parse(json, target), sql, Optional.empty(), json);
  }

  private List<String> analyzeOptions(Sql sql, EvidenceListener listener) throws SQLException {
    int major = connection.getMetaData().getDatabaseMajorVersion();
    List<String> options = new ArrayList<>(List.of("ANALYZE", "BUFFERS"));
    if (major >= FIRST_VERSION_WITH_IO) {
      options.add("IO");
    }
    for (ExplainOption option : sql.explainOptions()) {
      if (option.existsIn(major)) {
        options.add(option.name());
      } else {
        listener.onNote(
            "PostgreSQL %s lacks EXPLAIN's option %s, so that figure was not collected."
                .formatted(major, option));
      }
    }
    return options;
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
          List<SQLWarning> messages = AutoExplain.chain(executed.getWarnings());
          return new Output(
              String.join("\n", Jdbc.rowsOf(executed, row -> row.getString(1))), messages);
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
