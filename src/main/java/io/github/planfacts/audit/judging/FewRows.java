package io.github.planfacts.audit.judging;

import io.github.planfacts.SetupException;
import io.github.planfacts.audit.waste.LuckyScans;
import io.github.planfacts.audit.waste.Thresholds;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.jdbc.Jdbc;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.explain.Explainer;
import io.github.planfacts.sql.session.Session;
import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.sql.statement.SampleBinds;
import io.github.planfacts.sql.statement.StatementKind;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;

/**
 * Makes "no findings" mean something on a table of ten rows, where nothing can be wasted, and on
 * one of which the statement's values let it read few. The statement is judged at assumed sizes
 * too, and the findings on such tables count.
 */
public record FewRows(Session session, SizeSource assumed) {
  public FewRows(Session session, Configuration configuration) {
    this(
        session, SizeSource.of(Optional.empty(), configuration.allowsRealData()).copyingRealData());
  }

  private static final String ANY_INDEX_OF_A_PATTERN =
      "SELECT EXISTS (SELECT FROM pg_index WHERE pg_get_expr(indpred, indrelid) LIKE '%~~%')";

  /** Audits the statement on the rows at hand, and adds what those cannot show. */
  public AuditResult audit(Sql sql, Duration limit) {
    StatementAudit.Examined onRows =
        StatementAudit.withPlan(session, sql, new Request(limit, false, false));
    if (!onRows.result().findings().isEmpty()) {
      return onRows.result();
    }
    AuditResult result = onRows.result().blindTo(BlindSpots.ofNothingLeft(onRows.plan()));
    return session.contentFor(sql).hasRows() ? result.plus(judge(sql, onRows.plan())) : result;
  }

  /** The same for a captured statement, which another connection may be unable to plan. */
  AuditResult complete(Sql sql, AuditResult onRows, List<Plan> captured) {
    if (!onRows.findings().isEmpty() || !session.contentFor(sql).hasRows()) {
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
      return onRows.blindTo(session.lend(sql, connection -> unplanned(connection, sql, captured)));
    }
    // A statement's own plan comes after those of its triggers and functions.
    Plan last = captured.get(captured.size() - 1);
    Plan own =
        last.isExecuted() && last.root().type().equals(plan.get().root().type())
            ? last
            : plan.get();
    return onRows
        .blindTo(
            session.lend(sql, connection -> new BlindSpots(connection, sql).ofCodeOnFewRows(own)))
        .blindTo(BlindSpots.ofForeignTables(own))
        .plus(judge(sql, own));
  }

  private static Optional<String> unplanned(BaseConnection connection, Sql sql, List<Plan> captured)
      throws SQLException {
    for (Plan plan : captured) {
      RowFlow flow = RowFlow.of(plan);
      for (PlanNode scan : plan.scans()) {
        if (scan.index().isEmpty()
            && scan.has(Qual.FILTER)
            && flow.read(scan) < Thresholds.ROWS * Math.max(1, flow.loops(scan))
            && Questions.ofCatalog(
                connection, sql, () -> mayHaveTooFew(connection, Name.of(scan)))) {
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
    Sql planned = sql.under(sql.conditions().withoutThoseOnRows());
    return session.lend(
        sql,
        connection ->
            Questions.inTrial(
                connection, planned, trial -> new Explainer(connection).planned(trial, planned)));
  }

  private AuditResult judge(Sql sql, Plan plan) {
    List<Name> few =
        session.lend(
            sql,
            connection ->
                Questions.ofCatalog(connection, sql, () -> tooFew(connection, sql, plan)));
    if (few.isEmpty()) {
      return AuditResult.none();
    }
    AuditResult atSize;
    try {
      atSize =
          StatementAudit.ofPlans(
              session,
              selective(sql).under(sql.conditions().withoutThoseOnRows().withSizes(assumed)));
    } catch (SetupException e) {
      return AuditResult.unjudged(
          "The statement met too few rows of %s to show waste, and could not be judged at assumed sizes. %s"
              .formatted(few.get(0), e.getMessage()));
    }
    List<AuditResult.Item> findings = new ArrayList<>();
    for (AuditResult.Item item : atSize.findings()) {
      few.stream()
          .filter(table -> item.table().equals(table.qualified()))
          .findFirst()
          .ifPresent(
              table ->
                  findings.add(
                      item.adding(
                          "The statement met too few rows of %s to show waste, so this was judged at assumed sizes. If the table stays small, audit sql.at(Sizes.assumed().small(\"%<s\"))."
                              .formatted(table))));
    }
    return new AuditResult(findings, atSize.blindSpots(), false, false);
  }

  /** A partial index may be made for the very pattern that the statement spells out. */
  private Sql selective(Sql sql) {
    Sql bound = SampleBinds.withSelectivePatterns(sql);
    boolean isIndexed =
        session.lend(
            sql,
            connection ->
                Questions.ofCatalog(
                    connection, sql, () -> Jdbc.isTrue(connection, ANY_INDEX_OF_A_PATTERN)));
    return isIndexed ? bound : SampleBinds.withSelectiveLiterals(bound);
  }

  /** Among those that the statement scans, and those that its foreign keys do. */
  private static List<Name> tooFew(BaseConnection connection, Sql sql, Plan plan)
      throws SQLException {
    List<PlanNode> scans = plan.scans();
    List<Name> children =
        Cascade.of(connection, Change.allOf(plan, Code.of(sql.text()))).stream()
            .map(cascade -> cascade.key().table())
            .toList();
    List<Name> all = Stream.concat(scans.stream().map(Name::of), children.stream()).toList();
    List<Name> cutShort = new ArrayList<>(Change.changesNothing(plan) ? children : List.of());
    LuckyScans.in(plan, connection).forEach(scan -> cutShort.add(Name.of(scan)));
    RowCounts counts = new RowCounts(connection);
    return Stream.concat(
            counts.tooFewAmong(NamedTables.find(connection, all)).stream(),
            counts.largeAmong(NamedTables.find(connection, cutShort)).stream())
        .distinct()
        .toList();
  }
}
