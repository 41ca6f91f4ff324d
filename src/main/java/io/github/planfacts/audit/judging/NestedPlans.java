package io.github.planfacts.audit.judging;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.explain.AutoExplain;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.sql.trial.Trial;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.postgresql.core.BaseConnection;

/**
 * Gets the plans of the statements that another sets off, by running it again under auto_explain.
 */
record NestedPlans(Trial trial, Sql target, String ending) {
  /** Every plan is a message that the driver holds, so a run with all of them has to be short. */
  private static final Duration SAMPLE = Duration.ofMillis(300);

  /** Empty if the role that logged in may not load auto_explain. */
  Optional<List<NestedStatement>> read(Duration limit) throws SQLException {
    List<SQLWarning> messages = new ArrayList<>();
    Optional<Boolean> ended = run("0", SAMPLE, messages);
    if (ended.isPresent() && !ended.get()) {
      run("1", limit, messages);
    }
    return ended.map(
        any ->
            NestedStatement.among(
                messages.stream()
                    .flatMap(message -> AutoExplain.json(message).stream())
                    .map(Plan::fromJson)
                    .filter(
                        plan ->
                            !plan.queryText()
                                .strip()
                                .matches("(?s)(EXPLAIN|PREPARE planfacts_).*"))));
  }

  /** Returns whether the statement ran to its end. */
  private Optional<Boolean> run(String fewestMillis, Duration limit, List<SQLWarning> messages)
      throws SQLException {
    BaseConnection connection = trial.connection();
    return Subtransaction.attempt(
        connection,
        () -> {
          String role = Jdbc.text(connection, "SHOW role");
          Jdbc.execute(connection, "SET LOCAL ROLE NONE; LOAD 'auto_explain'");
          AutoExplain.set(
              connection,
              AutoExplain.settings(
                  Map.of(
                      "log_nested_statements",
                      "on",
                      "log_timing",
                      "off",
                      "log_settings",
                      "off",
                      "log_min_duration",
                      fewestMillis)),
              true);
          Jdbc.text(connection, "SELECT set_config('role', ?, true)", role);
          Jdbc.execute(connection, Executor.limits(limit));
          try (PreparedStatement statement =
              Statements.prepare(
                  connection,
                  Trial.STILL_OPEN
                      + "EXPLAIN (ANALYZE, TIMING OFF) "
                      + target.text()
                      + "\n; "
                      + ending,
                  target.binds())) {
            try {
              statement.execute();
              return true;
            } catch (SQLException e) {
              return !Executor.wasStopped(e);
            } finally {
              messages.addAll(AutoExplain.chain(statement.getWarnings()));
            }
          }
        });
  }
}
