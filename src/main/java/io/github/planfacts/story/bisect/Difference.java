package io.github.planfacts.story.bisect;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.builds.Differences;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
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
record Difference(String what, String detail, String plans) {
  /**
   * Fewer buffers come and go with the catalog pages that a version reads for a first execution.
   */
  private static final int LEAST_BUFFERS = 10;

  private static final double LEAST_FACTOR = 1.2;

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
      return Optional.of(new Difference("nodes", firstChange(old.nodes(), now.nodes()), diff));
    }
    if (areApart(before, after, Reading::plan)) {
      return Optional.of(new Difference("conditions", firstChange(old.lines(), now.lines()), diff));
    }
    LongSummaryStatistics from = buffers(before);
    LongSummaryStatistics to = buffers(after);
    boolean havePlanInCommon =
        before.stream()
            .anyMatch(one -> after.stream().anyMatch(other -> one.plan().equals(other.plan())));
    if (from.getCount() > 0
        && to.getCount() > 0
        && havePlanInCommon
        && (isWellBelow(from, to) || isWellBelow(to, from))) {
      return Optional.of(
          new Difference(
              "buffers",
              "from " + range(from) + " to " + range(to) + ", under the same plan",
              String.join("\n", now.lines()).indent(2).stripTrailing()));
    }
    return Optional.empty();
  }

  /** One side must be steady, since two that both scatter widely can miss each other by chance. */
  private static boolean areApart(
      List<Reading> before, List<Reading> after, Function<Reading, Object> aspect) {
    Set<Object> old = before.stream().map(aspect).collect(Collectors.toSet());
    Set<Object> now = after.stream().map(aspect).collect(Collectors.toSet());
    return Collections.disjoint(old, now) && (old.size() == 1 || now.size() == 1);
  }

  private static boolean isWellBelow(LongSummaryStatistics low, LongSummaryStatistics high) {
    return high.getMin() - low.getMax() >= LEAST_BUFFERS
        && (double) high.getMin() >= LEAST_FACTOR * (double) low.getMax();
  }

  private static LongSummaryStatistics buffers(List<Reading> runs) {
    return runs.stream().flatMapToLong(run -> run.buffers().stream()).summaryStatistics();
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
