package io.github.planfacts.base.jdbc;

import io.github.planfacts.SetupException;
import java.time.Duration;

/** Sleeps while waiting for a server. */
public final class Pause {
  private Pause() {}

  public static void of(Duration length) {
    try {
      Thread.sleep(length.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SetupException("Interrupted while waiting for the server.", e);
    }
  }
}
