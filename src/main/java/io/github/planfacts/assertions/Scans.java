package io.github.planfacts.assertions;

import io.github.planfacts.internal.Origin;
import io.github.planfacts.internal.PlanText;
import io.github.planfacts.internal.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a plan's scans by the name of a table or index: its own, its parent's or a view's. */
final class Scans {
  private static final int NODES_NAMED = 3;
  private static final Pattern IDENTIFIER = Pattern.compile("\"((?:[^\"]|\"\")+)\"|[^.\"]+");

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
    return named(all(), PlanNode::relation, table);
  }

  List<PlanNode> ofIndex(String index) {
    return named(plan.nodes(), PlanNode::index, index);
  }

  /** As the catalog spells it, or else as SQL would read it. */
  private List<PlanNode> named(
      List<PlanNode> nodes, Function<PlanNode, Optional<String>> relation, String name) {
    String read =
        IDENTIFIER
            .matcher(name)
            .replaceAll(
                part ->
                    Matcher.quoteReplacement(
                        part.group(1) == null
                            ? part.group().toLowerCase(Locale.ROOT)
                            : part.group(1).replace("\"\"", "\"")));
    return Stream.of(name, read)
        .map(
            spelling ->
                nodes.stream()
                    .filter(node -> names(node, relation.apply(node)).contains(spelling))
                    .toList())
        .filter(found -> !found.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** The scans that matter: how an empty partition is read does not, unless all are empty. */
  List<PlanNode> ofFilledParts(String table) {
    List<PlanNode> all = ofTable(table);
    List<PlanNode> filled =
        all.stream()
            .filter(node -> tableOf(node).filter(Origin.Relation::emptyPart).isEmpty())
            .toList();
    return filled.isEmpty() ? all : filled;
  }

  Optional<Origin.Relation> indexOf(PlanNode node) {
    return node.index().flatMap(name -> entry(node, name));
  }

  /** The catalog's entry for the table that a node scans, if the plan came from a session. */
  Optional<Origin.Relation> tableOf(PlanNode node) {
    return node.relation().flatMap(name -> entry(node, name));
  }

  /** Ends the sentence "…, but ". */
  String noSuchTable(String table) {
    List<String> scanned = tableNames();
    return scanned.isEmpty()
        ? "the plan scans no table at all"
        : "the plan never scans %s; the nearest name is %s"
            .formatted(table, Text.nearest(table, scanned));
  }

  List<String> tableNames() {
    return all().stream()
        .flatMap(node -> names(node, node.relation()).stream())
        .distinct()
        .toList();
  }

  /** Such as "a Seq Scan on t and an Index Scan using i on u". */
  static String describe(List<PlanNode> nodes) {
    String more =
        nodes.size() > NODES_NAMED ? " and " + (nodes.size() - NODES_NAMED) + " more" : "";
    return nodes.isEmpty()
        ? "no scan of a table"
        : nodes.stream()
            .limit(NODES_NAMED)
            .map(node -> withArticle(node + (PlanText.mayHaveRun(node) ? "" : " that never ran")))
            .collect(Collectors.joining(" and ", "", more));
  }

  static String withArticle(String node) {
    return (node.matches("(?s)[AEIOUaeiou].*") ? "an " : "a ") + node;
  }

  private List<String> names(PlanNode node, Optional<String> relation) {
    return relation
        .map(
            name ->
                entry(node, name)
                    .map(Origin.Relation::names)
                    .orElseGet(
                        () ->
                            schemas.containsKey(node)
                                ? List.of(name, schemas.get(node) + "." + name)
                                : List.of(name)))
        .orElse(List.of());
  }

  private Optional<Origin.Relation> entry(PlanNode node, String name) {
    return relations.getOrDefault(name, List.of()).stream()
        .filter(
            entry ->
                entry.schema().replaceFirst("^pg_temp_\\d+$", "pg_temp").equals(schemas.get(node))
                    || entry.schema().equals(schemas.get(node)))
        .findFirst();
  }
}
