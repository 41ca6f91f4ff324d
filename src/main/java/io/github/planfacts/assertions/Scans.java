package io.github.planfacts.assertions;

import io.github.planfacts.internal.Origin;
import io.github.planfacts.internal.PlanText;
import io.github.planfacts.internal.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds a plan's scans by the name of a table or index: bare, with its schema, or its parent's. */
final class Scans {
  private static final int NODES_NAMED = 3;

  private final Plan plan;
  private final Map<String, List<Origin.Relation>> relations;

  private final Map<PlanNode, String> schemas = new HashMap<>();

  Scans(Plan plan) {
    for (PlanNode node : plan.nodes()) {
      node.text("Schema").ifPresent(schema -> schemas.put(node, schema));
      // The nodes that build a bitmap name no schema, but an index is always in its table's.
      if (node.type().startsWith("Bitmap") && schemas.containsKey(node)) {
        node.children().forEach(child -> schemas.put(child, schemas.get(node)));
      }
    }
    this.plan = plan;
    this.relations =
        Origin.of(plan).map(Origin::relations).orElse(List.of()).stream()
            .collect(Collectors.groupingBy(Origin.Relation::name));
  }

  List<PlanNode> all() {
    return plan.nodes().stream().filter(PlanText::scansTable).toList();
  }

  List<PlanNode> ofTable(String table) {
    return all().stream().filter(node -> names(node, node.relation()).contains(table)).toList();
  }

  List<PlanNode> ofIndex(String index) {
    return plan.nodes().stream().filter(node -> names(node, node.index()).contains(index)).toList();
  }

  /** The catalog's entry for the table that a node scans, if the plan came from a session. */
  Optional<Origin.Relation> tableOf(PlanNode node) {
    return node.relation().flatMap(name -> entry(node, name));
  }

  /** Ends the sentence "…, but ". */
  String noSuchTable(String table) {
    List<String> scanned =
        all().stream().flatMap(node -> names(node, node.relation()).stream()).toList();
    return scanned.isEmpty()
        ? "the plan scans no table at all"
        : "the plan never scans %s; the nearest name is %s"
            .formatted(table, Text.nearest(table, scanned));
  }

  /** Such as "a Seq Scan on t and an Index Scan using i on u". */
  static String describe(List<PlanNode> nodes) {
    String more =
        nodes.size() > NODES_NAMED ? " and " + (nodes.size() - NODES_NAMED) + " more" : "";
    return nodes.isEmpty()
        ? "no scan of a table"
        : nodes.stream()
            .limit(NODES_NAMED)
            .map(
                node -> withArticle(node + (PlanText.neverExecuted(node) ? " that never ran" : "")))
            .collect(Collectors.joining(" and ", "", more));
  }

  static String withArticle(String node) {
    return (node.matches("(?s)[AEIOUaeiou].*") ? "an " : "a ") + node;
  }

  private List<String> names(PlanNode node, Optional<String> relation) {
    List<String> names = new ArrayList<>();
    relation.ifPresent(
        name -> {
          names.add(name);
          if (schemas.containsKey(node)) {
            names.add(schemas.get(node) + "." + name);
          }
          entry(node, name).ifPresent(entry -> names.addAll(entry.ancestors()));
        });
    return names;
  }

  private Optional<Origin.Relation> entry(PlanNode node, String name) {
    return relations.getOrDefault(name, List.of()).stream()
        .filter(entry -> entry.schema().equals(schemas.get(node)))
        .findFirst();
  }
}
