package io.github.planfacts.audit.judging;

import io.github.planfacts.audit.rules.Candidate;

/** What came of trying a candidate. */
sealed interface Attempt {
  /** The statement ran with it. */
  record Made(Candidate candidate, Execution after, boolean helps) implements Attempt {}

  /** There can be no such index. */
  record Impossible() implements Attempt {}

  /** It may be right, but this session could not try it. */
  record Refused(String why) implements Attempt {}
}
