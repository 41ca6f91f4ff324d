package io.github.planfacts.report.evidence;

import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Lists what was measured at a sweep's points, such as {@code n=5, planner}, in numeric order. A
 * search measures them in another: the ends first, or halving a gap.
 */
final class PointOrder {
  private static final Pattern POINT = Pattern.compile("[^=:,]+=(-?\\d+)[,:] ");

  private PointOrder() {}

  static OptionalDouble pointOf(String name) {
    Matcher point = POINT.matcher(name);
    return point.lookingAt()
        ? OptionalDouble.of(Double.parseDouble(point.group(1)))
        : OptionalDouble.empty();
  }

  /** What belongs to no point keeps its place. */
  static <T> List<T> sorted(Collection<T> items, Function<T, String> name) {
    Function<T, OptionalDouble> point = name.andThen(PointOrder::pointOf);
    Iterator<T> ascending =
        items.stream()
            .filter(item -> point.apply(item).isPresent())
            .sorted(Comparator.comparingDouble(item -> point.apply(item).orElseThrow()))
            .iterator();
    return items.stream()
        .map(item -> point.apply(item).isPresent() ? ascending.next() : item)
        .toList();
  }

  static <T> Map<String, T> sorted(Map<String, T> byName) {
    Map<String, T> sorted = new LinkedHashMap<>();
    sorted(byName.entrySet(), Map.Entry::getKey)
        .forEach(entry -> sorted.put(entry.getKey(), entry.getValue()));
    return sorted;
  }
}
