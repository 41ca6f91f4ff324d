package io.github.planfacts.story.bisect;

import io.github.planfacts.report.chart.MarkedPlan;
import io.github.planfacts.report.chart.PlanDrawing;
import java.util.List;
import java.util.stream.Collectors;

/** A difference in a measure between a release and the next one that can be had. */
record Change(String measure, Release before, Release after, Difference difference) {
  PlanDrawing drawing() {
    return new PlanDrawing(
        "%s: %s against %s".formatted(measure, before, after),
        List.of(
            new MarkedPlan(before.toString(), difference.before()),
            new MarkedPlan(after.toString(), difference.after())));
  }

  /**
   * The releases that lie between the two, and could not be tried. Any of them may have it first.
   */
  String untried() {
    return after.skippedSince(before).stream()
        .map(Release::toString)
        .collect(Collectors.joining(" "));
  }
}
