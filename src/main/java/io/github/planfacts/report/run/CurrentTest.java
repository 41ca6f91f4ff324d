package io.github.planfacts.report.run;

import io.github.planfacts.base.config.Configuration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.apache.commons.lang3.function.FailableSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the test for a call that cannot be told it, such as the static {@code assertThat}. It has
 * the library's only thread-local. The JUnit extension sets it, and public methods read it.
 */
public final class CurrentTest {
  /** A thread that has no test of its own tells all of these of a false claim. */
  private static final List<EvidenceListener> RUNNING = new CopyOnWriteArrayList<>();

  private static final ThreadLocal<@Nullable TestContext> BOUND = new ThreadLocal<>();

  private CurrentTest() {}

  /** Ties this thread to a context until it is closed. */
  public interface Binding extends AutoCloseable {
    @Override
    void close();
  }

  /** The context of this thread's test, with the settings as they are now. */
  public static TestContext context() {
    TestContext bound = BOUND.get();
    return bound == null
        ? TestContext.of(listener())
        : new TestContext(Configuration.read(), bound.listener(), bound.mode(), bound.claims());
  }

  public static EvidenceListener listener() {
    TestContext bound = BOUND.get();
    if (bound != null) {
      return bound.listener();
    }
    return RUNNING.isEmpty()
        ? EvidenceListener.NONE
        : new OtherThreadListener(List.copyOf(RUNNING));
  }

  public static Binding bind(TestContext context) {
    TestContext outer = BOUND.get();
    BOUND.set(context);
    return () -> BOUND.set(outer);
  }

  /** Ties this thread to a test, which also hears of false claims on threads that have no test. */
  public static Binding begin(EvidenceListener test) {
    Binding binding = bind(TestContext.of(test));
    RUNNING.add(test);
    return () -> {
      RUNNING.remove(test);
      binding.close();
    };
  }

  static boolean isRunning(EvidenceListener test) {
    return RUNNING.contains(test);
  }

  /** Runs code that calls the public API, such as a user's, in this context. */
  public static <T, E extends Throwable> T with(TestContext context, FailableSupplier<T, E> code)
      throws E {
    Binding binding = bind(context);
    try {
      return code.get();
    } finally {
      binding.close();
    }
  }

  /** Runs a step that is no evidence, such as seeding. A false claim in it is still heard. */
  public static <T> T withoutEvidence(Supplier<T> step) {
    return with(context().withoutEvidence(), step::get);
  }

  /** Whether JUnit runs a test on this thread, be it a {@code @PlanTest} or not. */
  public static boolean isTestThread() {
    return StackWalker.getInstance().walk(frames -> frames.anyMatch(CurrentTest::isOfJUnit));
  }

  private static boolean isOfJUnit(StackWalker.StackFrame frame) {
    return frame.getClassName().startsWith("org.junit.jupiter.engine.")
        || frame.getClassName().startsWith("org.junit.platform.engine.");
  }
}
