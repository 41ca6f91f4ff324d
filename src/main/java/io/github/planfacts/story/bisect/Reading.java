package io.github.planfacts.story.bisect;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.builds.Differences;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.difference.NodeOutline;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.PlanText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * What one run showed of one measure, apart from EXPLAIN's wording.
 *
 * @param conditions what each node tests, in a form that serves only to be compared
 * @param lines the nodes with their conditions, for people
 */
record Reading(
    Plan source,
    List<String> nodes,
    List<String> conditions,
    OptionalLong buffers,
    OptionalLong tempBlocks,
    List<String> lines) {
  static Reading of(Plan plan) {
    List<String> nodes = Differences.lines(plan);
    List<String> conditions = new ArrayList<>();
    List<String> lines = new ArrayList<>();
    for (int at = 0; at < nodes.size(); at++) {
      PlanNode node = plan.nodes().get(at);
      lines.add(nodes.get(at));
      conditions.add(NodeOutline.conditions(node).toString());
      for (Map.Entry<String, List<String>> condition : PlanText.conditions(node).entrySet()) {
        lines.add(
            "  ".repeat(node.depth() + 2)
                + condition.getKey()
                + ": "
                + Text.brief(String.join(", ", condition.getValue()), 200));
      }
    }
    return new Reading(
        plan,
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
}
