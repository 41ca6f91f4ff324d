package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.waste.FilterShares;
import io.github.planfacts.audit.waste.ServerQuestions;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.trial.Trial;
import java.sql.SQLException;
import java.time.Duration;
import org.postgresql.core.BaseConnection;

/** Asks the database what the rules need to know of a waste. */
record WasteDetails(BaseConnection connection, boolean hasRows, Sql sql, Duration limit) {
  /**
   * Adds what the rules need: which columns are long, and which of the scan's tests throw its rows
   * away.
   */
  Waste addTo(Waste found, Execution of) throws SQLException {
    Waste waste =
        found.with(found.scan().withLongColumns(new LongValues(connection, sql).in(found.scan())));
    if (waste.scan().discarding().size() < 2) {
      return waste;
    }
    Jdbc.Call<Waste> question =
        () -> {
          Jdbc.execute(connection, Executor.limits(limit));
          return new FilterShares(
                  new ServerQuestions(connection),
                  hasRows && of.basis() == Execution.Basis.MEASURED)
              .addTo(waste);
        };
    return sql.conditions().sizes().isPresent()
        ? Trial.ofPlan(connection, sql, trial -> question.call())
        : Trial.ofExecution(
            connection, Questions.underConditionsOf(sql), EvidenceListener.NONE, trial -> question);
  }
}
