package io.github.planfacts.suite.recording;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/**
 * How often a statement ran, from where, and for which tests.
 *
 * @param origins one for each site, in the order of the sites
 * @param tests the first {@link #MOST_NAMES} by name, each as {@code Class.method}
 */
public record Usage(long times, List<Origin> origins, List<String> tests) {
  public static final int MOST_NAMES = 50;

  /**
   * A site, and how it was reached.
   *
   * @param callers the lines of one stack that led to it, or an empty string
   */
  public record Origin(Site site, String callers) {}

  public Usage {
    Map<Site, String> bySite = new LinkedHashMap<>();
    origins.forEach(origin -> bySite.merge(origin.site, origin.callers, ObjectUtils::max));
    origins =
        originsOf(bySite)
            .sorted(Comparator.comparing(Origin::site, Site.ORDER))
            .limit(MOST_NAMES)
            .toList();
    tests = tests.stream().distinct().sorted().limit(MOST_NAMES).toList();
  }

  public List<Site> sites() {
    return origins.stream().map(Origin::site).toList();
  }

  public Usage plus(Usage other) {
    return new Usage(
        times + other.times,
        Stream.concat(origins.stream(), other.origins.stream()).toList(),
        Stream.concat(tests.stream(), other.tests.stream()).toList());
  }

  private static Stream<Origin> originsOf(Map<Site, String> callers) {
    return callers.entrySet().stream().map(next -> new Origin(next.getKey(), next.getValue()));
  }

  /** Adds executions up as they happen. Its owner synchronizes. */
  static final class Counter {
    private final Map<Site, String> callers = new HashMap<>(2);
    private final NavigableSet<String> tests = new TreeSet<>();
    private long times;

    void add(Site site, String lines, String test, int executions) {
      times += executions;
      if (callers.size() < MOST_NAMES) {
        // The same stack is shown in whatever order the tests run.
        callers.merge(site, lines, ObjectUtils::max);
      }
      if (!test.isEmpty() && tests.add(test) && tests.size() > MOST_NAMES) {
        tests.pollLast();
      }
    }

    Usage usage() {
      return new Usage(times, originsOf(callers).toList(), List.copyOf(tests));
    }
  }
}
