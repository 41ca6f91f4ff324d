package io.github.planfacts.measure.builds;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A figure for each function of two builds, such as its size or its instructions. */
record FunctionFigures(Map<String, Long> baseline, Map<String, Long> candidate) {
  /** The functions whose figure differs, the greatest change first. */
  List<String> changed() {
    return Stream.concat(baseline.keySet().stream(), candidate.keySet().stream())
        .distinct()
        .filter(name -> growth(name) != 0)
        .sorted(
            Comparator.<String>comparingLong(name -> -Math.abs(growth(name)))
                .thenComparing(Comparator.naturalOrder()))
        .toList();
  }

  long growth(String name) {
    return candidate.getOrDefault(name, 0L) - baseline.getOrDefault(name, 0L);
  }

  /** The name and both figures, with a dash for one that is absent. */
  List<String> row(String name, Function<Long, String> format) {
    return List.of(
        name,
        Optional.ofNullable(baseline.get(name)).map(format).orElse("-"),
        Optional.ofNullable(candidate.get(name)).map(format).orElse("-"));
  }
}
