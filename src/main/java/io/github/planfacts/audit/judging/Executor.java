package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.rules.WasteFinder;
import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.DatabaseQuestions;
import io.github.planfacts.audit.waste.ServerQuestions;
import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.explain.Explainer;
import io.github.planfacts.sql.explain.GenericPlan;
import io.github.planfacts.sql.explain.GenericPlanChoice;
import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.sql.statement.Statements;
import io.github.planfacts.sql.trial.KeptSequences;
import io.github.planfacts.sql.trial.SingleTrip;
import io.github.planfacts.sql.trial.Trial;
import io.github.planfacts.sql.trial.TriedFix;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.postgresql.core.BaseConnection;

/** Runs a statement in a trial, within a limit, and gives its work and its waste. */
final class Executor {
  private static final String ANALYZE =
      "EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, VERBOSE, FORMAT JSON) ";
  private static final String FIRE_DEFERRED = "SET CONSTRAINTS ALL IMMEDIATE";

  private final BaseConnection connection;
  private final DatabaseQuestions database;
  private final boolean hasRows;
  private final boolean hasRun;
  private final Set<String> sequences;

  /** Firing deferred triggers in a caller's transaction would fire the caller's too. */
  private final String ending;

  Executor(BaseConnection connection, boolean hasRows, boolean hasRun, Set<String> sequences) {
    this.hasRun = hasRun;
    this.sequences = sequences;
    this.connection = connection;
    this.database = new ServerQuestions(connection);
    this.hasRows = hasRows;
    this.ending = Subtransaction.isIdle(connection) ? FIRE_DEFERRED : "";
  }

  /**
   * A query that sets the limits, and gives the session's plan_cache_mode. Workers would share the
   * same work, and keep their part of it out of this session's counters.
   */
  static String limits(Duration limit) {
    return "SELECT current_setting('plan_cache_mode'), set_config('statement_timeout', '"
        + Math.max(1, limit.toMillis())
        + "', true), set_config('lock_timeout', '"
        + Math.max(1, limit.toMillis() / 2)
        + "', true), set_config('max_parallel_workers_per_gather', '0', true), set_config('jit', 'off', true)";
  }

  static boolean wasStopped(SQLException e) {
    return !(e instanceof TriedFix.Failure)
        && List.of("57014", "55P03").contains(String.valueOf(e.getSQLState()));
  }

  /**
   * A statement's plan for its binds, and whether the server may come to run its generic plan
   * instead.
   */
  record Custom(Execution execution, boolean mayBeReplaced) {}

  /** Without rows, one trial tells both. */
  Custom custom(Sql sql, Duration limit) throws SQLException {
    boolean hasBinds = !sql.binds().isEmpty();
    if (hasRows) {
      Execution execution = run(sql, limit);
      return new Custom(
          execution,
          hasBinds
              && GenericPlanChoice.mayReplace(connection, sql, execution.plan(), Questions.LIMITS));
    }
    Custom own =
        Trial.ofPlan(
            connection,
            sql,
            trial -> {
              Execution planned = estimated(trial, sql, Execution.Basis.ESTIMATED);
              return new Custom(
                  planned, hasBinds && GenericPlanChoice.mayReplace(trial, sql, planned.plan()));
            });
    return new Custom(new ImpliedWork(connection, sql).addTo(own.execution), own.mayBeReplaced);
  }

  Execution run(Sql sql, Duration limit) throws SQLException {
    if (!hasRows) {
      Execution own =
          Trial.ofPlan(connection, sql, trial -> estimated(trial, sql, Execution.Basis.ESTIMATED));
      // The searches of foreign keys do not depend on the statement's own conditions.
      boolean isInAnotherShape = sql.conditions().sizes().flatMap(SizeSource::shape).isPresent();
      return isInAnotherShape ? own : new ImpliedWork(connection, sql).addTo(own);
    }
    try {
      Optional<Execution> plain =
          sequences.isEmpty() && SingleTrip.suits(connection, sql)
              ? plain(sql, limit)
              : Optional.empty();
      Execution own = plain.isPresent() ? plain.get() : counted(sql, limit);
      return hasRun ? own : new NoOpUpdates(connection, sql).countedIn(own, limit);
    } catch (SQLException e) {
      if (!wasStopped(e)) {
        throw e;
      }
      // Its time may have gone into a trigger or a function, which a shorter run shows as well.
      return counted(sql, limit.dividedBy((long) Cost.GAIN));
    }
  }

  WasteDetails detailsOf(Sql sql, Duration limit) {
    return new WasteDetails(connection, hasRows, sql, limit);
  }

  private Execution counted(Sql sql, Duration limit) throws SQLException {
    return Trial.ofExecution(
        connection, sql, EvidenceListener.NONE, trial -> () -> counted(trial, sql, limit));
  }

  /** The quick way for the usual statement. It is empty if the plan may not show all the work. */
  private Optional<Execution> plain(Sql sql, Duration limit) throws SQLException {
    Statements.single(sql);
    String question = Code.of(sql.text()).mayWrite() ? HiddenWork.ANY_DEFERRED_TRIGGER + "; " : "";
    List<String> answers =
        SingleTrip.run(
            connection, question + limits(limit) + "; " + ANALYZE + sql.text(), sql.binds());
    Plan plan = Explainer.parse(answers.get(answers.size() - 1), sql);
    if (answers.contains("true")
        || answers.contains("force_generic_plan")
        || HiddenWork.isPossible(plan, connection)) {
      return Optional.empty();
    }
    Optional<Cost> slight = Thresholds.costIfSlight(plan);
    if (slight.isPresent()) {
      return Optional.of(
          new Execution(Execution.Basis.MEASURED, plan, slight.get(), List.of(), Optional.empty()));
    }
    WasteFinder finder = new WasteFinder(plan, sql.text(), 1);
    List<Waste> wastes =
        finder.isClear()
            ? List.of()
            : Subtransaction.run(
                connection,
                () -> {
                  Jdbc.execute(connection, Questions.LIMITS);
                  return finder.wastes(database);
                });
    return Optional.of(
        new Execution(Execution.Basis.MEASURED, plan, finder.cost(), wastes, Optional.empty()));
  }

