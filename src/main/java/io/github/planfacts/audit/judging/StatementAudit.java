package io.github.planfacts.audit.judging;

import io.github.planfacts.SetupException;
import io.github.planfacts.audit.rules.Candidate;
import io.github.planfacts.audit.rules.WasteFinder;
import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.FilterShares;
import io.github.planfacts.audit.waste.ServerQuestions;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.TableContent;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.explain.Explainer;
import io.github.planfacts.sql.explain.GenericPlan;
import io.github.planfacts.sql.explain.GenericPlanChoice;
import io.github.planfacts.sql.session.Session;
import io.github.planfacts.sql.statement.StatementKind;
import io.github.planfacts.sql.trial.SingleTrip;
import io.github.planfacts.sql.trial.Trial;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.postgresql.core.BaseConnection;

/**
 * The audit of one statement: of the plan for its binds, and of its generic plan if the server
 * would ever choose that.
 */
public final class StatementAudit {
  /** How long one execution may take, unless the caller says otherwise. */
  public static final Duration LIMIT = Duration.ofSeconds(5);

  /** How long one of our own questions to the database may take. */
  static final Duration QUESTION_LIMIT = Duration.ofSeconds(10);

  private final BaseConnection connection;
  private final Duration limit;
  private final TableContent content;
  private final boolean executes;
  private final Executor executor;

  /** The plan is that for the statement's binds. */
  record Examined(AuditResult result, Plan plan) {}

  private StatementAudit(
      BaseConnection connection,
      Duration limit,
      TableContent content,
      boolean mayExecute,
      Set<String> sequences) {
    this.connection = connection;
    this.limit = limit;
    this.content = content;
    this.executes = mayExecute && content.hasRows();
    this.executor = new Executor(connection, executes, sequences);
  }

  public static AuditResult of(Session session, Sql sql, Duration limit) {
    return withPlan(session, sql, limit).result();
  }

  static Examined withPlan(Session session, Sql sql, Duration limit) {
    if (StatementKind.of(sql) == StatementKind.CALL) {
      throw new SetupException(
          "A CALL or a DO has no plan of its own. Audit the statements inside it, or run it in a capture as a superuser, which sees them.");
    }
    TableContent content = session.contentFor(sql);
    Examined examined = examine(session, sql, limit, content);
    Optional<String> unseenCode =
        session.lend(
            sql,
            connection ->
                content.hasRows()
                    ? new BlindSpots(connection, sql).ofCodeOnFewRows(examined.plan())
                    : new BlindSpots(connection, sql)
                        .ofCodeThatIsNotRun(examined.plan(), content.where()));
    return new Examined(examined.result().plus(AuditResult.blindTo(unseenCode)), examined.plan());
  }

  /** At a size, without regard to the functions and triggers that the statement runs. */
  static AuditResult ofPlans(Session session, Sql sized) {
    return examine(session, sized, LIMIT, TableContent.AT_A_SIZE).result();
  }

  private static Examined examine(Session session, Sql sql, Duration limit, TableContent content) {
    Set<String> sequences =
        content.hasRows() && !Code.of(sql.text()).isPlainQuery()
            ? session.lend(
                sql,
                connection ->
                    new BlindSpots(connection, sql)
                        .ask(() -> UserCode.sequencesOf(connection, sql.text())))
            : Set.of();
    return session.planning(
        sql,
        (db, placed) ->
            db.lend(
                placed,
                connection ->
                    new StatementAudit(connection, limit, content, true, sequences)
                        .ofBothPlans(placed)));
  }

  /** Judges an execution that cannot be repeated, so nothing is tried. */
  static AuditResult ofCaptured(
      Session session, Sql sql, List<NestedStatement> plans, String obstacle) {
    return session.lend(
        sql,
        connection -> {
          List<Waste> wastes =
              Trial.ofPlan(
                  connection,
                  underItsConditions(sql),
                  trial -> {
                    List<Waste> all = new ArrayList<>();
                    for (NestedStatement plan : plans) {
                      all.addAll(
                          plan.isOf(sql)
                              ? new WasteFinder(plan.plan(), sql.text(), plan.calls())
                                  .wastes(new ServerQuestions(connection))
                              : plan.wastes(new ServerQuestions(connection)));
                    }
                    return all;
                  });
          Plan first = plans.get(0).plan();
          Execution execution =
              new Execution(
                  first.isExecuted() ? Execution.Basis.MEASURED : Execution.Basis.ESTIMATED,
                  first,
                  plans.stream().map(NestedStatement::cost).reduce(Cost.NONE, Cost::plus),
                  wastes,
                  unknownTable(connection, plans));
          return new StatementAudit(connection, LIMIT, session.contentFor(sql), false, Set.of())
              .judge(sql, execution, false, Optional.of(obstacle));
        });
  }

  private static Optional<String> unknownTable(
      BaseConnection connection, List<NestedStatement> plans) throws SQLException {
    for (NestedStatement statement : plans) {
      Optional<String> table =
          Subtransaction.run(
              connection,
              () ->
                  new WasteFinder(statement.plan(), statement.text(), statement.calls())
                      .unknownTable(new ServerQuestions(connection)));
      if (table.isPresent()) {
        return Optional.of(
            "The table "
                + table.get()
                + " is temporary, gone, or not committed yet, so another connection cannot judge how it was read. Commit it first.");
      }
    }
    return Optional.empty();
  }

  /** For our own questions, which need the statement's role, settings and search path. */
  private static Sql underItsConditions(Sql sql) {
    return Sql.of("SELECT").under(sql.conditions().withoutGrowth());
  }

