package io.github.planfacts.guard;

import io.github.planfacts.SetupException;
import io.github.planfacts.assertions.checks.NodeChecks;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.session.Session;
import io.github.planfacts.sql.trial.Conditions;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Predicate;

/** Gets the plans that a guard judges, by EXPLAIN alone or by executing the statement. */
record GuardPlanner(Session session, boolean executes) {
  // The errors of a GROUP BY that leans on a primary key, and of an ON CONFLICT without its index.
  private static final List<String> NEEDS_CONSTRAINT = List.of("42803", "42P10", "42704");

  Plan plan(Sql sql, EvidenceListener listener) {
    return executes ? session.analyze(sql, listener) : session.explain(sql, listener);
  }

  Plan quietly(Sql sql) {
    return plan(sql, EvidenceListener.NONE);
  }

  /**
   * Gives the statement with settings that force an index. A bitmap scan is the one kind that
   * cannot walk a whole index. But it gives no order, so if the claim is false with it, an ordered
   * scan is taken, provided that every scan is then a lookup.
   */
  Sql forced(Sql sql, Predicate<Plan> claim) {
    Sql noSeqScan = sql.with("enable_seqscan", "off");
    Sql bitmaps = noSeqScan.with("enable_indexscan", "off").with("enable_bitmapscan", "on");
    if (claim.test(quietly(bitmaps))) {
      return bitmaps;
    }
    Sql ordered = noSeqScan.with("enable_indexscan", "on").with("enable_sort", "off");
    Plan plan = quietly(ordered);
    return new NodeChecks(plan).hasOnlyLookups() && claim.test(plan) ? ordered : bitmaps;
  }

  Plan without(List<String> indexes, Sql statement, EvidenceListener listener) {
    boolean hides = session.mayHideIndexes(statement);
    Conditions conditions = statement.conditions();
    for (String index : indexes) {
      conditions = hides ? conditions.withHidden(index) : conditions.withDropped(index);
    }
    try {
      return plan(statement.under(conditions), listener);
    } catch (SetupException e) {
      if (hides
          || !(e.getCause() instanceof SQLException cause
              && NEEDS_CONSTRAINT.contains(String.valueOf(cause.getSQLState())))) {
        throw e;
      }
      // The statement cannot even run without them, so all that is left to prove is that the claim
      // can fail.
      return plan(
          statement
              .with("enable_indexscan", "off")
              .with("enable_bitmapscan", "off")
              .with("enable_seqscan", "on"),
          listener);
    }
  }
}
