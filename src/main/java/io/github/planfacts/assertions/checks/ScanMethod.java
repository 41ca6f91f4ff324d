package io.github.planfacts.assertions.checks;

import io.github.planfacts.plan.nodes.NodeKind;
import java.util.List;
import java.util.Optional;

/** A way to read an index, and the planner's switches that can rule it out. */
public record ScanMethod(Optional<NodeKind> kind, List<String> switches) {
  public static final ScanMethod INDEX = of(NodeKind.INDEX_SCAN, "enable_indexscan");
  public static final ScanMethod INDEX_ONLY =
      of(NodeKind.INDEX_ONLY_SCAN, "enable_indexonlyscan", "enable_indexscan");
  public static final ScanMethod BITMAP = of(NodeKind.BITMAP_INDEX_SCAN, "enable_bitmapscan");
  public static final ScanMethod ANY_INDEX =
      new ScanMethod(Optional.empty(), List.of("enable_indexscan", "enable_bitmapscan"));

  private static ScanMethod of(NodeKind kind, String... switches) {
    return new ScanMethod(Optional.of(kind), List.of(switches));
  }
}
