package io.github.planfacts.audit.judging;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.DataShape;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.sql.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;

/**
 * Judges a statement at a size on the other shapes that its data may have. Waste there is a risk.
 *
 * @param likeliest its plan on the likeliest data
 */
record OtherData(BaseConnection connection, Executor executor, Sql sql, Execution likeliest) {
  AuditResult addTo(AuditResult found, boolean wantsRisks) throws SQLException {
    AuditResult all = found;
    for (DataShape shape :
        PlanOrigin.assumptionsOf(likeliest.plan())
            .map(PlanOrigin.Assumptions::otherShapes)
            .orElse(List.of())) {
      Set<String> told = tablesOf(all);
      if ((wantsRisks || shape.isLikely())
          && !shape.premises().stream()
              .allMatch(premise -> told.contains(premise.table().qualified()))) {
        Sql reshaped =
            sql.under(
                sql.conditions().withSizes(sql.conditions().sizes().orElseThrow().inShape(shape)));
        all = plus(all, reshaped, executor.run(reshaped, StatementAudit.LIMIT), shape);
      }
    }
    return wantsRisks
            && sql.conditions().sizes().filter(sizes -> sizes.file().isEmpty()).isPresent()
        ? withSameValues(all)
        : all;
  }

  /** A large change that never looks at the values it replaces may find them as it wants them. */
  private AuditResult withSameValues(AuditResult found) throws SQLException {
    Plan plan = likeliest.plan();
    NoOpUpdates updates = new NoOpUpdates(connection, sql);
    Assignments assignments = updates.in(plan).filter(set -> !set.isGuarded()).orElse(null);
    if (assignments == null || tablesOf(found).contains(Name.of(plan.root()).qualified())) {
      return found;
    }
    DataShape.Premise premise =
        new DataShape.Premise(
            DataShape.Kind.UNCHANGED,
            Name.of(plan.root()),
            "",
            "most of these rows already hold the values that it writes",
            assignments.unchanged().text());
    return plus(
        found,
        sql,
        updates.with(likeliest, assignments, Change.rowsOf(plan.root(), plan)),
        new DataShape(List.of(premise), false));
  }

  private AuditResult plus(AuditResult found, Sql reshaped, Execution execution, DataShape shape)
      throws SQLException {
    Set<String> told = tablesOf(found);
    if (execution.wastes().stream().allMatch(waste -> told.contains(waste.table()))) {
      return found;
    }
    Prover prover =
        new Prover(
            executor, reshaped, StatementAudit.LIMIT, execution, List.of(), Optional.empty());
    List<AuditResult.Item> items =
        new Judge(prover, List.of())
            .conclusions().stream()
                .filter(conclusion -> !told.contains(conclusion.waste().table()))
                .map(
                    conclusion ->
                        new FindingText(
                                conclusion,
                                reshaped,
                                StatementAudit.LIMIT,
                                false,
                                Optional.of(shape))
                            .item())
                .toList();
    return found.plus(
        new AuditResult(
            shape.isLikely() ? items : List.of(),
            shape.isLikely() ? List.of() : items,
            List.of(),
            false,
            false));
  }

  private static Set<String> tablesOf(AuditResult result) {
    return Stream.concat(result.findings().stream(), result.risks().stream())
        .map(AuditResult.Item::table)
        .collect(Collectors.toSet());
  }
}
