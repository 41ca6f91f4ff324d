package io.github.planfacts.plan.difference;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.PlanText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What two nodes must agree in to count as the same. */
public final class NodeOutline {
  private static final Pattern RENAMED =
      Pattern.compile("\\(InitPlan [^)]+\\)\\.col\\d+|\\bOVER (\\(\\?\\)|\\S+)");

  /**
   * The key words that only spell out a call, such as NO INDENT, are not the same in all releases.
   */
  private static final Pattern OTHER_KEY_WORD =
      Pattern.compile(
          "(?!(AND|OR|NOT|IS|NULL|ANY|ALL|DISTINCT|TRUE|FALSE|DESC|NULLS|CASE|COALESCE)$)[A-Z_]+");

  private NodeOutline() {}

  /** The node's title, with its schema and its planned workers. */
  public static String line(PlanNode node) {
    return node
        + (node.relation().isEmpty() || node.schema().matches("|public|pg_.*")
            ? ""
            : " in " + node.schema())
        + Counter.WORKERS_PLANNED.of(node).stream()
            .mapToObj(workers -> ", workers: " + Text.plain(workers))
            .collect(Collectors.joining());
  }

  /** What the node tests, by EXPLAIN's labels, in a form that serves only to be compared. */
  public static Map<String, List<List<String>>> conditions(PlanNode node) {
    Map<String, List<List<String>>> conditions = new TreeMap<>();
    PlanText.conditions(node)
        .forEach(
            (label, sql) -> conditions.put(label, sql.stream().map(NodeOutline::essence).toList()));
    return conditions;
  }

  /**
   * The columns, functions and operators of each clause. Versions differ in how they name subplans,
   * windows and aliases, and in the order of clauses and operands. Constants may differ by the run.
   */
  private static List<String> essence(String condition) {
    return ExpressionParser.clauses(RENAMED.matcher(condition).replaceAll("0"), Optional.empty())
        .stream()
        .map(Clause::sql)
        .map(
            sql ->
                sql.contains("SubPlan")
                    ? (sql.contains("hashed SubPlan") ? "hashed subplan" : "subplan")
                    : words(Tokens.ofServer(sql)))
        .sorted()
        .toList();
  }

  private static String words(Tokens tokens) {
    return tokens
        .positions()
        .filter(
            at ->
                tokens.get(at).is(Token.Kind.OPERATOR)
                    || (tokens.get(at).isName()
                        && !tokens.is(at + 1, ".")
                        && !tokens.is(at - 1, "::")))
        .filter(at -> !OTHER_KEY_WORD.matcher(tokens.get(at).text()).matches())
        .mapToObj(at -> tokens.get(at).value().replace('>', '<'))
        .sorted()
        .collect(Collectors.joining(" "));
  }
}
