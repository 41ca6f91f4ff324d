package io.github.planfacts.plan.nodes;

import io.github.planfacts.plan.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Collects how a Sort or Incremental Sort node sorted, in the leader and in each worker. */
public final class SortMethods {
  private static final String UNREPORTED = "unknown methods in earlier loops";

  private SortMethods() {}

  public static List<String> of(PlanNode node) {
    List<String> methods = new ArrayList<>(in(node.properties()));
    if (node.properties().get("Workers") instanceof List<?> workers) {
      for (Object worker : workers) {
        methods.addAll(worker instanceof Map<?, ?> keys ? in(keys) : List.of());
      }
    }
    // Of a plain Sort, each process reports its last loop alone.
    if (node.is(NodeKind.SORT) && Counter.LOOPS.of(node).orElse(0) > methods.size()) {
      methods.add(UNREPORTED);
    }
    return methods;
  }

  private static List<String> in(Map<?, ?> process) {
    List<String> methods = new ArrayList<>();
    if (process.get("Sort Method") instanceof String method) {
      methods.add(method);
    }
    for (String kind : List.of("Full-sort Groups", "Pre-sorted Groups")) {
      if (process.get(kind) instanceof Map<?, ?> groups
          && groups.get("Sort Methods Used") instanceof List<?> used) {
        used.forEach(method -> methods.add(method.toString()));
      }
    }
    return methods;
  }
}
