package io.github.planfacts.audit.rules;

import java.util.List;
import java.util.Optional;

/**
 * What a rule says about a scan. It is a guess until one of its candidates has helped.
 *
 * @param why a sentence, without its full stop
 * @param candidates changes to try, the smallest first
 * @param advice what to do that cannot be tried, such as a rewrite
 */
public record Diagnosis(
    Cause cause, String why, List<Candidate> candidates, Optional<String> advice) {
  static Diagnosis toTry(Cause cause, String why, List<Candidate> candidates) {
    return new Diagnosis(cause, why, candidates, Optional.empty());
  }

  static Diagnosis toRewrite(Cause cause, String why, String advice) {
    return new Diagnosis(cause, why, List.of(), Optional.of(advice));
  }
}
