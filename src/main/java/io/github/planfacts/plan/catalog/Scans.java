package io.github.planfacts.plan.catalog;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Finds a plan's scans by the name of a table or index: its own, its parent's or a view's. */
public final class Scans {
  private static final int NODES_NAMED = 3;

  private final Plan plan;
  private final Map<String, List<Relation>> relations;

  private final Map<PlanNode, IndexSearch> searches = new HashMap<>();

  public Scans(Plan plan) {
    this(plan, plan.origin().map(origin -> origin.facts().relations()).orElse(List.of()));
  }

  public Scans(Plan plan, List<Relation> relations) {
    this.plan = plan;
    this.relations = relations.stream().collect(Collectors.groupingBy(Relation::name));
    Iterator<IndexSearch> known =
        plan.origin().map(PlanOrigin::searches).orElse(List.of()).iterator();
    plan.nodes().stream()
        .filter(node -> node.index().isPresent() && known.hasNext())
        .forEach(node -> searches.put(node, known.next()));
  }

  /** How a node searches its own index. */
  public IndexSearch searchOf(PlanNode node) {
    return searches.getOrDefault(node, IndexSearch.UNKNOWN);
  }

  public List<PlanNode> ofTable(String table) {
    return named(plan.scans(), PlanNode::relation, table);
  }

  public List<PlanNode> ofIndex(String index) {
    return named(plan.nodes(), PlanNode::index, index);
  }

  /** The name is taken as the catalog spells it, or else as SQL would read it. */
  private List<PlanNode> named(
      List<PlanNode> nodes, Function<PlanNode, Optional<String>> relation, String name) {
    Function<String, List<PlanNode>> spelled =
        spelling ->
            nodes.stream()
                .filter(node -> names(node, relation.apply(node)).contains(spelling))
                .toList();
    List<PlanNode> found = spelled.apply(name);
    if (found.isEmpty()) {
      found = spelled.apply(Identifiers.truncated(name));
    }
    return found.isEmpty() ? spelled.apply(Identifiers.asRead(name)) : found;
  }

  /** The scans that matter: how an empty partition is read does not, unless all are empty. */
  public List<PlanNode> ofFilledParts(String table) {
    List<PlanNode> all = ofTable(table);
    List<PlanNode> filled =
        all.stream().filter(node -> tableOf(node).filter(Relation::emptyPart).isEmpty()).toList();
    return filled.isEmpty() ? all : filled;
  }

  public Optional<Relation> indexOf(PlanNode node) {
    return node.index().flatMap(name -> entry(node, name));
  }

  /** The catalog's entry for the table that a node scans, if the plan came from a session. */
  public Optional<Relation> tableOf(PlanNode node) {
    return node.relation().flatMap(name -> entry(node, name));
  }

  /** The rows that the planner takes a scan's table to have, if they were ever counted. */
  public OptionalDouble tableRows(PlanNode scan) {
    return tableOf(scan).map(Relation::presentRows).orElse(OptionalDouble.empty());
  }

  public double tablePages(PlanNode scan) {
    return tableOf(scan).map(table -> (double) table.presentPages()).orElse(0.0);
  }

  /** Ends the sentence "…, but ". */
  public String noSuchTable(String table) {
    List<String> scanned = tableNames();
    return scanned.isEmpty()
        ? "the plan scans no table at all"
        : "the plan never scans %s; the nearest name is %s"
            .formatted(table, Text.nearest(table, scanned));
  }

  public List<String> tableNames() {
    return plan.scans().stream()
        .flatMap(node -> names(node, node.relation()).stream())
        .distinct()
        .toList();
  }

  /** Such as "a Seq Scan on t and an Index Scan using i on u". */
  public static String describe(List<PlanNode> nodes) {
    String more =
        nodes.size() > NODES_NAMED ? " and " + (nodes.size() - NODES_NAMED) + " more" : "";
    return nodes.isEmpty()
        ? "no scan of a table"
        : nodes.stream()
            .limit(NODES_NAMED)
            .map(node -> withArticle(node + (node.mayHaveRun() ? "" : " that never ran")))
            .collect(Collectors.joining(" and ", "", more));
  }

  public static String withArticle(String node) {
    return (node.matches("(?s)[AEIOUaeiou].*") ? "an " : "a ") + node;
  }

  private List<String> names(PlanNode node, Optional<String> relation) {
    if (relation.isEmpty()) {
      return List.of();
    }
    String name = relation.get();
    return entry(node, name)
        .map(Relation::names)
        .orElse(
            node.schema().isEmpty() ? List.of(name) : List.of(name, node.schema() + "." + name));
  }

  private Optional<Relation> entry(PlanNode node, String name) {
    String schema = Identifiers.stableSchema(node.schema());
    return relations.getOrDefault(name, List.of()).stream()
        .filter(entry -> Identifiers.stableSchema(entry.schema()).equals(schema))
        .findFirst();
  }
}
