package io.github.planfacts.audit.judging;

import io.github.planfacts.SetupException;
import io.github.planfacts.audit.rules.WasteFinder;
import io.github.planfacts.audit.waste.Cost;
import io.github.planfacts.audit.waste.DatabaseQuestions;
import io.github.planfacts.audit.waste.ServerQuestions;
import io.github.planfacts.audit.waste.Waste;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.capture.Captured;
import io.github.planfacts.sql.capture.StoredPlan;
import io.github.planfacts.sql.session.Session;
import io.github.planfacts.sql.statement.StatementKind;
import io.github.planfacts.sql.statement.StatementPattern;
import io.github.planfacts.sql.trial.Trial;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;

/**
 * The audit of all that a block of code ran. Each distinct statement is run again, on another
 * connection.
 */
public final class CaptureAudit {
  private CaptureAudit() {}

  public static AuditResult of(Captured captured, Configuration configuration) {
    Map<List<Object>, Captured.Execution> heaviest = new LinkedHashMap<>();
    for (Captured.Execution execution : captured.executions()) {
      List<String> shapes = plans(execution).map(Plan::shape).distinct().toList();
      heaviest.merge(
          List.of(StatementPattern.of(execution.statement().text()), execution.role(), shapes),
          execution,
          (one, other) -> buffers(other) > buffers(one) ? other : one);
    }
    List<AuditResult> results = new ArrayList<>();
    try (Session session = Session.open(captured.source(), configuration)) {
      FewRows fewRows = new FewRows(session, configuration);
      for (Captured.Execution execution : heaviest.values()) {
        Sql sql =
            execution
                .role()
                .map(role -> execution.statement().with("role", role))
                .orElse(execution.statement());
        List<Plan> plans = plans(execution).toList();
        AuditResult onRows = of(execution, sql, session);
        results.add(plans.isEmpty() ? onRows : fewRows.complete(sql, onRows, plans));
      }
    }
    return new AuditResult(
        results.stream().flatMap(result -> result.findings().stream()).toList(),
        results.stream().flatMap(result -> result.blindSpots().stream()).distinct().toList(),
        false,
        false);
  }

  /**
   * The rows may be gone by now, or not committed yet. So if a second run shows no waste, the plans
   * of the first are judged too.
   */
  private static AuditResult of(Captured.Execution execution, Sql sql, Session session) {
    List<NestedStatement> plans = NestedStatement.among(plans(execution));
    boolean isBlind = execution.blindSpot().isPresent();
    if (isBlind && StatementKind.of(sql) == StatementKind.CALL) {
      return unseen("the statements inside " + Text.brief(Passwords.masked(sql.text()), 80));
    }
    boolean callsUnseen = isBlind && callsOwnFunction(execution, session);
    if (!callsUnseen && plans(execution).allMatch(plan -> plan.scans().isEmpty())) {
      return isBlind ? unseenTriggers(execution, session) : AuditResult.none();
    }
    String obstacle = "the statement did not do the same work again on another connection";
    AuditResult again = AuditResult.none();
    try {
      again = StatementAudit.of(session, sql, Request.CAPTURED);
      // Only the first statement of a batch is run again.
      if (again.sawWaste() || (again.readRows() && isBlind && plans.size() <= 1)) {
        return again;
      }
    } catch (SetupException e) {
      obstacle = "the statement could not be run again";
      again = callsUnseen ? unseen("what the statement's functions read") : again;
    }
    String why = obstacle;
    AuditResult first =
        session.lend(
            sql,
            connection ->
                StatementAudit.ofCaptured(
                    connection, sql, asCaptured(connection, sql, plans), why));
    return isBlind ? first.plus(again).plus(unseenTriggers(execution, session)) : first;
  }

  private static Execution asCaptured(
      BaseConnection connection, Sql sql, List<NestedStatement> plans) throws SQLException {
    DatabaseQuestions database = new ServerQuestions(connection);
    return Trial.ofPlan(
        connection,
        Questions.underConditionsOf(sql),
        trial -> {
          List<Waste> wastes = new ArrayList<>();
          List<String> unknown = new ArrayList<>();
          for (NestedStatement plan : plans) {
            WasteFinder finder = new WasteFinder(plan.plan(), sql.text(), plan.calls());
            wastes.addAll(plan.isOf(sql) ? finder.wastes(database) : plan.wastes(database));
            finder.unknownTable(database).ifPresent(unknown::add);
          }
          Plan first = plans.get(0).plan();
          return new Execution(
              first.isExecuted() ? Execution.Basis.MEASURED : Execution.Basis.ESTIMATED,
              first,
              plans.stream().map(NestedStatement::cost).reduce(Cost.NONE, Cost::plus),
              wastes,
              unknown.stream()
                  .findFirst()
                  .map(
                      "The table %s is temporary, gone, or not committed yet, so another connection cannot judge how it was read. Commit it first."
                          ::formatted));
        });
  }

  private static boolean callsOwnFunction(Captured.Execution execution, Session session) {
    return session.lend(
        execution.statement(),
        connection -> HiddenWork.callsOwnFunction(plans(execution), connection));
  }

  private static AuditResult unseenTriggers(Captured.Execution execution, Session session) {
    return plans(execution)
        .flatMap(
            plan ->
                session
                    .lend(
                        execution.statement(),
                        connection -> HiddenWork.tableWithTriggers(plan, connection))
                    .stream())
        .findFirst()
        .map(
            table ->
                unseen(
                    "what the triggers and foreign keys of "
                        + table
                        + " read for a change that cannot be repeated"))
        .orElse(AuditResult.none());
  }

  private static AuditResult unseen(String what) {
    return AuditResult.unjudged("Only a superuser with auto_explain can see " + what + ".");
  }

  private static Stream<Plan> plans(Captured.Execution execution) {
    return execution.plans().stream().map(StoredPlan::plan);
  }

  private static long buffers(Captured.Execution execution) {
    return plans(execution).mapToLong(plan -> plan.root().buffers().orElse(0)).sum();
  }
}
