package io.github.planfacts.internal;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Tells the console what a long step is doing. A short step prints nothing. */
public final class Progress {
  private static final int FIRST_LINE_SECONDS = 2;
  private static final int NEXT_LINE_SECONDS = 10;
  private static final ScheduledThreadPoolExecutor TIMER = timer();
  private static final ThreadLocal<Boolean> IN_STEP = ThreadLocal.withInitial(() -> false);

  private Progress() {}

  public static void say(String lines) {
    lines.lines().forEach(line -> System.out.println("[planfacts] " + line));
  }

  /** Runs a step. One inside another is covered by the outer step's lines. */
  public static <T> T during(String step, Supplier<T> work) {
    if (IN_STEP.get()) {
      return work.get();
    }
    long start = System.nanoTime();
    Future<?> lines =
        TIMER.scheduleWithFixedDelay(
            () -> say(step + " ... " + (System.nanoTime() - start) / 1_000_000_000 + " s"),
            FIRST_LINE_SECONDS,
            NEXT_LINE_SECONDS,
            TimeUnit.SECONDS);
    IN_STEP.set(true);
    try {
      return work.get();
    } finally {
      IN_STEP.remove();
      lines.cancel(false);
    }
  }

  private static ScheduledThreadPoolExecutor timer() {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(
            1,
            task -> {
              Thread thread = new Thread(task, "planfacts-progress");
              thread.setDaemon(true);
              return thread;
            });
    timer.setRemoveOnCancelPolicy(true);
    return timer;
  }
}
