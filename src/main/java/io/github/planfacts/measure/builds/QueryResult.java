package io.github.planfacts.measure.builds;

import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.sql.Instructions;
import io.github.planfacts.sql.instructions.Profile;
import java.util.ArrayList;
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
    /** The figures of the warm run, for the statement of this name. */
    public List<Fact> facts(String name) {
      List<Fact> facts = new ArrayList<>();
      for (int side = 0; side < 2; side++) {
        String subject = name + ", " + PerServer.ROLES.all().get(side);
        ofRun(1, Profile::execution)
            .get(side)
            .ifPresent(count -> facts.add(fact(subject, "instructions", count)));
        ofRun(1, Profile::planning)
            .get(side)
            .ifPresent(count -> facts.add(fact(subject, "planning's instructions", count)));
      }
      return facts;
    }

    private static Fact fact(String subject, String what, long count) {
      return Fact.reported(Fact.name(subject, what), String.valueOf(count), "", "");
    }

    /** The same figure of both builds' first or second run. */
    public <T> List<T> ofRun(int run, Function<Profile, T> figure) {
      return Stream.of(baseline, candidate)
          .map(counts -> figure.apply(counts.runs().get(run)))
          .toList();
    }
  }
}
