package io.github.planfacts.audit.waste;

import io.github.planfacts.audit.rules.Circumstance;
import io.github.planfacts.audit.rules.Key;
import io.github.planfacts.audit.rules.Suspect;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.Expression;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.Nodes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the order in which a LIMIT, a min or a max takes the first rows of a scan. */
record WantedOrder(PlanTree tree, Flow flow, String statement) {
  private static final Set<String> NEED_ALL_ROWS =
      Set.of("Aggregate", "WindowAgg", "Group", "SetOp", "Recursive Union", "ModifyTable");
  private static final Set<String> PLAIN_WITH_CONSTANTS = Set.of("->", "->>", "#>>", "COALESCE");
  private static final Pattern ASKS_FOR_ORDER =
      Pattern.compile("(?i)\\bORDER\\s+BY\\b|\\b(min|max)\\s*\\(");

  static boolean needsAllRows(PlanNode node) {
    return NEED_ALL_ROWS.contains(node.type()) && !PlanTree.onlyRemovesDuplicates(node);
  }

  /** The one column of which an aggregate takes nothing but the least or the greatest value. */
  static Optional<String> extremeOf(PlanNode aggregate) {
    List<String> output = PlanTree.texts(aggregate, "Output");
    List<Expression> trees =
        output.stream()
            .map(text -> ExpressionParser.clauses(text, Optional.of("")).get(0).tree())
            .toList();
    List<Expression> calls =
        trees.stream()
            .flatMap(Expression::parts)
            .filter(
                part -> part instanceof Expression.Call call && !call.function().equals("COALESCE"))
            .toList();
    List<Expression> arguments =
        calls.stream()
            .flatMap(call -> call.children().stream())
            .map(Expression::uncast)
            .distinct()
            .toList();
    boolean onlyExtremes =
        aggregate.text("Strategy").filter("Plain"::equals).isPresent()
            && calls.stream()
                .allMatch(
                    call -> List.of("min", "max").contains(((Expression.Call) call).function()))
            && output.stream().noneMatch(text -> text.contains(" FILTER ("));
    if (!onlyExtremes || arguments.size() != 1) {
      return Optional.empty();
    }
    // The output of a plan with one table has no aliases.
    return arguments.get(0) instanceof Expression.Parameter column
        ? Optional.of(column.name())
        : Optional.of(arguments.get(0))
            .filter(Expression.Column.class::isInstance)
            .flatMap(column -> column.columns().findFirst())
            .map(Quoting::identifier);
  }

  Optional<Circumstance.Order> of(TableRead read, Suspect suspect) {
    PlanNode sort = null;
    boolean drives = true;
    for (PlanNode node : tree.upFrom(suspect.scan())) {
      if (node.type().equals("Limit")) {
        return sort != null
            ? Optional.of(sorted(sort, read, suspect))
            : drives ? walked(suspect) : Optional.empty();
      }
      if (needsAllRows(node)) {
        return extremeOf(node)
            .map(
                column ->
                    new Circumstance.Order(
                        Circumstance.Order.How.MIN_OR_MAX,
                        keys(List.of(column), suspect),
                        0,
                        Optional.empty()))
            .filter(order -> !order.keys().isEmpty());
      }
      if (node.type().endsWith("Sort")) {
        sort = node;
      } else if (node.type().equals("Merge Join")) {
        sort = null;
      }
      drives &= !Nodes.role(node).equals("Inner") && !node.type().equals("Hash Join");
    }
    return Optional.empty();
  }

  private Circumstance.Order sorted(PlanNode sort, TableRead read, Suspect suspect) {
    List<String> texts = PlanTree.texts(sort, "Sort Key");
    boolean perPartition = sort.depth() > read.top().depth();
    double rows = perPartition ? read.sum(flow::rows) : flow.rows(PlanTree.inputs(sort).get(0));
    Optional<String> function =
        texts.stream()
            .limit(1)
            .map(ExpressionParser::parse)
            .flatMap(key -> suspect.table().volatileFunctionIn(key).stream())
            .findFirst()
            .filter(name -> PlanTree.drivingScan(sort).filter(read.scans()::contains).isPresent());
    return new Circumstance.Order(
        Circumstance.Order.How.SORT, keys(texts, suspect), rows, function);
  }

  /**
   * A plan does not say whether a search of an index is for its order too, so the statement has to.
   */
  private Optional<Circumstance.Order> walked(Suspect suspect) {
    PlanNode scan = suspect.scan();
    if (scan.index().isEmpty()
        || (scan.text("Index Cond").isPresent() && !ASKS_FOR_ORDER.matcher(statement).find())) {
      return Optional.empty();
    }
    return suspect
        .usedIndex()
        .filter(TableFacts.Index::isBtree)
        .map(suspect::keysInOrder)
        .filter(keys -> !keys.isEmpty())
        .map(
            keys -> new Circumstance.Order(Circumstance.Order.How.WALK, keys, 0, Optional.empty()));
  }

  /** The leading sort keys that an index of this table could hold. */
  static List<String> keys(List<String> sortKeys, Suspect suspect) {
    List<String> keys = new ArrayList<>();
    for (String text : sortKeys) {
      Clause whole = TableRead.clausesAbout(suspect.scan(), text).get(0);
      Clause value = ExpressionParser.clauses(whole.leftSql(), Optional.of("")).get(0);
      // An expression in parentheses is one clause, and is then its own key.
      boolean hasSuffix =
          whole.sql().startsWith(whole.leftSql())
              && whole
                  .sql()
                  .substring(whole.leftSql().length())
                  .matches("( COLLATE \\S+)?( DESC)?( NULLS \\w+)?");
      Clause key = hasSuffix ? value : whole;
      if (!isIndexable(key.tree(), suspect.table())) {
        break;
      }
      String sql = key.tree() instanceof Expression.Operation ? "(" + key.sql() + ")" : key.sql();
      keys.add(
          Key.of(new Clause(key.tree(), sql, sql), suspect.table()).sql()
              + (hasSuffix ? whole.sql().substring(whole.leftSql().length()) : ""));
    }
    return keys;
  }

  /** A rank or a distance from some value would need an index for each value. */
  private static boolean isIndexable(Expression key, TableFacts table) {
    boolean hasConstant = key.parts().anyMatch(Expression.Constant.class::isInstance);
    return key.hasColumn()
        && !key.hasUnknownValue()
        && table.volatileFunctionIn(key).isEmpty()
        && (!hasConstant
            || Stream.concat(key.operators(), key.functions())
                .allMatch(PLAIN_WITH_CONSTANTS::contains));
  }
}
