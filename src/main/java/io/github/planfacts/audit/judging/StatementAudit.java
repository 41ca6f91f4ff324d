package io.github.planfacts.audit.judging;

import io.github.planfacts.SetupException;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.TableContent;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.session.Session;
import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.sql.sizes.SizingSeries;
import io.github.planfacts.sql.statement.StatementKind;
import java.sql.SQLException;
import java.time.Duration;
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

  private final BaseConnection connection;
  private final Duration limit;
  private final boolean wantsRisks;

  private final Executor executor;

  /** The plan is that for the statement's binds. */
  record Examined(AuditResult result, Plan plan) {}

  private StatementAudit(
      BaseConnection connection, Request request, boolean executes, Set<String> sequences) {
    this.connection = connection;
    this.limit = request.limit();
    this.wantsRisks = request.wantsRisks();

    this.executor = new Executor(connection, executes, request.hasRun(), sequences);
  }

  public static AuditResult of(Session session, Sql sql, Request request) {
    return withPlan(session, sql, request).result();
  }

  static Examined withPlan(Session session, Sql sql, Request request) {
    if (StatementKind.of(sql) == StatementKind.CALL) {
      throw new SetupException(
          "A CALL or a DO has no plan of its own. Audit the statements inside it, or run it in a capture as a superuser, which sees them.");
    }
    TableContent content = session.contentFor(sql);
    Examined examined = examine(session, sql, request, content);
    Optional<String> unseenCode =
        session.lend(
            sql,
            connection ->
                content.hasRows()
                    ? new BlindSpots(connection, sql).ofCodeOnFewRows(examined.plan())
                    : new BlindSpots(connection, sql)
                        .ofCodeThatIsNotRun(examined.plan(), content.where()));
    return new Examined(examined.result().blindTo(unseenCode), examined.plan());
  }

  /** At a size, without regard to the functions and triggers that the statement runs. */
  static AuditResult ofPlans(Session session, Sql sized) {
    return examine(session, sized, Request.CAPTURED, TableContent.AT_A_SIZE).result();
  }

  private static Examined examine(Session session, Sql sql, Request request, TableContent content) {
    Set<String> sequences =
        content.hasRows() && !Code.of(sql.text()).isPlainQuery()
            ? session.lend(
                sql,
                connection ->
                    Questions.ofCatalog(
                        connection, sql, () -> UserCode.sequencesOf(connection, sql.text())))
            : Set.of();
    return session.planning(
        sql,
        (db, placed) ->
            db.lend(
                placed,
                connection ->
                    new StatementAudit(connection, request, content.hasRows(), sequences)
                        .inASeries(placed, content)));
  }

  /**
   * Its many trials at a size share their files, unless they do so with other statements already.
   */
  private Examined inASeries(Sql sql, TableContent content) throws SQLException {
    Optional<SizeSource> alone = sql.conditions().sizes().filter(sizes -> sizes.series().isEmpty());
    try (SizingSeries series = new SizingSeries()) {
      return ofBothPlans(
          alone.map(sizes -> sql.under(sql.conditions().withSizes(sizes.in(series)))).orElse(sql),
          content);
    }
  }

  /** Judges an execution that cannot be repeated, so nothing is tried. */
  static AuditResult ofCaptured(
      BaseConnection connection, Sql sql, Execution execution, String obstacle)
      throws SQLException {
    return new StatementAudit(connection, Request.CAPTURED, false, Set.of())
        .judge(sql, execution, false, Optional.of(obstacle));
  }

  private Examined ofBothPlans(Sql sql, TableContent content) throws SQLException {
    Optional<String> obstacle =
        content == TableContent.STAND_IN
            ? Optional.of("a stand-in has no rows to index")
            : Optional.empty();
    Executor.Custom first = executor.custom(sql, limit);
    Execution custom = first.execution();
    sql.conditions()
        .sizes()
        .ifPresent(sizes -> Session.tellOnce(sizes, PlanOrigin.notesOf(custom.plan())));
    AuditResult result =
        judge(sql, custom, false, obstacle)
            .blindTo(BlindSpots.ofForeignTables(custom.plan()))
            .blindTo(BlindSpots.ofTemporaryTables(custom.plan()).filter(any -> !content.hasRows()));
    if (first.mayBeReplaced()) {
      Sql generic = sql.withGenericPlan();
      result = result.plus(judge(generic, executor.run(generic, limit), true, obstacle));
    }
    return new Examined(
        new OtherData(connection, executor, sql, custom).addTo(result, wantsRisks), custom.plan());
  }

  private AuditResult judge(
      Sql sql, Execution execution, boolean isGeneric, Optional<String> obstacle)
      throws SQLException {
    List<AuditResult.Item> findings =
        new Judge(new Prover(executor, sql, limit, execution, List.of(), obstacle), List.of())
            .conclusions().stream()
                .map(
                    conclusion ->
                        new FindingText(conclusion, sql, limit, isGeneric, Optional.empty()).item())
                .toList();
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
}
