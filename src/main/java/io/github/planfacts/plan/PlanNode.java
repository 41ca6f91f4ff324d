package io.github.planfacts.plan;

import io.github.planfacts.Internal;
import io.github.planfacts.plan.expression.Clause;
import io.github.planfacts.plan.expression.ExpressionParser;
import io.github.planfacts.plan.json.Json;
import io.github.planfacts.plan.nodes.Counter;
import io.github.planfacts.plan.nodes.Estimate;
import io.github.planfacts.plan.nodes.NodeKind;
import io.github.planfacts.plan.nodes.PlanText;
import io.github.planfacts.plan.nodes.PlanTree;
import io.github.planfacts.plan.nodes.Qual;
import io.github.planfacts.plan.nodes.Role;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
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
  private final NodeKind kind;
  private final Map<String, Object> properties;
  private final @Nullable PlanNode parent;
  private final List<PlanNode> children = new ArrayList<>();
  private final int depth;
  private final Map<Qual, List<Clause>> parsed = new EnumMap<>(Qual.class);

  PlanNode(Map<?, ?> json, @Nullable PlanNode parent) {
    if (!(json.get("Node Type") instanceof String name)) {
      throw new IllegalArgumentException(
          "A node of the plan has no \"Node Type\". Use the output of EXPLAIN (FORMAT JSON) as it is.");
    }
    this.type = name;
    this.kind = NodeKind.of(name);
    this.properties = Json.without(json, "Plans");
    this.parent = parent;
    this.depth = parent == null ? 0 : parent.depth + 1;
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
    return Counter.ROWS.inAll(this);
  }

  /** The shared and local buffers hit or read by this node and those below it. */
  public OptionalLong buffers() {
    if (number("Shared Hit Blocks").isEmpty()) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(
        Stream.of("Shared Hit", "Shared Read", "Local Hit", "Local Read")
            .mapToLong(access -> (long) number(access + " Blocks").orElse(0))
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
    return PlanText.title(this);
  }

  @Internal
  public NodeKind kind() {
    return kind;
  }

  @Internal
  public boolean is(NodeKind other) {
    return kind == other;
  }

  @Internal
  public boolean scansTable() {
    return relation().isPresent() && type.endsWith("Scan");
  }

  @Internal
  public boolean isJoin() {
    return properties.containsKey("Join Type");
  }

  @Internal
  public boolean isParallel() {
    return Boolean.TRUE.equals(properties.get("Parallel Aware"));
  }

  @Internal
  public boolean isBackward() {
    return "Backward".equals(properties.get("Scan Direction"));
  }

  /** The schema of its table or index. It is the empty string unless the plan is verbose. */
  @Internal
  public String schema() {
    return PlanTree.scanServedBy(this).text("Schema").orElse("");
  }

  /** The name by which conditions know the table that it scans, or builds a bitmap of. */
  @Internal
  public Optional<String> alias() {
    return PlanTree.scanServedBy(this).text("Alias");
  }

  @Internal
  public Optional<PlanNode> parent() {
    return Optional.ofNullable(parent);
  }

  /** How many nodes lie above this one. */
  @Internal
  public int depth() {
    return depth;
  }

  @Internal
  public Role role() {
    return Role.of(this);
  }

  @Internal
  public boolean isSubplan() {
    return role() == Role.INIT_PLAN || role() == Role.SUB_PLAN;
  }

  /** The children that give the node its rows. */
  @Internal
  public List<PlanNode> inputs() {
    return children.stream().filter(child -> !child.isSubplan()).toList();
  }

  @Internal
  public Estimate estimate() {
    return Estimate.of(this);
  }

  /** Whether the plan was executed, and the node ran. */
  @Internal
  public boolean ran() {
    return Counter.LOOPS.of(this).orElse(0) > 0;
  }

  /** This is false only where an executed plan says that the node never ran. */
  @Internal
  public boolean mayHaveRun() {
    return Counter.LOOPS.of(this).orElse(1) != 0;
  }

  /** Whether it has any of these conditions. */
  @Internal
  public boolean has(Qual... quals) {
    return !conditions(quals).isEmpty();
  }

  /** The SQL of those of these conditions that it has. */
  @Internal
  public List<String> conditions(Qual... quals) {
    return Stream.of(quals).flatMap(qual -> text(qual.key()).stream()).toList();
  }

  /** What these conditions join with AND. Each is parsed once, when it is first asked for. */
  @Internal
  public synchronized List<Clause> clauses(Qual... quals) {
    return Stream.of(quals)
        .flatMap(qual -> parsed.computeIfAbsent(qual, this::parse).stream())
        .toList();
  }

  /** The clauses that a scan tests, in its index or on its rows. */
  @Internal
  public List<Clause> scanClauses() {
    return clauses(Qual.INDEX_COND, Qual.RECHECK_COND, Qual.FILTER);
  }

  private List<Clause> parse(Qual qual) {
    return text(qual.key()).map(sql -> ExpressionParser.clauses(sql, alias())).orElse(List.of());
  }
}
