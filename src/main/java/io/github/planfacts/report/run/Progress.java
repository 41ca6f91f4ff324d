package io.github.planfacts.report.run;

import java.time.Duration;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Tells the console what a long step is doing. A short step prints nothing. */
public final class Progress {
  private static final int FIRST_LINE_SECONDS = 2;
  private static final int NEXT_LINE_SECONDS = 10;
  private static final Duration TICK = Duration.ofMillis(250);

  /** The steps under way, oldest first. There is one console for all of them. */
  private static final Deque<Step> STEPS = new ConcurrentLinkedDeque<>();

  private static final AtomicBoolean IS_WATCHED = new AtomicBoolean();

  private Progress() {}

  private static final class Step {
    private final Supplier<String> label;
    private final Thread thread = Thread.currentThread();
    private final long start = System.nanoTime();
    private long nextLine = FIRST_LINE_SECONDS;

    private Step(Supplier<String> label) {
      this.label = label;
    }

    private void tellIfDue() {
      long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
      if (seconds >= nextLine) {

        say(
            RunPosition.prefixFor(thread)
                + label.get()
                + (nextLine == FIRST_LINE_SECONDS ? "" : " (for " + seconds + " s now)"));
        nextLine = seconds + NEXT_LINE_SECONDS;
      }
    }
  }

  public static void say(String lines) {
    lines.lines().forEach(line -> System.out.println("[planfacts] " + line));
  }

  /** Runs a step. One inside another is covered by the outer step's lines. */
  public static <T> T during(String label, Supplier<T> work) {
    return during(() -> label, work);
  }

  /** The same, with a label that is written only if the step turns out long. */
  public static <T> T during(Supplier<String> label, Supplier<T> work) {
    if (!IS_WATCHED.getAndSet(true)) {
      Thread watcher = new Thread(Progress::watch, "planfacts-progress");
      watcher.setDaemon(true);
      watcher.start();
    }
    Step step = new Step(label);
    STEPS.add(step);
    try {
      return work.get();
    } finally {
      STEPS.remove(step);
    }
  }

  private static void watch() {
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(TICK.toNanos());
      Set<Thread> covered = new HashSet<>();
      for (Step step : STEPS) {
        if (covered.add(step.thread)) {
          step.tellIfDue();
        }
      }
    }
  }
}
