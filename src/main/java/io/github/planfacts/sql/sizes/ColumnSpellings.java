package io.github.planfacts.sql.sizes;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.Name;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.nodes.Qual;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Counts the rows that a search finds by another spelling of a column, such as {@code
 * lower(email)}. The planner has no statistics for that, and takes every 200th row to match. So it
 * expects a LIMIT to end the scan at once.
 *
 * @param statistics those of the table's own columns
 */
record ColumnSpellings(TestTable table, List<Layout.Column> statistics) {
  private static final double UNKNOWN = Double.POSITIVE_INFINITY;

  /** These give different values for different texts, or nearly so. */
  private static final Pattern KEEPS_VALUES_APART =
      Pattern.compile(
          "(?i)lower|upper|casefold|initcap|[blr]?trim|(both|leading|trailing) from|\\w*(unaccent|normali[sz]e)\\w*|(regexp_)?replace|translate|reverse|md5|sha\\d++|digest|encode|concat(_ws)?|coalesce|\\|\\||collate.*");

  private static final Pattern TAKES_A_KEY =
      Pattern.compile("[-#]>>?|\\[]|jsonb?_extract_path(_text)?");
  private static final Pattern LAST_WORD = Pattern.compile("(\\w++)\\W*+$");

  /** The most rows that pass the filter of each scan with such a search. */
  static Map<PlanNode, Double> matchesIn(
      Plan plan, List<TestTable> tables, List<Layout.Column> columns) {
    Map<Name, List<Layout.Column>> statistics =
        columns.stream()
            .filter(column -> !column.withChildren())
            .collect(Collectors.groupingBy(Layout.Column::relation));
    Map<Name, TestTable> named =
        tables.stream().collect(Collectors.toMap(TestTable::name, table -> table));
    Map<PlanNode, Double> matches = new HashMap<>();
    for (PlanNode node : plan.nodes()) {
      TestTable table = node.scansTable() ? named.get(Name.of(node)) : null;
      if (table != null) {
        new ColumnSpellings(table, statistics.getOrDefault(table.name(), List.of()))
            .matches(node)
            .ifPresent(rows -> matches.put(node, rows));
      }
    }
    return matches;
  }

  private OptionalDouble matches(PlanNode scan) {
    return scan.clauses(Qual.FILTER).stream()
        .filter(clause -> clause.unwrapped().isPresent() || isGuessed(clause.tree()))
        .flatMap(clause -> clause.unwrapped().orElse(clause).conjuncts().stream())
        .map(Clause::tree)
        .mapToDouble(this::matches)
        .filter(Double::isFinite)
        .min();
  }

  /** For a plain column the planner knows more, such as its common values. */
  private boolean isGuessed(Expression test) {
    return test.parts().anyMatch(part -> part instanceof Expression.Call && part.hasColumn())
        || test.operators().anyMatch(TAKES_A_KEY.asMatchPredicate().or("||"::equals))
        || test.parts().anyMatch(this::convertsAColumn);
  }

  /** A cast from one type of text to another keeps the column's statistics. */
  private boolean convertsAColumn(Expression part) {
    return part instanceof Expression.Cast cast
        && cast.value() instanceof Expression.Column column
        && table.columns().stream()
            .anyMatch(own -> own.name().equals(column.name()) && own.category() != 'S');
  }

  private double matches(Expression test) {
    if (!(test instanceof Expression.Operation operation)) {
      return UNKNOWN;
    }
    List<Expression> keys = test.children().stream().filter(Expression::hasColumn).toList();
    if (operation.operator().equals("OR")) {
      return test.children().stream().mapToDouble(this::matches).sum();
    }
    if (keys.size() != 1 || test.children().size() != 2) {
      return UNKNOWN;
    }
    return switch (operation.operator()) {
      case "=" -> rowsOfAValue(keys.get(0));
      case "= ANY" ->
          rowsOfAValue(keys.get(0)) * constants(test.children().get(1)).split(",", -1).length;
      default -> UNKNOWN;
    };
  }

  private double rowsOfAValue(Expression key) {
    if (key instanceof Expression.Column column) {
      return statistics.stream()
          .filter(known -> known.name().equals(column.name()))
          .mapToDouble(known -> known.rows() / known.statistics().distinctAmong(known.rows()))
          .findFirst()
          .orElse(UNKNOWN);
    }
    String name =
        key instanceof Expression.Call call
            ? call.function()
            : key.operators().findFirst().orElse("");
    if (key instanceof Expression.Cast cast) {
      return cast.type().matches("date|time.*|boolean") ? UNKNOWN : rowsOfAValue(cast.value());
    }
    if (TAKES_A_KEY.matcher(name).matches()) {
      // Neither an export nor the schema tells what is inside a document.
      return LAST_WORD
              .matcher(constants(key))
              .results()
              .anyMatch(word -> Guess.namesAThing(word.group(1)))
          ? Guess.IDENTITY.figure()
          : UNKNOWN;
    }
    return KEEPS_VALUES_APART.matcher(name).matches()
        ? key.children().stream()
            .filter(Expression::hasColumn)
            .mapToDouble(this::rowsOfAValue)
            .min()
            .orElse(UNKNOWN)
        : UNKNOWN;
  }

  private static String constants(Expression expression) {
    return expression
        .parts()
        .map(part -> part instanceof Expression.Constant constant ? constant.text() : "")
        .collect(Collectors.joining());
  }
}
