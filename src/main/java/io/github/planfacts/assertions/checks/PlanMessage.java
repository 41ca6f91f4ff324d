package io.github.planfacts.assertions.checks;

import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.catalog.Relation;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.plan.nodes.PlanText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Writes the message of a failed plan assertion. Its first line stands alone. */
final class PlanMessage {
  private static final int NODES_SHOWN = 15;
  private static final int TABLES_SHOWN = 3;

  private PlanMessage() {}

  static String of(PlanJudge claim, String headline) {
    Plan plan = claim.plan();
    Scans scans = new Scans(plan);
    List<String> lines = new ArrayList<>(List.of(Text.about(PlanOrigin.nameOf(plan), headline)));
    plan.origin().ifPresent(known -> lines.add("  " + statement(known)));
    lines.addAll(tree(plan, claim.nodes()));
    Stream<Relation> tables =
        claim.nodes().stream()
            .flatMap(node -> scans.tableOf(node).stream())
            .distinct()
            .limit(TABLES_SHOWN);
    tables.forEach(table -> lines.add("Table     " + describe(table)));
    LikelyCause.of(claim).ifPresent(cause -> lines.add("Likely    " + cause));
    PlanOrigin.notesOf(plan).forEach(note -> lines.add("Sizes     " + note));
    String settings = StringUtils.join(plan.settings().entrySet(), ", ");
    plan.origin()
        .ifPresent(
            known ->
                lines.add(
                    "Server    "
                        + known.facts().server()
                        + (settings.isEmpty() ? "" : "; " + settings)));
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
  private static List<String> tree(Plan plan, List<PlanNode> marked) {
    List<PlanNode> candidates =
        plan.nodes().size() <= NODES_SHOWN || marked.isEmpty() ? plan.nodes() : marked;
    List<PlanNode> shown = candidates.subList(0, Math.min(candidates.size(), NODES_SHOWN));
    List<String> lines = new ArrayList<>();
    for (PlanNode node : shown) {
      String margin = marked.contains(node) ? "> " : "  ";
      PlanText.lines(node).forEach(line -> lines.add(margin + line));
    }
    if (shown.size() < plan.nodes().size()) {
      lines.add("  ... and " + Text.counted(plan.nodes().size() - shown.size(), "more node"));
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
}
