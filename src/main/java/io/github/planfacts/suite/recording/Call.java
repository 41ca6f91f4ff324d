package io.github.planfacts.suite.recording;

import io.github.planfacts.sql.statement.StatementShape;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One thread's present call of the application, and the queries that it has repeated. */
final class Call {
  /** Twice may be chance, and a test seldom has more than a few rows. */
  private static final int FEWEST_REPEATS = 3;

  private static final int MOST_QUERIES = 1_000;

  private final Map<Long, Tally> tallies = new HashMap<>();
  private @Nullable Object test;
  private @Nullable Object lastUnit;
  private long entry;
  private long firstStatement;
  private long firstPath;
  private Site lastSite = Site.UNKNOWN;

  /** How often the call has run a query, and how many of those times were not told before. */
  record Repeat(int times, int untold) {}

  private static final class Tally {
    private final Object unit;
    private final Set<Integer> values = new HashSet<>();
    private int times;
    private int told;

    private Tally(Object unit) {
      this.unit = unit;
    }
  }

  /**
   * Notes a statement, and tells if that makes an N+1.
   *
   * @param unit the same object for statements of one transaction, or of one loan from a pool
   * @param values a hash of its binds and literals
   */
  Optional<Repeat> note(
      Object runningTest, Caller caller, StatementShape shape, Object unit, int values) {
    long statement = Callers.mix(caller.path(), shape.pattern().hashCode());
    boolean isUnseen = caller.entrance() == Caller.Entrance.UNSEEN;
    // Where the caller may be in a loop, its next call shows by beginning as this one did.
    boolean goesOn =
        (isUnseen && unit.equals(lastUnit))
            || (caller.entry() == entry
                && (caller.entrance() == Caller.Entrance.ONCE || statement != firstStatement));
    if (!goesOn || !runningTest.equals(test) || tallies.size() > MOST_QUERIES) {
      tallies.clear();
      lastSite = runningTest.equals(test) ? lastSite : Site.UNKNOWN;
      test = runningTest;
      entry = caller.entry();
      firstStatement = statement;
      firstPath = caller.path();
    }
    lastUnit = unit;
    lastSite = caller.site().equals(Site.UNKNOWN) ? lastSite : caller.site();
    if (!shape.isSingleFetch()
        || !caller.isOwnCode()
        || caller.entrance() == Caller.Entrance.PARALLEL) {
      return Optional.empty();
    }
    boolean isSurelyInside =
        caller.entrance() == Caller.Entrance.ONCE
            || caller.loop().isPresent()
            || (caller.path() == firstPath && statement != firstStatement);
    Tally tally = tallies.get(statement);
    if (tally == null || !(isSurelyInside || (isUnseen && tally.unit.equals(unit)))) {
      tally = new Tally(unit);
      tallies.put(statement, tally);
    }
    tally.times++;
    if (tally.values.size() < FEWEST_REPEATS) {
      tally.values.add(values);
    }
    if (tally.values.size() < FEWEST_REPEATS) {
      return Optional.empty();
    }
    Repeat repeat = new Repeat(tally.times, tally.times - tally.told);
    tally.told = tally.times;
    return Optional.of(repeat);
  }

  /** A view loads lazily after the controller has returned, so it gets the controller's line. */
  Site site(Caller caller) {
    return caller.site().equals(Site.UNKNOWN) && caller.isOwnCode() ? lastSite : caller.site();
  }
}
