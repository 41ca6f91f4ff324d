package io.github.planfacts.assertions.checks;

import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.catalog.TableFacts;
import io.github.planfacts.plan.nodes.PlanText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Writes the message of a failed plan assertion. Its first line stands alone. */
final class PlanMessage {
  private static final int NODES_SHOWN = 15;
  private static final int TABLES_SHOWN = 3;

  private final Plan plan;
  private final Scans scans;
  private final Optional<PlanOrigin> origin;

  PlanMessage(Plan plan, Scans scans) {
    this.plan = plan;
    this.scans = scans;
    this.origin = plan.origin();
  }

  /** What a false claim was about, which decides what is offered as its likely cause. */
  record Subject(List<PlanNode> nodes, List<String> plannerSwitches, boolean heapFetches) {}

  String message(String expected, String found, Subject subject) {
    List<String> lines = new ArrayList<>();
    lines.add(Text.about(PlanOrigin.nameOf(plan), "Expected " + expected + ", but " + found + "."));
    origin.ifPresent(known -> lines.add("  " + statement(known)));
    lines.addAll(tree(subject.nodes()));
    List<Relation> tables =
        subject.nodes().stream()
            .flatMap(node -> scans.tableOf(node).stream())
            .distinct()
            .limit(TABLES_SHOWN)
            .toList();
    tables.forEach(table -> lines.add("Table     " + describe(table)));
    likely(subject).ifPresent(cause -> lines.add("Likely    " + cause));
    PlanOrigin.notesOf(plan).forEach(note -> lines.add("Sizes     " + note));
    origin.ifPresent(known -> lines.add("Server    " + known.facts().server() + settingsText()));
    return String.join("\n", lines);
  }

  private static String statement(PlanOrigin origin) {
    String[] parts =
        Passwords.masked(origin.statement())
            .split("\n(?=(binds|with|without|analyzing|growing|evicting|at): )", -1);
    return List.of(parts).stream()
        .map(part -> Text.brief(part, 300))
        .collect(Collectors.joining("      "));
  }

  /** A small plan whole, with the nodes at fault marked; of a large one, those nodes alone. */
  private List<String> tree(List<PlanNode> marked) {
    List<PlanNode> candidates =
        plan.nodes().size() <= NODES_SHOWN || marked.isEmpty() ? plan.nodes() : marked;
    List<PlanNode> shown = candidates.subList(0, Math.min(candidates.size(), NODES_SHOWN));
    List<String> lines = new ArrayList<>();
    for (PlanNode node : shown) {
      String margin = marked.contains(node) ? "> " : "  ";
      PlanText.lines(node).forEach(line -> lines.add(margin + line));
    }
    if (shown.size() < plan.nodes().size()) {
      lines.add("  ... and " + Text.grouped(plan.nodes().size() - shown.size()) + " more nodes");
    }
    return lines;
  }

  private static String describe(Relation table) {
    return table.analyzed()
        ? "%s: %s, %s all-visible"
            .formatted(
                table.name(), Text.counted(table.pages(), "page"), Text.grouped(table.allVisible()))
        : table.name() + ": never analyzed";
  }

  private Optional<String> likely(Subject subject) {
    Map<String, String> settings = plan.settings();
    boolean seqScansOff = "off".equals(settings.get("enable_seqscan"));
    // With Seq Scans off and one kind of index scan left, an index would have been taken.
    boolean forcedToIndex =
        seqScansOff
            && subject.plannerSwitches().equals(PlanChecks.INDEX_SWITCHES)
            && !settings.keySet().containsAll(PlanChecks.INDEX_SWITCHES);
    for (String name : subject.plannerSwitches()) {
      if ("off".equals(settings.get(name)) && !forcedToIndex) {
        return Optional.of(name + "=off keeps the planner from choosing it");
      }
    }
    if (subject.heapFetches()) {
      return origin
          .flatMap(known -> known.facts().oldestSession())
          .map(session -> "an older transaction (" + session + ") kept VACUUM from marking pages")
          .or(() -> Optional.of("no VACUUM has marked the pages since they were written"));
    }
    if (origin.isPresent() && plan.scans().isEmpty() && !subject.plannerSwitches().isEmpty()) {
      return Optional.of(
          "a plan cannot see the statements inside functions and triggers; a capture can");
    }
    Lookups lookups = new Lookups(plan);
    return subject.nodes().stream()
        .filter(
            node ->
                subject.plannerSwitches().contains("enable_indexscan")
                    && lookups.flaw(node).filter(Lookups.Flaw::certain).isPresent())
        .limit(NODES_SHOWN)
        .flatMap(
            node ->
                scans
                    .tableOf(node)
                    .flatMap(
                        table ->
                            new LikelyCause(
                                    node,
                                    table,
                                    factsOf(node),
                                    seqScansOff && !lookups.isKeyed(node))
                                .sentence())
                    .stream())
        .findFirst();
  }

  private Optional<TableFacts> factsOf(PlanNode scan) {
    return origin.stream()
        .flatMap(known -> known.facts().filtered().stream())
        .filter(table -> table.isScannedBy(scan))
        .findFirst();
  }

  private String settingsText() {
    String text =
        plan.settings().entrySet().stream().map(Object::toString).collect(Collectors.joining(", "));
    return text.isEmpty() ? "" : "; " + text;
  }
}
