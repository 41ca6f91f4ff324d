package io.github.planfacts.base.jdbc;

import io.github.planfacts.SetupException;
import java.time.Duration;
import org.apache.commons.lang3.function.FailableBooleanSupplier;

/** Sleeps while waiting for a server. */
public final class Pause {
  private Pause() {}

  /** Asks again and again, and returns whether the condition came true within the limit. */
  public static <E extends Exception> boolean until(
      Duration limit, FailableBooleanSupplier<E> condition) throws E {
    return until(limit, Duration.ofMillis(50), condition);
  }

  public static <E extends Exception> boolean until(
      Duration limit, Duration step, FailableBooleanSupplier<E> condition) throws E {
    long deadline = System.nanoTime() + limit.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      of(step);
    }
    return true;
  }

  public static void of(Duration length) {
    try {
      Thread.sleep(length.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SetupException("Interrupted while waiting for the server.", e);
    }
  }
}
