package io.github.planfacts.suite.recording;

import java.util.Optional;

/**
 * What a stack says about the statement at its top.
 *
 * @param isApplication false for a migration, a fixture and a test's own SQL
 * @param site the line that chose the SQL
 * @param innermost the method that runs it, which may be a helper
 * @param callers the application's lines that lead to the site, innermost first, or an empty string
 * @param path a hash of the application's frames, which is the same for each turn of a loop
 * @param entry a hash of the test's frames, or else of the application's outermost method
 * @param loop the innermost line of the application that is inside a loop
 * @param isOwnCode whether the project's code or a request is at work, and not just a library
 * @param isFlush whether it sends a write that was queued before
 */
record Caller(
    boolean isApplication,
    Site site,
    String innermost,
    String callers,
    long path,
    long entry,
    Entrance entrance,
    Optional<Site> loop,
    boolean isOwnCode,
    boolean isFlush) {
  static Caller notTheApplication(boolean isFlush) {
    return new Caller(
        false, Site.UNKNOWN, "", "", 0, 0, Entrance.UNSEEN, Optional.empty(), false, isFlush);
  }

  /** How the application was called. */
  enum Entrance {
    /** By a line of a test that runs once, so all that comes from that line is one call. */
    ONCE,
    /** By a test that may call it again from the same line. */
    REPEATED,
    /** In a parallel stream, where chance decides how many turns each thread gets. */
    PARALLEL,
    /** On a thread without a test, such as a server's. */
    UNSEEN
  }
}
