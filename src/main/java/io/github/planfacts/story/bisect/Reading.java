package io.github.planfacts.story.bisect;

import io.github.planfacts.base.lexer.Token;
import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.builds.Differences;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.PlanText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What one run showed of one measure, apart from EXPLAIN's wording.
 *
 * @param conditions what each node tests, in a form that serves only to be compared
 * @param lines the nodes with their conditions, for people
 */
record Reading(
    List<String> nodes,
    List<String> conditions,
    OptionalLong buffers,
    OptionalLong tempBlocks,
    List<String> lines) {
  private static final Pattern RENAMED =
      Pattern.compile("\\(InitPlan [^)]+\\)\\.col\\d+|\\bOVER (\\(\\?\\)|\\S+)");

  /**
   * The key words that only spell out a call, such as NO INDENT, are not the same in all releases.
   */
  private static final Pattern OTHER_KEY_WORD =
      Pattern.compile(
          "(?!(AND|OR|NOT|IS|NULL|ANY|ALL|DISTINCT|TRUE|FALSE|DESC|NULLS|CASE|COALESCE)$)[A-Z_]+");

  static Reading of(Plan plan) {
    List<String> nodes = Differences.lines(plan);
    List<String> conditions = new ArrayList<>();
    List<String> lines = new ArrayList<>();
    for (int at = 0; at < nodes.size(); at++) {
      PlanNode node = plan.nodes().get(at);
      lines.add(nodes.get(at));
      for (Map.Entry<String, List<String>> condition : PlanText.conditions(node).entrySet()) {
        conditions.add(
            at
                + " "
                + condition.getKey()
                + " "
                + condition.getValue().stream().map(Reading::essence).toList());
        lines.add(
            "  ".repeat(node.depth() + 2)
                + condition.getKey()
                + ": "
                + Text.brief(String.join(", ", condition.getValue()), 200));
      }
    }
    return new Reading(
        nodes,
        conditions,
        plan.buffers(),
        Counter.TEMP_BLOCKS_WRITTEN.of(plan.root()).stream().mapToLong(Math::round).findFirst(),
        lines);
  }

  /** Its nodes with their conditions. */
  List<List<String>> plan() {
    return List.of(nodes, conditions);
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
