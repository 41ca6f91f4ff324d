package io.github.planfacts.internal.audit;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.capture.StatementKind;
import io.github.planfacts.internal.config.Configuration;
import io.github.planfacts.internal.explain.Explainer;
import io.github.planfacts.internal.jdbc.Jdbc;
import io.github.planfacts.internal.nodes.Nodes;
import io.github.planfacts.internal.session.Session;
import io.github.planfacts.internal.sizes.Name;
import io.github.planfacts.internal.sizes.SizeSource;
import io.github.planfacts.internal.trial.Conditions;
import io.github.planfacts.internal.trial.Trial;
import io.github.planfacts.internal.waste.Flow;
import io.github.planfacts.internal.waste.Thresholds;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.sql.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.postgresql.core.BaseConnection;

/**
 * Makes "no findings" mean something on a table of ten rows, where nothing can be wasted. The
 * statement is judged at assumed sizes too, and the findings on such tables count.
 */
public record FewRows(Session session, SizeSource assumed) {
  public FewRows(Session session, Configuration configuration) {
    this(
        session, SizeSource.of(Optional.empty(), configuration.allowsRealData()).copyingRealData());
  }

  /** Adds to what the statement showed on the rows at hand. */
  public AuditResult complete(Sql sql, AuditResult onRows) {
    if (!onRows.findings().isEmpty() || Examination.isAtSize(sql) || session.isOnStandIn(sql)) {
      return onRows;
    }
    return onRows.plus(judge(sql, plan(sql)));
  }

  /** The same for a captured statement, which another connection may be unable to plan. */
  AuditResult complete(Sql sql, AuditResult onRows, List<Plan> captured) {
    if (!onRows.findings().isEmpty() || session.isOnStandIn(sql)) {
      return onRows;
    }
    Optional<Plan> plan;
    try {
      plan =
          StatementKind.of(sql) == StatementKind.CALL ? Optional.empty() : Optional.of(plan(sql));
    } catch (SetupException e) {
      plan = Optional.empty();
    }
    if (plan.isEmpty()) {
      return onRows.plus(
          AuditResult.blindTo(
              session.lend(sql, connection -> unplanned(connection, sql, captured))));
    }
    Plan own = plan.get();
    return onRows
        .plus(
            AuditResult.blindTo(
                session.lend(
                    sql, connection -> new BlindSpots(connection, sql).ofCodeOnFewRows(own))))
        .plus(AuditResult.blindTo(BlindSpots.ofForeignTables(own)))
        .plus(judge(sql, own));
  }

  private static Optional<String> unplanned(BaseConnection connection, Sql sql, List<Plan> captured)
      throws SQLException {
    for (Plan plan : captured) {
      Flow flow = Flow.of(plan);
      for (PlanNode scan : plan.nodes()) {
        if (Nodes.scansTable(scan)
            && scan.index().isEmpty()
            && scan.text("Filter").isPresent()
            && flow.read(scan) < Thresholds.ROWS * Math.max(1, flow.loops(scan))
            && new BlindSpots(connection, sql)
                .ask(() -> mayHaveTooFew(connection, Name.of(scan)))) {
          return Optional.of(
              "It searches %s, which has too few rows to show waste, and it cannot be planned again at assumed sizes. Audit that search by itself, or on realistic rows."
                  .formatted(Name.of(scan).name()));
        }
      }
    }
    return Optional.empty();
  }

  private static boolean mayHaveTooFew(BaseConnection connection, Name table) throws SQLException {
    List<NamedTables.Table> known = NamedTables.find(connection, List.of(table));
    return known.isEmpty()
        ? !table.schema().equals("pg_catalog")
        : !new RowCounts(connection).tooFewAmong(known).isEmpty();
  }

  private Plan plan(Sql sql) {
    Sql planned = Conditions.of(sql).withoutThoseOnRows().onto(sql);
    return session.lend(
        sql,
        connection ->
            Trial.ofPlan(
                connection,
                planned,
                trial -> {
                  Jdbc.execute(connection, Executor.limits(Examination.QUESTION_LIMIT));
                  return new Explainer(connection).planned(trial, planned);
                }));
  }

  private AuditResult judge(Sql sql, Plan plan) {
    List<Name> few =
        session.lend(
            sql,
            connection -> new BlindSpots(connection, sql).ask(() -> tooFew(connection, sql, plan)));
    if (few.isEmpty()) {
      return AuditResult.none();
    }
    AuditResult atSize;
    try {
      atSize =
          Examination.ofPlans(
              session, Conditions.of(sql).withoutThoseOnRows().withSizes(assumed).onto(sql));
    } catch (SetupException e) {
      return AuditResult.blindTo(
          Optional.of(
              "%s has too few rows to show waste, and the statement could not be judged at assumed sizes. %s"
                  .formatted(few.get(0), e.getMessage())));
    }
    List<AuditResult.Item> findings = new ArrayList<>();
    for (AuditResult.Item item : atSize.findings()) {
      few.stream()
          .filter(table -> item.table().equals(table.schema() + "." + table.name()))
          .findFirst()
          .ifPresent(
              table ->
                  findings.add(
                      item.adding(
                          "%s has too few rows to show waste, so this was judged at assumed sizes. If it stays small, audit sql.at(Sizes.assumed().small(\"%<s\"))."
                              .formatted(table))));
    }
    return new AuditResult(findings, atSize.blindSpots(), false, false);
  }

  /** Those that the statement scans, and those that its foreign keys do. */
  private static List<Name> tooFew(BaseConnection connection, Sql sql, Plan plan)
      throws SQLException {
    List<Name> names =
        new ArrayList<>(plan.nodes().stream().filter(Nodes::scansTable).map(Name::of).toList());
    Cascade.of(connection, Change.allOf(plan, Code.of(sql.text())))
        .forEach(cascade -> names.add(cascade.key().table()));
    return new RowCounts(connection).tooFewAmong(NamedTables.find(connection, names));
  }
}
