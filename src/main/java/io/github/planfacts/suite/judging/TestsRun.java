package io.github.planfacts.suite.judging;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * How much of the suite has run.
 *
 * @param classes the names of the test classes that were given to a JVM
 * @param planned the ids of the tests that were given to a JVM
 * @param finished the ids of the tests and containers that passed, or are disabled in their source
 * @param flawless whether no test failed, was aborted, or was skipped for a passing reason
 * @param roots the folders that the classes came from
 */
public record TestsRun(
    Collection<String> classes,
    Collection<String> planned,
    Collection<String> finished,
    boolean flawless,
    Collection<String> roots) {
  static TestsRun of(List<Part> parts) {
    return new TestsRun(
        all(parts, TestsRun::classes),
        all(parts, TestsRun::planned),
        all(parts, TestsRun::finished),
        parts.stream().allMatch(part -> part.tests().flawless),
        all(parts, TestsRun::roots));
  }

  private static Set<String> all(List<Part> parts, Function<TestsRun, Collection<String>> names) {
    return parts.stream()
        .flatMap(part -> names.apply(part.tests()).stream())
        .collect(Collectors.toSet());
  }

  /** Asks the test framework which tests exist. */
  public interface Discovery {
    /** Whether the class has a test that these expressions of tags let run. */
    boolean hasTests(String className, List<String> includedTags, List<String> excludedTags);

    /** Whether every test in the folders of this run has finished. */
    boolean isWhole(TestsRun run);
  }
}
