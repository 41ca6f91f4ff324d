package io.github.planfacts.report.run;

import io.github.planfacts.base.config.Configuration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.opentest4j.MultipleFailuresError;
import org.opentest4j.TestAbortedException;

/** Makes and reads the exceptions by which a test framework learns how a test ended. */
public final class TestSignals {
  /** A broken claim comes first, then any other error, then a skip. */
  public static final Comparator<Throwable> GRAVEST_FIRST =
      Comparator.comparing((Throwable error) -> !isFalseClaim(error))
          .thenComparing(TestSignals::isSkip);

  private TestSignals() {}

  /** An inconclusive timing under {@code planfacts.timings=strict}. It fails, but is not broken. */
  static final class Undecided extends AssertionError {
    private static final long serialVersionUID = 1L;

    Undecided(String message) {
      super(message);
    }
  }

  /** Throwing this skips the running test. The reason names what is missing. */
  public static RuntimeException skip(String reason) {
    return new TestAbortedException(reason);
  }

  /** Throwing this ends a test as inconclusive: it is skipped, or fails if timings are strict. */
  public static Throwable inconclusive(Configuration configuration, String why) {
    String message = "Inconclusive: " + why;
    return configuration.timingsStrict() ? new Undecided(message) : skip(message);
  }

  public static boolean isSkip(Throwable thrown) {
    return thrown instanceof TestAbortedException;
  }

  public static boolean isSkipOrUndecided(Throwable thrown) {
    return isSkip(thrown) || thrown instanceof Undecided;
  }

  /** Whether it tells of a broken claim, perhaps wrapped on its way from another thread. */
  public static boolean isFalseClaim(Throwable thrown) {
    if (thrown instanceof MultipleFailuresError several) {
      return several.getFailures().stream().anyMatch(TestSignals::isFalseClaim);
    }
    return ExceptionUtils.stream(thrown)
        .anyMatch(cause -> cause instanceof AssertionError && !(cause instanceof Undecided));
  }

  /** The errors that {@link #gravest} has joined. */
  public static List<Throwable> parts(Throwable joined) {
    Stream<Throwable> gravest =
        joined instanceof MultipleFailuresError several
            ? several.getFailures().stream()
            : Stream.of(joined);
    return Stream.concat(gravest, Stream.of(joined.getSuppressed())).distinct().toList();
  }

  /** One error for several: all the broken claims, or else the first error, or else a skip. */
  public static Throwable gravest(List<Throwable> errors) {
    List<Throwable> falseClaims = errors.stream().filter(TestSignals::isFalseClaim).toList();
    Throwable gravest =
        falseClaims.size() > 1
            ? new MultipleFailuresError("Broken claims", falseClaims)
            : Collections.min(errors, GRAVEST_FIRST);
    errors.stream()
        .filter(error -> !error.equals(gravest) && !falseClaims.contains(error))
        .forEach(gravest::addSuppressed);
    return gravest;
  }
}
