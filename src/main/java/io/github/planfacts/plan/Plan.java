package io.github.planfacts.plan;

import io.github.planfacts.Internal;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.json.Json;
import io.github.planfacts.plan.json.SavedPlan;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.NodeKind;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What EXPLAIN said about one statement. Nodes and keys that planfacts does not know are kept. */
public final class Plan {
  private final List<PlanNode> nodes;
  private final Map<String, Object> properties;
  private final Optional<PlanOrigin> origin;

  private Plan(List<PlanNode> nodes, Map<String, Object> properties, Optional<PlanOrigin> origin) {
    this.origin = origin;
    this.nodes = nodes;
    this.properties = properties;
  }

  /**
   * Reads the output of {@code EXPLAIN (FORMAT JSON)} or of auto_explain, up to 5,000 nodes deep.
   * It may have a BOM, CRLF, psql's frame, CSV quotes, or text before and after, and may be the one
   * cell of a result that a database client exported as JSON.
   *
   * @throws IllegalArgumentException unless the text holds exactly one whole plan in JSON
   */
  public static Plan fromJson(String text) {
    Map<?, ?> json = SavedPlan.find(text);
    return new Plan(walk(json.get("Plan")), Json.without(json, "Plan"), Optional.empty());
  }

  /** The top node. */
  public PlanNode root() {
    return nodes.get(0);
  }

  /** Every node, each before its children, in the order that EXPLAIN prints them. */
  public List<PlanNode> nodes() {
    return nodes;
  }

  /** The tree with its relations and indexes and without numbers, a line a node. */
  public String shape() {
    return nodes.stream()
        .map(node -> "  ".repeat(node.depth()) + node)
        .collect(Collectors.joining("\n"));
  }

  /**
   * The buffers that the execution hit or read: the root's, which include those of the nodes below.
   * Empty with a data-modifying CTE, which can go on after the root has ended.
   */
  public OptionalLong buffers() {
    return writesBelowRoot() ? OptionalLong.empty() : root().buffers();
  }

  /**
   * The buffers that planning hit or read. They are many on a new session, whose caches of the
   * catalog are empty.
   */
  public OptionalLong planningBuffers() {
    return Stream.of("Shared Hit", "Shared Read", "Local Hit", "Local Read")
        .flatMapToLong(access -> total("Planning", access + " Blocks").stream())
        .reduce(Long::sum);
  }

  /** The memory that planning used. It takes EXPLAIN's option MEMORY. */
  public OptionalLong planningKilobytes() {
    return total("Planning", "Memory Used");
  }

  /** The size of the rows as a client would get them. It takes EXPLAIN's option SERIALIZE. */
  public OptionalLong outputKilobytes() {
    return total("Serialization", "Output Volume");
  }

  /**
   * The WAL that the execution wrote, without that of AFTER triggers and the commit. It takes
   * EXPLAIN's option WAL, and is empty with a data-modifying CTE.
   */
  public OptionalLong walBytes() {
    return writesBelowRoot()
        ? OptionalLong.empty()
        : Counter.WAL_BYTES.of(root()).stream().mapToLong(Math::round).findFirst();
  }

  /** The temporary blocks that the execution wrote. */
  @Internal
  public OptionalLong tempBlocks() {
    return writesBelowRoot()
        ? OptionalLong.empty()
        : Counter.TEMP_BLOCKS_WRITTEN.of(root()).stream().mapToLong(Math::round).findFirst();
  }

  /** Whether it has a data-modifying CTE, which can go on after the root has ended. */
  @Internal
  public boolean writesBelowRoot() {
    return nodes.stream().skip(1).anyMatch(node -> node.is(NodeKind.MODIFY_TABLE));
  }

  private OptionalLong total(String group, String key) {
    return properties.get(group) instanceof Map<?, ?> totals
            && totals.get(key) instanceof BigDecimal number
        ? OptionalLong.of(number.longValue())
        : OptionalLong.empty();
  }

  /** Whether it changes rows. A function that it calls may do so without this. */
  @Internal
  public boolean modifiesTable() {
    return nodes.stream().anyMatch(node -> node.is(NodeKind.MODIFY_TABLE));
  }

  /** The server's own measure of the planning, where it gave one. */
  @Internal
  public OptionalDouble planningMillis() {
    return properties.get("Planning Time") instanceof BigDecimal millis
        ? OptionalDouble.of(millis.doubleValue())
        : OptionalDouble.empty();
  }

  /** The server's own measure of the execution, where it gave one. */
  @Internal
  public OptionalDouble executionMillis() {
    for (String key :
        List.of("Execution Time", "Execution time", "Total runtime", "Total Runtime")) {
      if (properties.get(key) instanceof BigDecimal millis) {
        return OptionalDouble.of(millis.doubleValue());
      }
    }
    return OptionalDouble.empty();
  }

  @Override
  public String toString() {
    return shape();
  }

  @Internal
  public boolean isExecuted() {
    return root().actualRows().isPresent();
  }

  /** The nodes that scan a table. */
  @Internal
  public List<PlanNode> scans() {
    return nodes.stream().filter(PlanNode::scansTable).toList();
  }

  /** The node that says most about a plan in a few words: its first scan, or else its root. */
  @Internal
  public PlanNode mainNode() {
    return scans().stream().findFirst().orElse(root());
  }

  /** The planner's settings that were not at their defaults. */
  @Internal
  public Map<String, String> settings() {
    Map<String, String> settings = new TreeMap<>();
    if (properties.get("Settings") instanceof Map<?, ?> changed) {
      changed.forEach((name, value) -> settings.put(name.toString(), value.toString()));
    }
    return settings;
  }

  /** The statement as auto_explain logged it, or else the empty string. */
  @Internal
  public String queryText() {
    return String.valueOf(properties.getOrDefault("Query Text", ""));
  }

  /** The names of the triggers that its execution fired. */
  @Internal
  public List<String> triggers() {
    return properties.get("Triggers") instanceof List<?> fired
        ? fired.stream()
            .map(each -> each instanceof Map<?, ?> trigger ? trigger.get("Trigger Name") : each)
            .map(String::valueOf)
            .toList()
        : List.of();
  }

  /**
   * A plan that was read from text has none.
   *
   * @hidden
   */
  @Internal
  public Optional<PlanOrigin> origin() {
    return origin;
  }

  /**
   * The same plan with this origin.
   *
   * @hidden
   */
  @Internal
  public Plan from(PlanOrigin newOrigin) {
    return new Plan(nodes, properties, Optional.of(newOrigin));
  }

  private record Pending(@Nullable Object json, @Nullable PlanNode parent) {}

  private static List<PlanNode> walk(@Nullable Object root) {
    List<PlanNode> nodes = new ArrayList<>();
    Deque<Pending> pending = new ArrayDeque<>(List.of(new Pending(root, null)));
    while (!pending.isEmpty()) {
      Pending next = pending.pop();
      PlanNode parent = next.parent();
      Map<?, ?> json = next.json() instanceof Map<?, ?> object ? object : Map.of();
      PlanNode node = new PlanNode(json, parent);
      nodes.add(node);
      if (parent != null) {
        parent.add(node);
      }
      Object below = json.get("Plans");
      if (below != null) {
        List<?> children = below instanceof List<?> list ? list : List.of(below);
        for (int i = children.size() - 1; i >= 0; i--) {
          pending.push(new Pending(children.get(i), node));
        }
      }
    }
    return List.copyOf(nodes);
  }
}
