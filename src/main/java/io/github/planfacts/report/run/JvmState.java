package io.github.planfacts.report.run;

import java.nio.file.Path;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** All that the library keeps for a whole JVM. No other class has a static that can change. */
public final class JvmState {
  /** The results folders in use. A file lock keeps out other processes only. */
  public static final Set<Path> OPEN_RESULTS = ConcurrentHashMap.newKeySet();

  /** The shapes stored in each baseline, so that two tests cannot overwrite each other's. */
  public static final Map<Path, Set<String>> WRITTEN_BASELINES = new ConcurrentHashMap<>();

  /** Whether the JVM has had the chance to compile the driver's code. */
  public static final AtomicBoolean DRIVER_IS_WARM = new AtomicBoolean();

  /** The audit of the suite, once JUnit's launcher has started it. Its class needs this package. */
  public static final AtomicReference<@Nullable Object> SUITE_AUDIT = new AtomicReference<>();

  static final List<EvidenceListener> RUNNING_TESTS = new CopyOnWriteArrayList<>();

  /** The steps under way, oldest first. There is one console for all of them. */
  static final Deque<Progress.Step> STEPS = new ConcurrentLinkedDeque<>();

  /** The runs of tests under way, newest first. A test may start a run of its own. */
  static final Deque<RunPosition> RUNS = new ConcurrentLinkedDeque<>();

  static final AtomicBoolean PROGRESS_IS_WATCHED = new AtomicBoolean();

  /** It is fair, so that a thread that gives way queues behind the one that waits to time. */
  static final ReentrantReadWriteLock TIMING_GATE = new ReentrantReadWriteLock(true);

  /** The first pages of an empty index, by its kind or height and the server's format. */
  public static final Map<List<Object>, byte[]> INDEX_SKELETONS = new ConcurrentHashMap<>();

  private JvmState() {}
}
