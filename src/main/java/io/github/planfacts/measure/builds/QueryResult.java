package io.github.planfacts.measure.builds;

import io.github.planfacts.sql.Instructions;
import io.github.planfacts.sql.instructions.Profile;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * All that has been measured so far of one statement on two builds.
 *
 * @param omissions says what was not measured, and why
 */
public record QueryResult(
    String name,
    Behaviour observed,
    Optional<Latency> latency,
    Optional<Latency> planning,
    Optional<Counts> instructions,
    List<String> omissions) {
  public record Counts(Instructions baseline, Instructions candidate) {
    /** The same figure of both builds' first or second run. */
    public <T> List<T> ofRun(int run, Function<Profile, T> figure) {
      return Stream.of(baseline, candidate)
          .map(counts -> figure.apply(counts.runs().get(run)))
          .toList();
    }
  }
}
