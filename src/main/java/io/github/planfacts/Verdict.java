package io.github.planfacts;

/** What a run found out about one fact. */
public enum Verdict {
  /** Measured, and true. */
  HOLDS,
  /** Measured, and not true. */
  BROKEN,
  /** Noise, or an error of the set-up, left it undecided. */
  INCONCLUSIVE,
  /** Not measured. */
  SKIPPED,
  /** Measured and shown, but not asserted. */
  REPORTED
}