  private Examined ofBothPlans(Sql sql) throws SQLException {
    Optional<String> obstacle =
        content == TableContent.STAND_IN
            ? Optional.of("a stand-in has no rows to index")
            : Optional.empty();
    Execution custom = executor.run(sql, limit);
    sql.conditions()
        .sizes()
        .ifPresent(sizes -> Session.tellOnce(sizes, PlanOrigin.notesOf(custom.plan())));
    AuditResult result =
        judge(sql, custom, false, obstacle)
            .plus(AuditResult.blindTo(BlindSpots.ofForeignTables(custom.plan())))
            .plus(
                AuditResult.blindTo(
                    BlindSpots.ofTemporaryTables(custom.plan()).filter(any -> !content.hasRows())));
    if (sql.binds().isEmpty() || !hasAnotherGenericPlan(sql, custom.plan())) {
      return new Examined(result, custom.plan());
    }
    Sql generic = sql.withGenericPlan();
    return new Examined(
        result.plus(judge(generic, executor.run(generic, limit), true, obstacle)), custom.plan());
  }

  private boolean hasAnotherGenericPlan(Sql sql, Plan custom) throws SQLException {
    if (SingleTrip.suits(connection, sql) && isSameUnbound(sql, custom)) {
      return false;
    }
    Sql forced = sql.withGenericPlan();
    Plan generic =
        Trial.ofPlan(
            connection,
            forced,
            trial -> {
              Jdbc.execute(connection, Executor.limits(QUESTION_LIMIT));
              Sql target = GenericPlan.explainable(trial, forced);
              return Explainer.parse(
                  trial.run(
                      Sql.of("EXPLAIN (VERBOSE, FORMAT JSON) " + target.text()),
                      executed -> Jdbc.rowsOf(executed, row -> row.getString(1)).get(0)),
                  sql);
            });
    return !outline(generic).equals(outline(custom))
        && Trial.ofPlan(
            connection, sql, trial -> GenericPlanChoice.isPossible(trial, sql, generic));
  }

  /** A null may be no value for a bind, such as one of a domain that forbids it. */
  private boolean isSameUnbound(Sql sql, Plan custom) throws SQLException {
    try {
      return outline(GenericPlan.unbound(connection, sql, Executor.limits(QUESTION_LIMIT)))
          .equals(outline(custom));
    } catch (SQLException e) {
      if (connection.isClosed()) {
        throw e;
      }
      return false;
    }
  }

  /** The same nodes may still search their indexes by fewer conditions. */
  private static List<String> outline(Plan plan) {
    return plan.nodes().stream()
        .map(node -> node.depth() + " " + node + node.clauses(Qual.INDEX_COND).size())
        .toList();
  }

  private AuditResult judge(
      Sql sql, Execution execution, boolean isGeneric, Optional<String> obstacle)
      throws SQLException {
    List<AuditResult.Item> findings =
        execution.wastes().isEmpty() ? List.of() : findings(sql, execution, isGeneric, obstacle);
    boolean overran = findings.isEmpty() && execution.overran(limit);
    Optional<String> blindSpot =
        execution.blindSpot().isEmpty() && findings.isEmpty()
            ? doubtAfterStop(execution)
            : execution.blindSpot();
    return AuditResult.none()
        .plus(
            new AuditResult(
                findings,
                blindSpot.stream().toList(),
                !overran && !execution.wastes().isEmpty(),
                !overran && execution.metRows()));
  }

  /** Why the estimates cannot clear a statement that was stopped, if that is so. */
  private Optional<String> doubtAfterStop(Execution execution) throws SQLException {
    if (execution.overran(limit)) {
      return Optional.of(
          "It was stopped at the audit's limit, though the planner expects little work. It waits for a lock that an open transaction holds, or spends its time in a function.");
    }
    if (execution.basis() == Execution.Basis.STOPPED
        && (execution.hasNestedWaste() || HiddenWork.isExpected(execution.plan(), connection))) {
      return Optional.of(
          "It was stopped at the audit's limit, and the planner's estimates leave out its work in a function or a trigger. Give it more time with stoppingAfter, or run it on fewer rows.");
    }
    return Optional.empty();
  }

  private List<AuditResult.Item> findings(
      Sql sql, Execution execution, boolean isGeneric, Optional<String> obstacle)
      throws SQLException {
    Judge.Inquiry inquiry =
        new Judge.Inquiry() {
          @Override
          public Waste withShares(Waste waste, Execution of) throws SQLException {
            if (waste.scan().discarding().size() < 2) {
              return waste;
            }
            Jdbc.Call<Waste> question =
                () -> {
                  Jdbc.execute(connection, Executor.limits(limit));
                  return new FilterShares(
                          new ServerQuestions(connection),
                          executes && of.basis() == Execution.Basis.MEASURED)
                      .addTo(waste);
                };
            return content == TableContent.AT_A_SIZE
                ? Trial.ofPlan(connection, sql, trial -> question.call())
                : Trial.ofExecution(
                    connection, underItsConditions(sql), EvidenceListener.NONE, trial -> question);
          }

          @Override
          public Prover prover(Execution before, List<Candidate> earlier) {
            return new Prover(executor, sql, limit, before, earlier, obstacle);
          }
        };
    return new Judge(inquiry, execution, List.of())
        .conclusions().stream()
            .map(conclusion -> new FindingText(conclusion, sql, limit, isGeneric).item())
            .toList();
  }
}
