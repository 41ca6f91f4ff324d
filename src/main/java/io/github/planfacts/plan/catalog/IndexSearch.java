package io.github.planfacts.plan.catalog;

import java.util.OptionalDouble;

/**
 * How one node uses its index.
 *
 * @param checksLaterKeys whether it has conditions that do not bound the search, and are tested on
 *     every entry that it passes
 * @param entries how many entries the planner expects it to pass in each loop, at most. This is
 *     empty if the table has no statistics, or if the server would not say.
 * @param guessed whether the planner had no statistics on the keys, so that any estimate of the
 *     search is a default. It is known only for a plan that drops rows somewhere.
 */
public record IndexSearch(
    Kind kind, boolean checksLaterKeys, OptionalDouble entries, boolean guessed) {
  /** A search that passes more of its table than this does not narrow it. */
  public static final double SELECTIVE_SHARE = 0.1;

  /** It may pass this many in any case. */
  public static final int FEW_ENTRIES = 100;

  public static final IndexSearch UNKNOWN =
      new IndexSearch(Kind.UNKNOWN, false, OptionalDouble.empty());

  public IndexSearch(Kind kind, boolean checksLaterKeys, OptionalDouble entries) {
    this(kind, checksLaterKeys, entries, false);
  }

  /** What bounds the search. */
  public enum Kind {
    /** A condition on the index's keys does, or the index holds only rows that are wanted. */
    KEYED,
    /** Only the predicate of a partial index does, or a test for null values. */
    PARTIAL,
    /** Nothing does, so it walks the whole index. */
    WALK,
    /** The catalog did not tell. */
    UNKNOWN
  }
}
