package io.github.planfacts.story.bisect;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.builds.Differences;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.difference.PlanDifference;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * How a measure differs between two releases.
 *
 * @param what one of nodes, conditions and buffers
 * @param detail one line on it
 * @param plans the two plans as a diff, or the one plan that both have
 */
record Difference(String what, String detail, String plans, Plan before, Plan after) {
  /**
   * Compares all the runs on one release with all those on another. They differ only if no run of
   * one is like any run of the other, which chance does not keep up for long.
   */
  static Optional<Difference> between(List<Reading> before, List<Reading> after) {
    if (before.isEmpty() || after.isEmpty()) {
      return Optional.empty();
    }
    Reading old = before.get(0);
    Reading now = after.get(0);
    String diff = Differences.ofLines(old.lines(), now.lines()).orElse("");
    if (areApart(before, after, Reading::nodes)) {
      return Optional.of(
          new Difference(
              "nodes", firstChange(old.nodes(), now.nodes()), diff, old.source(), now.source()));
    }
    if (areApart(before, after, Reading::plan)) {
      return Optional.of(
          new Difference(
              "conditions",
              firstChange(old.lines(), now.lines()),
              diff,
              old.source(),
              now.source()));
    }
    // All the runs must be apart, but only those of a plan that both sides had are told.
    return move(before, after)
        .flatMap(apart -> move(alike(before, after), alike(after, before)))
        .map(
            detail ->
                new Difference(
                    "buffers",
                    detail,
                    String.join("\n", alike(after, before).get(0).lines())
                        .indent(2)
                        .stripTrailing(),
                    alike(before, after).get(0).source(),
                    alike(after, before).get(0).source()));
  }

  private static List<Reading> alike(List<Reading> runs, List<Reading> others) {
    return runs.stream()
        .filter(run -> others.stream().map(Reading::plan).anyMatch(run.plan()::equals))
        .toList();
  }

  private static Optional<String> move(List<Reading> before, List<Reading> after) {
    return move(before, after, Reading::buffers, "")
        .or(() -> move(before, after, Reading::tempBlocks, " temporary blocks written"));
  }

  private static Optional<String> move(
      List<Reading> before,
      List<Reading> after,
      Function<Reading, OptionalLong> counter,
      String unit) {
    LongSummaryStatistics from =
        before.stream().flatMapToLong(run -> counter.apply(run).stream()).summaryStatistics();
    LongSummaryStatistics to =
        after.stream().flatMapToLong(run -> counter.apply(run).stream()).summaryStatistics();
    return from.getCount() > 0
            && to.getCount() > 0
            && (isWellBelow(from, to) || isWellBelow(to, from))
        ? Optional.of("from " + range(from) + " to " + range(to) + unit + ", under the same plan")
        : Optional.empty();
  }

  /** One side must be steady, since two that both scatter widely can miss each other by chance. */
  private static boolean areApart(
      List<Reading> before, List<Reading> after, Function<Reading, Object> aspect) {
    Set<Object> old = before.stream().map(aspect).collect(Collectors.toSet());
    Set<Object> now = after.stream().map(aspect).collect(Collectors.toSet());
    return Collections.disjoint(old, now) && (old.size() == 1 || now.size() == 1);
  }

  private static boolean isWellBelow(LongSummaryStatistics low, LongSummaryStatistics high) {
    return PlanDifference.isWellBelow((double) low.getMax(), (double) high.getMin());
  }

  private static String range(LongSummaryStatistics counts) {
    return Text.grouped(counts.getMin())
        + (counts.getMin() == counts.getMax() ? "" : "-" + Text.grouped(counts.getMax()));
  }

  private static String firstChange(List<String> before, List<String> after) {
    int at = 0;
    while (at < Math.min(before.size(), after.size()) && before.get(at).equals(after.get(at))) {
      at++;
    }
    return "from " + lineAt(before, at) + " to " + lineAt(after, at);
  }

  private static String lineAt(List<String> lines, int at) {
    return at < lines.size() ? lines.get(at).strip() : "nothing";
  }
}
