package io.github.planfacts.report.run;

import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** How far a run of tests has come, for the console. */
public final class RunPosition implements AutoCloseable {
  /** The runs under way, newest first. A test may start a run of its own. */
  private static final Deque<RunPosition> OPEN = new ConcurrentLinkedDeque<>();

  private final long start = System.nanoTime();
  private final AtomicLong planned;
  private final AtomicLong ended = new AtomicLong();
  private final Map<Thread, String> runningByThread = new ConcurrentHashMap<>();

  /** The console tells of this run until it is closed. */
  public RunPosition(long planned) {
    this.planned = new AtomicLong(planned);
    OPEN.push(this);
  }

  public void planOneMore() {
    planned.incrementAndGet();
  }

  public void start(String name) {
    runningByThread.put(Thread.currentThread(), name);
  }

  public void end(long tests) {
    ended.addAndGet(tests);
  }

  /** Such as {@code [12/78 1:32] ScanMethodsIT.Crossover: }, for a step on this thread. */
  static String prefixFor(Thread thread) {
    RunPosition newest = OPEN.peek();
    return newest == null ? "" : newest.prefix(thread);
  }

  private String prefix(Thread thread) {
    // A thread that a test started has no class of its own, and belongs to the only one running.
    List<String> running = List.copyOf(runningByThread.values());
    String name = runningByThread.getOrDefault(thread, running.size() == 1 ? running.get(0) : "");
    long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
    return String.format(
        Locale.ROOT,
        "[%d/%d %d:%02d] %s",
        Math.min(ended.get() + 1, planned.get()),
        planned.get(),
        seconds / 60,
        seconds % 60,
        name.isEmpty() ? "" : name + ": ");
  }

  @Override
  public void close() {
    OPEN.remove(this);
  }
}
