package io.github.planfacts.internal;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where this thread's false claims go: thrown at once, or collected by an enclosing block. */
public final class Failures {
  private static final ThreadLocal<@Nullable List<AssertionError>> COLLECTED = new ThreadLocal<>();

  private static final ThreadLocal<Boolean> PROBING = ThreadLocal.withInitial(() -> false);

  private Failures() {}

  /** Tries assertions for their answer alone, so that they fail, print and store nothing. */
  public static boolean holds(Runnable assertions) {
    boolean outer = PROBING.get();
    PROBING.set(true);
    try {
      return collect(assertions).isEmpty();
    } finally {
      PROBING.set(outer);
    }
  }

  public static boolean isProbing() {
    return PROBING.get();
  }

  /** Runs assertions to their end, and gives those that failed. A foreign one ends the block. */
  public static List<AssertionError> collect(Runnable assertions) {
    List<AssertionError> outer = COLLECTED.get();
    List<AssertionError> failures = new ArrayList<>();
    COLLECTED.set(failures);
    try {
      assertions.run();
    } catch (AssertionError foreign) {
      failures.add(foreign);
    } catch (RuntimeException e) {
      if (failures.isEmpty()) {
        throw e;
      }
      failures.get(0).addSuppressed(e); // A later skip must not hide a false claim.
    } finally {
      COLLECTED.set(outer);
    }
    return failures;
  }

  public static void raise(AssertionError failure) {
    List<AssertionError> failures = COLLECTED.get();
    if (failures == null) {
      throw failure;
    }
    failures.add(failure);
  }

  /** The same, but under {@code planfacts.guards=report} it is only told. */
  public static void raiseForGuard(AssertionError failure) {
    if (Config.reportOnly() && !isProbing()) {
      Progress.say("Reported only: " + failure.getMessage());
    } else {
      raise(failure);
    }
  }
}
