package io.github.planfacts.junit;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.TestTemplate;
import org.junit.platform.commons.support.AnnotationSupport;

/** Sees that each {@link Published} figure of a class's tests names a fact. */
final class PublishedFigures {
  private static final Pattern OF_TIME =
      Pattern.compile(".*(median|speed-up|slowdown|, by time: .*)");

  private final boolean timingsOff;
  private final Map<Method, Names> ofTemplates = new LinkedHashMap<>();

  /** The figures that have found no fact so far, and the facts that they could have named. */
  private record Names(Set<String> missing, Set<String> recorded) {
    Names and(Names other) {
      missing.retainAll(other.missing);
      recorded.addAll(other.recorded);
      return this;
    }
  }

  PublishedFigures(boolean timingsOff) {
    this.timingsOff = timingsOff;
  }

  /** The test's figures, by the names of their facts. */
  static Map<String, String> of(Method test) {
    Map<String, String> figures = new LinkedHashMap<>();
    for (Published figure : AnnotationSupport.findRepeatableAnnotations(test, Published.class)) {
      if (figures.put(figure.fact(), figure.value()) != null) {
        throw new SetupException(
            "@Published on %s names the fact '%s' twice. Keep one."
                .formatted(test.getName(), figure.fact()));
      }
    }
    return figures;
  }

  /**
   * The error for a figure that a test did not measure. A parameterized or repeated test need
   * measure it only once, so its error waits for {@link #ofTemplates}.
   *
   * @param complete whether the test ran to its end; if not, any fact may rightly be absent
   */
  synchronized Optional<Throwable> ofTest(Method test, List<Fact> facts, boolean complete) {
    Names names = new Names(new HashSet<>(), new HashSet<>());
    for (Fact fact : facts) {
      if (fact.verdict() != Verdict.SKIPPED || fact.published().isEmpty()) {
        names.recorded().add(fact.name());
      } else if (complete && !isUntimed(fact.name())) {
        names.missing().add(fact.name());
      }
    }
    if (AnnotationSupport.isAnnotated(test, TestTemplate.class)) {
      ofTemplates.merge(test, names, Names::and);
      return Optional.empty();
    }
    return error(Map.of(test, names));
  }

  /** Whether this is the name of a time, and timings are off. */
  boolean isUntimed(String fact) {
    return timingsOff && OF_TIME.matcher(fact).matches();
  }

  synchronized Optional<Throwable> ofTemplates() {
    return error(ofTemplates);
  }

  private static Optional<Throwable> error(Map<Method, Names> tests) {
    String message =
        tests.entrySet().stream()
            .flatMap(
                test ->
                    test.getValue().missing().stream()
                        .sorted()
                        .map(name -> sentence(test.getKey(), name, test.getValue().recorded())))
            .collect(Collectors.joining("\n"));
    return message.isEmpty() ? Optional.empty() : Optional.of(new SetupException(message));
  }

  private static String sentence(Method test, String name, Set<String> recorded) {
    return "@Published names '%s', but %s recorded %s. Name a fact, or call Story.anotherExperiment where the figure does not apply."
        .formatted(
            name,
            test.getName(),
            recorded.isEmpty()
                ? "no fact at all"
                : "no such fact; the nearest is '" + Text.nearest(name, recorded) + "'");
  }
}
