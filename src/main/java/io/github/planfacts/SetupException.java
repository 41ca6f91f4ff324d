package io.github.planfacts;

import org.jspecify.annotations.Nullable;

/**
 * A claim could not be put to the test: a bad setting, no server, an SQL error, a precondition that
 * does not hold. A claim that was tested and is false throws {@link AssertionError} instead.
 */
public final class SetupException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The message names the cause and the remedy. */
  public SetupException(String message) {
    super(message);
  }

  /** The message names the cause and the remedy. */
  public SetupException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
