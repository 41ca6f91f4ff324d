package io.github.planfacts.audit.judging;

import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.trial.Trial;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.postgresql.core.BaseConnection;

/** Runs the audit's own questions to a database, each in a trial and within a limit. */
final class Questions {
  static final String LIMITS = Executor.limits(Duration.ofSeconds(10));

  private Questions() {}

  /** Asks under all the statement's conditions. */
  static <T> T inTrial(BaseConnection connection, Sql sql, Trial.Body<T> question)
      throws SQLException {
    return Trial.ofPlan(
        connection,
        sql,
        trial -> {
          Jdbc.execute(connection, LIMITS);
          return question.run(trial);
        });
  }

  /** Asks the catalog, under only the statement's role and search path. */
  static <T> T ofCatalog(BaseConnection connection, Sql sql, Jdbc.Call<T> question)
      throws SQLException {
    Sql asked = Sql.of("SELECT");
    for (Map.Entry<String, String> setting : sql.conditions().settings().entrySet()) {
      if (setting.getKey().matches("(?i)role|search_path")) {
        asked = asked.with(setting.getKey(), setting.getValue());
      }
    }
    return inTrial(connection, asked, trial -> question.call());
  }

  /** What has the statement's role and settings, and asks nothing of its tables' sizes. */
  static Sql underConditionsOf(Sql sql) {
    return Sql.of("SELECT").under(sql.conditions().withoutGrowth());
  }
}
