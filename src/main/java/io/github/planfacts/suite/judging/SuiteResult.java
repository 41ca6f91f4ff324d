package io.github.planfacts.suite.judging;

import io.github.planfacts.base.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The audit of a whole run.
 *
 * @param sizes what the statements were judged at, in words
 * @param risks the waste on other plausible data, which fails nothing
 * @param stale the accepted entries that a whole run no longer finds
 * @param faults a sentence for each failure of the audit itself
 */
public record SuiteResult(
    String sizes,
    List<Problem> problems,
    List<Problem> risks,
    List<Unjudged> unjudged,
    List<Entry> stale,
    long judged,
    long executions,
    long others,
    List<String> faults) {
  static SuiteResult of(String sizes, List<Part> parts, Accepted accepted, List<Entry> stale) {
    Map<Entry, Unjudged> unjudged = new TreeMap<>();
    parts.stream()
        .flatMap(part -> part.unjudged().stream())
        .forEach(next -> unjudged.merge(next.entry(), next.in(accepted), Unjudged::plus));
    return new SuiteResult(
        sizes,
        Problem.among(Part.observationsOf(parts), accepted.entries()),
        Problem.among(Part.risksOf(parts), accepted.entries()),
        List.copyOf(unjudged.values()),
        stale,
        parts.stream().flatMap(part -> part.judged().stream()).distinct().count(),
        parts.stream().mapToLong(Part::executions).sum(),
        parts.stream().mapToLong(Part::others).sum(),
        parts.stream().flatMap(part -> part.faults().stream()).distinct().toList());
  }

  public List<Problem> newProblems() {
    return problems.stream().filter(Problem::isNew).toList();
  }

  public List<Problem> newRisks() {
    return risks.stream().filter(Problem::isNew).toList();
  }

  public List<Unjudged> newUnjudged() {
    return unjudged.stream().filter(next -> next.accepted().isEmpty()).toList();
  }

  /** Why the absence of a finding would mean nothing, if that is so. */
  public Optional<String> doubt() {
    if (!faults.isEmpty()) {
      return Optional.of(String.join(" ", faults));
    }
    return Optional.of(
            "The audit saw no statement of the application on PostgreSQL"
                + (others == 0
                    ? ". Outside Spring, write jdbc:planfacts:postgresql: in the tests' URL."
                    : ", only " + Text.grouped(others) + " of migrations, fixtures and tests.")
                + " If these tests use no such database, set planfacts.audit=off for them.")
        .filter(any -> executions == 0);
  }
}
