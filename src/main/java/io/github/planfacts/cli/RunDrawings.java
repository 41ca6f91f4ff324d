package io.github.planfacts.cli;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.difference.PlanDifference;
import io.github.planfacts.report.chart.MarkedPlan;
import io.github.planfacts.report.chart.PlanDrawing;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.evidence.PlanDrawings;
import io.github.planfacts.report.run.Progress;
import io.github.planfacts.story.StoryResult;
import io.github.planfacts.story.format.StoryFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Draws each plan that differs from one server to the next, and says where all drawings are. */
final class RunDrawings {
  private RunDrawings() {}

  static void finish(List<StoryFile> stories, ClaimsTable table) {
    List<PlanDrawing> changes = new ArrayList<>();
    List<Journal> withPlans = new ArrayList<>();
    for (StoryFile story : stories) {
      Map<String, StoryResult> results = table.resultsOf(story);
      changes.addAll(changes(stories.size() == 1 ? "" : story.name() + ", ", results));
      results.values().stream()
          .map(StoryResult::evidence)
          .filter(evidence -> !evidence.plans().isEmpty())
          .forEach(withPlans::add);
    }
    if (!withPlans.isEmpty()) {
      Progress.say(
          "Each plan is drawn (.svg) beside its EXPLAIN text (.txt) in "
              + withPlans.get(0).folder().orElseThrow()
              + (withPlans.size() > 1 ? ", and so on for each story and server" : ""));
      Ending.sayChanges(PlanDrawings.saveChanges(withPlans.get(0).results(), "changes", changes));
    }
  }

  private static List<PlanDrawing> changes(String prefix, Map<String, StoryResult> results) {
    List<PlanDrawing> changes = new ArrayList<>();
    Map<String, MarkedPlan> latest = new HashMap<>();
    results.forEach(
        (server, result) -> {
          for (Plan plan : measured(result)) {
            String measure = PlanOrigin.nameOf(plan);
            MarkedPlan now = result.evidence().drawings().marked(plan).labelled(server);
            MarkedPlan before = latest.put(measure, now);
            if (before != null && !new PlanDifference(before.plan(), now.plan()).isEmpty()) {
              changes.add(
                  new PlanDrawing(
                      "%s%s: %s against %s".formatted(prefix, measure, before.label(), server),
                      List.of(before, now)));
            }
          }
        });
    return changes;
  }

  /** A timed claim takes a measure's plan again, and only the first counts here. */
  private static List<Plan> measured(StoryResult result) {
    Set<String> names = new HashSet<>();
    return result.evidence().plans().stream()
        .filter(files -> names.add(files.origin().name()))
        .map(Journal.PlanFiles::plan)
        .toList();
  }
}
