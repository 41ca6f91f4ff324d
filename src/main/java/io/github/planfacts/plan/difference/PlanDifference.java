package io.github.planfacts.plan.difference;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.flow.OwnWork;
import io.github.planfacts.plan.flow.RowFlow;
import io.github.planfacts.plan.nodes.PlanText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How each node of two plans differs from its counterpart in the other. */
public final class PlanDifference {
  /**
   * Fewer buffers come and go with the catalog pages that a version reads for a first execution.
   */
  private static final int LEAST_BUFFERS = 10;

  private static final double LEAST_FACTOR = 1.2;

  /** Of thousands of nodes with one title, each is tried against this many before and after it. */
  private static final int REACH = 50;

  private final Map<PlanNode, Change> changes = new HashMap<>();

  /**
   * How one node differs.
   *
   * @param isAlone whether the other plan has no such node in that place
   * @param conditions the labels of the conditions that differ, such as Index Cond
   */
  public record Change(boolean isAlone, List<String> conditions, boolean inBuffers) {
    public static final Change NONE = new Change(false, List.of(), false);
    public static final Change ALONE = new Change(true, List.of(), false);
  }

  /** The last pair of a row of counterparts. */
  private record Match(PlanNode one, PlanNode other, @Nullable Match before) {}

  public PlanDifference(Plan one, Plan other) {
    Stream.concat(one.nodes().stream(), other.nodes().stream())
        .forEach(node -> changes.put(node, Change.ALONE));
    ToDoubleFunction<PlanNode> ofOne = ownBuffers(one);
    ToDoubleFunction<PlanNode> ofOther = ownBuffers(other);
    for (Match match = longestRow(one, other); match != null; match = match.before()) {
      double first = ofOne.applyAsDouble(match.one());
      double second = ofOther.applyAsDouble(match.other());
      Change change =
          new Change(
              false,
              otherConditions(match.one(), match.other()),
              isWellBelow(first, second) || isWellBelow(second, first));
      changes.put(match.one(), change);
      changes.put(match.other(), change);
    }
  }

  /** The node may be of either plan. */
  public Change of(PlanNode node) {
    return changes.getOrDefault(node, Change.NONE);
  }

  public boolean isEmpty() {
    return changes.values().stream().allMatch(Change.NONE::equals);
  }

  /** Whether two counts of buffers are too far apart for chance. */
  public static boolean isWellBelow(double low, double high) {
    return high - low >= LEAST_BUFFERS && high >= LEAST_FACTOR * low;
  }

  /** Buffers that were not counted are NaN, so that no comparison with them holds. */
  private static ToDoubleFunction<PlanNode> ownBuffers(Plan plan) {
    return plan.isExecuted() && plan.root().buffers().isPresent()
        ? new OwnWork(RowFlow.of(plan))::of
        : node -> Double.NaN;
  }

  /** The longest common subsequence of the plans' nodes, by Hunt and Szymanski's method. */
  private static @Nullable Match longestRow(Plan one, Plan other) {
    Map<String, List<Integer>> places = new HashMap<>();
    for (int at = 0; at < other.nodes().size(); at++) {
      places
          .computeIfAbsent(NodeOutline.line(other.nodes().get(at)), line -> new ArrayList<>())
          .add(at);
    }
    Map<String, Integer> seen = new HashMap<>();
    TreeMap<Integer, Match> rowsByEnd = new TreeMap<>();
    for (PlanNode node : one.nodes()) {
      String line = NodeOutline.line(node);
      List<Integer> same = places.getOrDefault(line, List.of());
      int nth = seen.merge(line, 1, Integer::sum);
      for (int at = Math.min(same.size(), nth + REACH) - 1; at >= Math.max(0, nth - REACH); at--) {
        int place = same.get(at);
        if (!rowsByEnd.containsKey(place)) {
          Optional.ofNullable(rowsByEnd.higherKey(place)).ifPresent(rowsByEnd::remove);
          Match before = valueOf(rowsByEnd.lowerEntry(place));
          rowsByEnd.put(place, new Match(node, other.nodes().get(place), before));
        }
      }
    }
    return valueOf(rowsByEnd.lastEntry());
  }

  private static @Nullable Match valueOf(Map.@Nullable Entry<Integer, Match> entry) {
    return entry == null ? null : entry.getValue();
  }

  private static List<String> otherConditions(PlanNode one, PlanNode other) {
    if (PlanText.conditions(one).equals(PlanText.conditions(other))) {
      return List.of();
    }
    Map<String, List<List<String>>> first = NodeOutline.conditions(one);
    Map<String, List<List<String>>> second = NodeOutline.conditions(other);
    return Stream.concat(first.keySet().stream(), second.keySet().stream())
        .distinct()
        .filter(label -> !Objects.equals(first.get(label), second.get(label)))
        .toList();
  }
}
