package io.github.planfacts.suite.judging;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one JVM found. It travels through Jackson jr, which reads no set and only strings as keys,
 * and cuts "is" or "get" off the name of a component. That holds for the records in it too.
 *
 * @param judged a hash of each statement that was judged
 * @param executions those of the application
 * @param others those of migrations, fixtures and the tests' own code
 * @param faults a sentence for each failure of the audit itself, which nobody can accept
 */
record Part(
    List<Observation> observations,
    List<Observation> risks,
    List<Unjudged> unjudged,
    Collection<String> judged,
    long executions,
    long others,
    Collection<String> faults,
    TestsRun tests) {
  static List<Observation> observationsOf(List<Part> parts) {
    return parts.stream().flatMap(part -> part.observations.stream()).toList();
  }

  static List<Observation> risksOf(List<Part> parts) {
    return parts.stream().flatMap(part -> part.risks.stream()).toList();
  }

  /** What accepted.txt would have to list. */
  List<Entry> entries() {
    return Stream.concat(
            observations.stream().map(Observation::entry), unjudged.stream().map(Unjudged::entry))
        .toList();
  }
}
