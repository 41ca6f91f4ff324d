package io.github.planfacts.plan;

import io.github.planfacts.Internal;
import io.github.planfacts.plan.expression.ParsedConditions;
import io.github.planfacts.plan.json.Json;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node of a plan. What EXPLAIN did not say is empty, never zero. */
public final class PlanNode {
  private final String type;
  private final Map<String, Object> properties;
  private final List<PlanNode> children = new ArrayList<>();
  private final int depth;
  private final Optional<String> alias;
  private final ParsedConditions conditions;

  PlanNode(Map<?, ?> json, @Nullable PlanNode parent) {
    this.conditions = new ParsedConditions(json, alias(json, parent));
    if (!(json.get("Node Type") instanceof String name)) {
      throw new IllegalArgumentException(
          "A node of the plan has no \"Node Type\". Use the output of EXPLAIN (FORMAT JSON) as it is.");
    }
    this.type = name;
    this.properties = Json.without(json, "Plans");
    this.depth = parent == null ? 0 : parent.depth + 1;
    this.alias = alias(json, parent);
  }

  /** The nodes that build a bitmap name no table, and work on their parent's. */
  private static Optional<String> alias(Map<?, ?> json, @Nullable PlanNode parent) {
    if (json.get("Alias") instanceof String own) {
      return Optional.of(own);
    }
    return parent != null && String.valueOf(json.get("Node Type")).startsWith("Bitmap")
        ? parent.alias
        : Optional.empty();
  }

  void add(PlanNode child) {
    children.add(child);
  }

  /** The node's type as the JSON names it, such as {@code Seq Scan}, known to planfacts or not. */
  public String type() {
    return type;
  }

  /** The nodes below this one, InitPlans and SubPlans included. */
  public List<PlanNode> children() {
    return Collections.unmodifiableList(children);
  }

  /** How many nodes lie above this one. */
  public int depth() {
    return depth;
  }

  /** The table that the node scans or modifies, without its schema. */
  public Optional<String> relation() {
    return text("Relation Name");
  }

  /** The index that the node scans. */
  public Optional<String> index() {
    return text("Index Name");
  }

  /** The rows that it gave in all its loops. Before 18 the server rounds the rows of each loop. */
  public OptionalDouble actualRows() {
    return total("Actual Rows");
  }

  /** The shared and local buffers hit or read by this node and those below it. */
  public OptionalLong buffers() {
    if (number("Shared Hit Blocks").isEmpty()) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(
        Stream.of("Shared Hit", "Shared Read", "Local Hit", "Local Read")
            .mapToLong(kind -> (long) number(kind + " Blocks").orElse(0))
            .sum());
  }

  /** The number under a key of the JSON, such as {@code Heap Fetches}. */
  public OptionalDouble number(String key) {
    return properties.get(key) instanceof BigDecimal number
        ? OptionalDouble.of(number.doubleValue())
        : OptionalDouble.empty();
  }

  /** A number that EXPLAIN averages over loops, such as {@code Rows Removed by Filter}, in all. */
  public OptionalDouble total(String key) {
    return properties.get(key) instanceof BigDecimal each
            && properties.get("Actual Loops") instanceof BigDecimal loops
        ? OptionalDouble.of(each.multiply(loops).doubleValue())
        : OptionalDouble.empty();
  }

  /** The text under a key of the JSON, such as {@code Index Cond}. */
  public Optional<String> text(String key) {
    return properties.get(key) instanceof String text ? Optional.of(text) : Optional.empty();
  }

  /**
   * Every key of the node but {@code Plans}. A value is a {@link String}, {@link BigDecimal},
   * {@link Boolean}, {@link List} or {@link Map}.
   */
  public Map<String, Object> properties() {
    return properties;
  }

  /** The node's line of {@link Plan#shape()}, such as {@code Index Scan using t_pkey on t}. */
  @Override
  public String toString() {
    StringBuilder line = new StringBuilder();
    text("Parent Relationship")
        .filter(relationship -> relationship.endsWith("Plan"))
        .ifPresent(relationship -> line.append(relationship).append(": "));
    if (Boolean.TRUE.equals(properties.get("Parallel Aware"))) {
      line.append("Parallel ");
    }
    line.append(type);
    Stream.of("Join Type", "Strategy", "Partial Mode", "Scan Direction", "Operation")
        .flatMap(key -> text(key).stream())
        .filter(
            kind -> !List.of("Inner", "Plain", "Simple", "Forward", "NoMovement").contains(kind))
        .forEach(kind -> line.append(" (").append(kind).append(')'));
    index().ifPresent(name -> line.append(" using ").append(name));
    relation()
        .or(() -> text("CTE Name"))
        .or(() -> text("Function Name"))
        .ifPresent(name -> line.append(" on ").append(name));
    return line.toString();
  }

  @Internal
  public ParsedConditions conditions() {
    return conditions;
  }
}
