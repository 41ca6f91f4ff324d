package io.github.planfacts.internal;

import io.github.planfacts.SetupException;
import java.time.Duration;

/** Waits for a server to get somewhere. */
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
