package io.github.planfacts.audit.judging;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.Write;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One kind of change of one table.
 *
 * @param code the statement that makes it, which names its columns
 */
record Change(Name table, Kind kind, Code code) {
  enum Kind {
    INSERT,
    DELETE,
    UPDATE;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static List<Change> allOf(Plan plan, Code statement) {
    return plan.nodes().stream().flatMap(node -> of(node, statement).stream()).toList();
  }

  /** An upsert and a MERGE make several. */
  static List<Change> of(PlanNode node, Code statement) {
    Optional<Write> write = Write.of(node);
    String operation = write.map(Write::operation).orElse("");
    return Stream.of(Kind.values())
        .filter(
            kind ->
                kind.name().equalsIgnoreCase(operation)
                    || (kind == Kind.UPDATE && write.filter(Write::isUpsert).isPresent())
                    || (operation.equals("Merge") && statement.tokens().has("then", kind.word())))
        .map(kind -> new Change(Name.of(node), kind, statement))
        .toList();
  }

  /** The rows that such a node is given. */
  static double rowsOf(PlanNode node, Plan plan) {
    return node.inputs().stream().mapToDouble(RowFlow.of(plan)::rows).sum();
  }

  static boolean changesNothing(Plan plan) {
    return plan.isExecuted() && Write.of(plan.root()).isPresent() && rowsOf(plan.root(), plan) == 0;
  }

  boolean assignsAny(List<String> columns) {
    return kind == Kind.UPDATE && columns.stream().anyMatch(code::assigns);
  }
}
