package io.github.planfacts.suite.recording;

import io.github.planfacts.base.lexer.Tokens;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Who has changed entities on one thread since Hibernate last flushed. A write is sent by whoever
 * queries next, who may be the test, and yet belongs to the code that queued it.
 */
final class QueuedWrites {
  /** A test has the empty value, which the application's overrules. */
  private final Map<Boolean, Optional<Caller>> byDeletion = new HashMap<>();

  private Optional<Caller> lastReader = Optional.empty();
  private @Nullable Object readersUnit;
  private @Nullable Object test;
  private boolean wasFlushed;

  /** Notes that an entity is deleted, or else saved. */
  void queued(Object runningTest, Caller caller, boolean deletes) {
    if (!caller.isFlush()) {
      begin(runningTest, caller);
      byDeletion.merge(
          deletes,
          Optional.of(caller).filter(Caller::isApplication),
          (first, next) -> first.or(() -> next));
    }
  }

  /**
   * The caller that a statement counts for.
   *
   * @param unit the same object for statements of one transaction
   */
  Caller ownerOf(String statement, Object runningTest, Caller caller, Object unit) {
    begin(runningTest, caller);
    if (caller.isApplication() && !caller.isFlush()) {
      lastReader = Optional.of(caller);
      readersUnit = unit;
    }
    if (caller.isApplication() || !caller.isFlush()) {
      return caller;
    }
    Tokens tokens = Tokens.of(statement);
    // A setter or a collection's clear() tells nobody, so it is taken to follow a query of its
    // caller.
    Optional<Caller> unannounced =
        lastReader.filter(any -> unit.equals(readersUnit) && !tokens.is(0, "insert"));
    return tokens.is(0, "select")
        ? caller
        : byDeletion.getOrDefault(tokens.is(0, "delete"), unannounced).orElse(caller);
  }

  private void begin(Object runningTest, Caller caller) {
    if (!runningTest.equals(test) || (wasFlushed && !caller.isFlush())) {
      byDeletion.clear();
      lastReader = Optional.empty();
    }
    test = runningTest;
    wasFlushed = caller.isFlush();
  }
}
