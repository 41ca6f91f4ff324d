package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.waste.ServerQuestions;
import io.github.planfacts.base.jdbc.Subtransaction;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.explain.Explainer;
import io.github.planfacts.sql.statement.SqlText;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.postgresql.core.BaseConnection;

/**
 * The searches of the foreign keys that a statement would set off, where it cannot be run. They
 * follow from the catalog, and are planned too.
 */
record ImpliedWork(BaseConnection connection, Sql sql) {
  private static final int MOST_KEYS = 20;

  Execution addTo(Execution own) throws SQLException {
    Code statement = Code.of(sql.text());
    Map<Change, Double> rows = new LinkedHashMap<>();
    for (PlanNode node : own.plan().nodes()) {
      for (Change change : Change.of(node, statement)) {
        rows.put(change, Change.rowsOf(node, own.plan()));
      }
    }
    List<Change> changes = List.copyOf(rows.keySet());
    List<Cascade> cascades =
        changes.isEmpty()
            ? List.of()
            : Subtransaction.run(connection, () -> Cascade.of(connection, changes));
    Execution all = own;
    for (Cascade cascade : cascades.subList(0, Math.min(MOST_KEYS, cascades.size()))) {
      if (cascade.key().isIndexed() && cascade.effect().isEmpty()) {
        continue; // It looks for one row, through an index.
      }
      double calls = rows.getOrDefault(cascade.cause(), 1.0);
      Execution check = planned(cascade.key(), calls);
      all = all.plus(cascade.key().serversText(), check);
      cascade
          .effect()
          .ifPresent(
              effect -> rows.putIfAbsent(effect, calls * check.plan().root().estimate().rows()));
    }
    return all.blindTo(
        cascades.stream()
            .skip(MOST_KEYS)
            .filter(cascade -> !cascade.key().isIndexed())
            .findFirst()
            .map(
                cascade ->
                    "It sets off more than %s foreign keys, and only so many are planned. Among the others, that of %s (%s) has no index."
                        .formatted(
                            MOST_KEYS,
                            cascade.key().table(),
                            String.join(", ", cascade.key().columns()))));
  }

  /** The server checks a key as the table's owner, whom no policy or right holds back. */
  private Execution planned(Cascade.Key key, double calls) throws SQLException {
    Sql check =
        Sql.of(
                SqlText.withoutPlaceholders(
                    "SELECT FROM " + key.table().quoted() + " WHERE " + key.filter()))
            .under(sql.conditions().withSetting("role", "none"));
    return Questions.inTrial(
        connection,
        check,
        trial -> {
          NestedStatement nested =
              new NestedStatement(
                  key.serversText(), new Explainer(connection).planned(trial, check), calls);
          return new Execution(
              Execution.Basis.ESTIMATED,
              nested.plan(),
              nested.cost(),
              nested.wastes(new ServerQuestions(connection)),
              Optional.empty(),
              calls * RowFlow.estimatedCost(nested.plan()),
              Map.of());
        });
  }
}
