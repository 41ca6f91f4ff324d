package io.github.planfacts.audit.rules;

import io.github.planfacts.audit.waste.Key;
import io.github.planfacts.audit.waste.TableScan;
import java.util.List;
import java.util.Optional;

/**
 * What a rule says about a scan. It is a guess until one of its candidates has helped.
 *
 * @param why a sentence, without its full stop
 * @param candidates changes to try, the smallest first
 * @param advice what to do that cannot be tried, such as a rewrite
 * @param rewritten SQL that shows the advice
 */
public record Diagnosis(
    Cause cause,
    String why,
    List<Candidate> candidates,
    Optional<String> advice,
    Optional<String> rewritten) {
  Diagnosis(Cause cause, String why, List<Candidate> candidates, Optional<String> advice) {
    this(cause, why, candidates, advice, Optional.empty());
  }

  Diagnosis showing(String sql) {
    return new Diagnosis(cause, why, candidates, advice, Optional.of(sql));
  }

  static Diagnosis toTry(Cause cause, String why, List<Candidate> candidates) {
    return new Diagnosis(cause, why, candidates, Optional.empty());
  }

  static Diagnosis toRewrite(Cause cause, String why, String advice) {
    return new Diagnosis(cause, why, List.of(), Optional.of(advice));
  }

  /** The end of the advice to compare a column itself, which helps only if that has an index. */
  static String alsoAnIndex(Key key, TableScan scan) {
    return scan.indexOnColumnOf(key).isPresent()
        ? ""
        : ". " + key.column() + " then needs an index";
  }
}
