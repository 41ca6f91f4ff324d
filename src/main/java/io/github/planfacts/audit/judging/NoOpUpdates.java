package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.ServerQuestions;
import io.github.planfacts.audit.waste.TableScan;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.Write;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.trial.Trial;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.postgresql.core.BaseConnection;

/** Finds the rows that a statement writes with the values that they hold. No plan shows those. */
record NoOpUpdates(BaseConnection connection, Sql sql) {
  /** To write fewer rows takes hardly longer than a round trip. */
  private static final double FEWEST_ROWS = 200;

  /** What a new version of a row takes in its table and two indexes. */
  private static final double BUFFERS_A_ROW = 6;

  /** This is empty unless the plan is that of a large UPDATE or upsert. */
  Optional<Assignments> in(Plan plan) {
    return Write.of(plan.root())
        .filter(write -> write.operation().equals("Update") || write.isUpsert())
        .filter(any -> Change.rowsOf(plan.root(), plan) >= FEWEST_ROWS)
        .flatMap(any -> Assignments.of(sql));
  }

  /** Counts them. The statement must not have run before, since its own work would count. */
  Execution countedIn(Execution execution, Duration limit) throws SQLException {
    Assignments assignments = in(execution.plan()).orElse(null);
    if (assignments == null) {
      return execution;
    }
    Sql count = assignments.unchanged();
    Optional<Long> same =
        Trial.ofExecution(
            connection,
            Questions.underConditionsOf(sql),
            EvidenceListener.NONE,
            trial ->
                () ->
                    Subtransaction.attempt(
                        connection,
                        () -> {
                          Jdbc.execute(
                              connection,
                              Executor.limits(limit) + "; SET LOCAL transaction_read_only = on");
                          return trial.run(
                              count, done -> Jdbc.rowsOf(done, row -> row.getLong(1)).get(0));
                        }));
    return same.isEmpty() || same.get() < FEWEST_ROWS
        ? execution
        : with(execution, assignments, (double) same.get());
  }

  /** The execution with the waste of so many rows. */
  Execution with(Execution execution, Assignments assignments, double same) throws SQLException {
    Plan plan = execution.plan();
    PlanNode change = plan.root();
    double rows = Math.max(same, Change.rowsOf(change, plan));
    double writing =
        plan.isExecuted()
            ? RowFlow.of(plan).buffers(change)
                - change.inputs().stream().mapToLong(input -> input.buffers().orElse(0)).sum()
            : BUFFERS_A_ROW * rows;
    TableScan target =
        Questions.ofCatalog(
                connection,
                sql,
                () -> TableScan.allOf(List.of(change), plan, new ServerQuestions(connection)))
            .get(change);
    Cost done = plan.isExecuted() ? execution.cost() : execution.cost().plus(new Cost(0, writing));
    // A buffer that is written costs far more than one that is read, so half of them are most of
    // the work.
    Cost ofWriting = 2 * writing >= done.buffers() ? done : new Cost(rows, writing);
    return target == null
        ? execution
        : execution.wasting(
            done,
            new Waste(
                target,
                new Waste.SameValues(same, assignments.guard()),
                done,
                ofWriting.times(same / rows),
                rows - same,
                1,
                Optional.empty()));
  }
}