  private static String analyze(Trial trial, Sql target) throws SQLException {
    return trial.run(
        Sql.of(ANALYZE + target.text(), target.binds().toArray()),
        executed -> Jdbc.rowsOf(executed, row -> row.getString(1)).get(0));
  }

  /** With the work of triggers, foreign keys and functions, which a plan leaves out. */
  private Execution counted(Trial trial, Sql sql, Duration limit) throws SQLException {
    if (!sequences.isEmpty()) {
      KeptSequences.in(trial, sequences);
      Jdbc.execute(connection, Questions.LIMITS);
    }
    Sql target = GenericPlan.explainable(trial, sql);
    TransactionCounters before = TransactionCounters.read(connection);
    Optional<Plan> executed = executed(trial, target, limit);
    TransactionCounters counters = TransactionCounters.read(connection).since(before);
    Jdbc.execute(connection, Questions.LIMITS);
    Execution own;
    if (executed.isPresent()) {
      WasteFinder finder = new WasteFinder(executed.get(), sql.text(), 1);
      own =
          new Execution(
              Execution.Basis.MEASURED,
              executed.get(),
              finder.cost(),
              finder.wastes(database),
              Optional.empty());
    } else {
      own = estimated(trial, sql, Execution.Basis.STOPPED);
    }
    List<TransactionCounters.Count> hidden = counters.heavyBeyond(own.plan());
    // Estimates are of the whole statement, and the counters only of the part that ran.
    boolean isMostlyHidden =
        executed.isEmpty()
            && 2 * hidden.stream().mapToDouble(TransactionCounters.Count::rows).sum()
                > counters.cost().rows();
    Cost cost = isMostlyHidden ? counters.cost() : own.cost().atLeast(counters.cost());
    if (hidden.isEmpty()) {
      return new Execution(own.basis(), own.plan(), cost, own.wastes(), Optional.empty());
    }
    Optional<List<NestedStatement>> seen = new NestedPlans(trial, target, ending).read(limit);
    List<NestedStatement> nested =
        new ArrayList<>(
            seen.map(sample -> scaled(sample, counters.cost().rows() - own.cost().rows()))
                .orElse(List.of()));
    List<String> unseen = new ArrayList<>();
    for (TransactionCounters.Count count :
        seen.isPresent() ? List.<TransactionCounters.Count>of() : hidden) {
      if (!nested.addAll(ForeignKeyChecks.behind(count, counters, connection))) {
        unseen.add(Text.withUnit(Text.grouped(count.rows()), "rows") + " of " + count.name());
      }
    }
    List<Waste> wastes = new ArrayList<>();
    for (NestedStatement statement : nested) {
      wastes.addAll(statement.wastes(database));
    }
    wastes.addAll(
        own.wastes().stream()
            .filter(waste -> wastes.isEmpty() || !(waste.loss() instanceof Waste.Overrun))
            .toList());
    return new Execution(
        own.basis(),
        own.plan(),
        cost,
        wastes,
        Optional.of(
                "Its functions or triggers read "
                    + String.join(" and ", unseen)
                    + ", and only a superuser with auto_explain can see whether they had to.")
            .filter(any -> !unseen.isEmpty()));
  }

  /** The plans may be a sample, and the counters are whole. */
  private static List<NestedStatement> scaled(List<NestedStatement> sample, double rowsInAll) {
    double sampled = sample.stream().mapToDouble(statement -> statement.cost().rows()).sum();
    return sample.stream()
        .map(
            statement -> statement.times(Math.max(1, Math.floor(rowsInAll / Math.max(1, sampled)))))
        .toList();
  }

  /** Empty if it was stopped. Its effects are undone, and its counters stay. */
  private Optional<Plan> executed(Trial trial, Sql target, Duration limit) throws SQLException {
    try {
      return Subtransaction.run(
          connection,
          () -> {
            Jdbc.execute(connection, limits(limit));
            Plan plan = Explainer.parse(analyze(trial, target), target);
            fireDeferredTriggers();
            return Optional.of(plan);
          });
    } catch (SQLException e) {
      if (!wasStopped(e)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** A deferred constraint may well be broken until a later statement mends it. */
  private void fireDeferredTriggers() throws SQLException {
    try {
      Jdbc.execute(connection, ending);
    } catch (SQLException e) {
      if (wasStopped(e) || connection.isClosed()) {
        throw e;
      }
    }
  }

  private Execution estimated(Trial trial, Sql sql, Execution.Basis basis) throws SQLException {
    Jdbc.execute(connection, Questions.LIMITS);
    Plan plan = new Explainer(connection).planned(trial, sql);
    WasteFinder finder = new WasteFinder(plan, sql.text(), 1);
    List<Waste> wastes = finder.wastes(database);
    Optional<Waste> overrun =
        basis == Execution.Basis.STOPPED && wastes.isEmpty()
            ? finder.overrun(database)
            : Optional.empty();
    return new Execution(
        basis, plan, finder.cost(), overrun.map(List::of).orElse(wastes), Optional.empty());
  }
}
