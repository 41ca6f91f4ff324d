package io.github.planfacts.assertions.baseline;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Identifiers;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.Qual;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ways in which a baseline has written a plan's shape. Each must be readable for good. */
enum BaselineFormat {
  /** It tells a lookup from a walk of the same index, and whether an index scan filters. */
  FORMAT_1,
  /** It also has each table's schema, the keys that are searched, and the filtered columns. */
  FORMAT_2;

  static final BaselineFormat NEWEST = FORMAT_2;

  private static final Pattern RANGE = Pattern.compile("~?[<>]=?~?( .*)?");

  int number() {
    return this == FORMAT_1 ? 1 : 2;
  }

  String shape(Plan plan) {
    return plan.nodes().stream()
        .flatMap(
            node ->
                ("  ".repeat(node.depth()) + (this == FORMAT_1 ? first(node) : second(node)))
                    .lines())
        .map(String::stripTrailing)
        .collect(Collectors.joining("\n"));
  }

  private static String first(PlanNode node) {
    boolean byIndex = node.index().isPresent() || node.is(NodeKind.BITMAP_HEAP_SCAN);
    return node + walk(node) + (byIndex && node.has(Qual.FILTER) ? ", filtered" : "");
  }

  private static String second(PlanNode node) {
    String line = node.toString();
    if (node.relation().isPresent() && !node.schema().isEmpty()) {
      String table = node.relation().get();
      line =
          line.substring(0, line.length() - table.length())
              + Identifiers.stableSchema(node.schema())
              + "."
              + table;
    }
    Stream<String> keys =
        node.clauses(Qual.INDEX_COND).stream()
            .flatMap(clause -> clause.tree().columns().map(column -> column + howSearched(clause)));
    List<Clause> filters = node.clauses(Qual.FILTER, Qual.JOIN_FILTER);
    return line
        + (node.has(Qual.INDEX_COND) ? ", keys " + list(keys) : walk(node))
        + (filters.isEmpty()
            ? ""
            : ", filters " + list(filters.stream().flatMap(clause -> clause.tree().columns())));
  }

  private static String howSearched(Clause clause) {
    if (clause.isEquality() || clause.isNotNullTest()) {
      return clause.isEquality() ? "" : " not null";
    }
    return " by " + (RANGE.matcher(clause.operator()).matches() ? "range" : clause.operator());
  }

  private static String walk(PlanNode node) {
    return node.index().isPresent() && !node.has(Qual.INDEX_COND) ? ", no condition" : "";
  }

  /** The order of conditions means nothing, so the names are sorted. */
  private static String list(Stream<String> columns) {
    return columns.distinct().sorted().collect(Collectors.joining(", ", "(", ")"));
  }
}
