package io.github.planfacts.report.evidence;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.difference.PlanDifference;
import io.github.planfacts.report.chart.MarkedPlan;
import io.github.planfacts.report.chart.PlanDrawing;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Draws one test's plans when it ends, since only then is it known which nodes to mark. */
public final class PlanDrawings {
  private final ResultsFolder results;
  private final String folder;
  private final PlanClaims claims = new PlanClaims();
  private final Map<Plan, String> unsaved = new LinkedHashMap<>();
  private final Map<Plan, String> drawn = new HashMap<>();
  private final List<Compared> compared = new ArrayList<>();
  private final List<Plan> changedPlans = new ArrayList<>();
  private final List<Path> changeFiles = new ArrayList<>();

  private record Compared(String name, Plan baseline, Plan candidate) {}

  PlanDrawings(ResultsFolder results, String folder) {
    this.results = results;
    this.folder = folder;
  }

  /** Writes each drawing beside its EXPLAIN text, under a number and its title. */
  public static List<Path> saveChanges(
      ResultsFolder results, String folder, List<PlanDrawing> changes) {
    List<Path> files = new ArrayList<>();
    for (int at = 0; at < changes.size(); at++) {
      PlanDrawing change = changes.get(at);
      String name =
          String.format(Locale.ROOT, "%s/%02d_%s", folder, at + 1, Text.fileName(change.title()));
      files.add(results.write(name + ".svg", change.svg()));
      files.add(results.write(name + ".txt", change.text()));
    }
    return files;
  }

  PlanClaims claims() {
    return claims;
  }

  public MarkedPlan marked(Plan plan) {
    return claims.marked(plan);
  }

  synchronized void add(Plan plan, String file) {
    unsaved.put(plan, file);
  }

  synchronized void addCompared(String name, Plan baseline, Plan candidate) {
    compared.add(new Compared(name, baseline, candidate));
  }

  synchronized void inherit(PlanDrawings earlier) {
    claims.inherit(earlier.claims);
    changedPlans.addAll(earlier.changedPlans());
    changeFiles.addAll(earlier.changeFiles());
  }

  /** Draws what has come since the last call. */
  synchronized void save() {
    unsaved.forEach((plan, file) -> results.write(file, svgOf(plan)));
    unsaved.clear();
    List<PlanDrawing> changes = new ArrayList<>();
    for (Compared pair : compared) {
      if (!new PlanDifference(pair.baseline(), pair.candidate()).isEmpty()) {
        changedPlans.addAll(List.of(pair.baseline(), pair.candidate()));
        changes.add(
            new PlanDrawing(
                pair.name() + ": baseline against candidate",
                List.of(
                    marked(pair.baseline()).labelled("baseline"),
                    marked(pair.candidate()).labelled("candidate"))));
      }
    }
    compared.clear();
    changeFiles.addAll(saveChanges(results, folder + "/changes", changes));
  }

  synchronized String svgOf(Plan plan) {
    return drawn.computeIfAbsent(plan, first -> claims.drawing(List.of(plan)).svg());
  }

  /** The baseline's plan and then the candidate's, of each statement for which they differ. */
  synchronized List<Plan> changedPlans() {
    return List.copyOf(changedPlans);
  }

  /** The drawing and the text of each of those pairs. */
  public synchronized List<Path> changeFiles() {
    return List.copyOf(changeFiles);
  }
}
