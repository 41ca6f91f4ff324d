package io.github.planfacts.measure.builds;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.difference.NodeOutline;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How two results, or two plans, differ. */
public final class Differences {
  private Differences() {}

  /** Counts how often each row occurs. */
  public static Map<String, Long> counted(List<List<@Nullable String>> rows) {
    return rows.stream()
        .map(
            row ->
                row.stream().map(Differences::literal).collect(Collectors.joining(", ", "(", ")")))
        .collect(Collectors.groupingBy(row -> row, LinkedHashMap::new, Collectors.counting()));
  }

  private static String literal(@Nullable String value) {
    return value == null ? "NULL" : "'" + value.replace("'", "''") + "'";
  }

  /**
   * Returns a line for each plan node, with its schema and planned workers, which should also
   * agree.
   */
  public static List<String> lines(Plan plan) {
    return plan.nodes().stream()
        .map(node -> "  ".repeat(node.depth()) + NodeOutline.line(node))
        .toList();
  }

  public static Optional<String> ofRows(Map<String, Long> baseline, Map<String, Long> candidate) {
    return ofRows("the baseline", baseline, "the candidate", candidate);
  }

  public static Optional<String> ofRows(
      String oneName, Map<String, Long> one, String otherName, Map<String, Long> other) {
    return Stream.concat(one.keySet().stream(), other.keySet().stream())
        .filter(row -> !Objects.equals(one.get(row), other.get(row)))
        .findFirst()
        .map(
            row ->
                "Of the row %s, %s gives %s and %s %s."
                    .formatted(
                        Text.brief(row, 200),
                        oneName,
                        one.getOrDefault(row, 0L),
                        otherName,
                        other.getOrDefault(row, 0L)));
  }

  /**
   * Returns a diff of the plans' shapes, or an empty value if they are equal. Everything between
   * the common first and last lines counts as changed.
   */
  public static Optional<String> ofShapes(Plan baseline, Plan candidate) {
    return ofLines(lines(baseline), lines(candidate));
  }

  /** The same for any lines. */
  public static Optional<String> ofLines(List<String> before, List<String> after) {
    if (before.equals(after)) {
      return Optional.empty();
    }
    int shorter = Math.min(before.size(), after.size());
    int head = 0;
    while (head < shorter && before.get(head).equals(after.get(head))) {
      head++;
    }
    int tail = 0;
    while (head + tail < shorter
        && before.get(before.size() - 1 - tail).equals(after.get(after.size() - 1 - tail))) {
      tail++;
    }
    StringJoiner diff = new StringJoiner("\n");
    before.subList(0, head).forEach(line -> diff.add("  " + line));
    before.subList(head, before.size() - tail).forEach(line -> diff.add("- " + line));
    after.subList(head, after.size() - tail).forEach(line -> diff.add("+ " + line));
    before.subList(before.size() - tail, before.size()).forEach(line -> diff.add("  " + line));
    return Optional.of(diff.toString());
  }
}
