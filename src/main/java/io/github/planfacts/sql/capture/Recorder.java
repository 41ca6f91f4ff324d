package io.github.planfacts.sql.capture;

import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.sql.Action;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.interceptor.Batch;
import io.github.planfacts.sql.interceptor.ConnectionInterceptor;
import io.github.planfacts.sql.interceptor.ConnectionListener;
import io.github.planfacts.sql.interceptor.DriverCall;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.sql.statement.StatementKind;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Hands each execution on one data source to the captures that are open. Trouble of its own waits
 * for the capture's end, so that the application never sees it.
 */
public final class Recorder implements ConnectionListener {
  private static final Duration DRAIN_INTERVAL = Duration.ofMillis(5);

  private final List<Recording> open = new CopyOnWriteArrayList<>();
  private final Set<WatchedExecution> inFlight = ConcurrentHashMap.newKeySet();
  private final AutoExplainSessions sessions = new AutoExplainSessions();

  /** Runs the action, and gives what this thread, or every thread, ran meanwhile. */
  public Captured during(Action action, boolean allThreads, DataSource unwatched) {
    Recording recording =
        new Recording(allThreads ? Optional.empty() : Optional.of(Thread.currentThread()));
    open.add(recording);
    Thread drainer = new Thread(() -> drainWhileOpen(recording), "planfacts-capture");
    drainer.setDaemon(true);
    drainer.start();
    try {
      SetupErrors.run("the captured code", action::run);
    } finally {
      open.remove(recording);
    }
    return recording.end(unwatched);
  }

  @Override
  public Attention attention() {
    return open.isEmpty() ? Attention.IDLE : Attention.LISTENING;
  }

  @Override
  public Batch newBatch() {
    return new CapturedBatch(this);
  }

  /** Our own statements go to the driver's connection, where no capture sees them. */
  @Override
  public boolean followsUnwrapped(Class<?> type) {
    if (open.isEmpty()
        || ConnectionInterceptor.caller()
            .getProtectionDomain()
            .equals(Recorder.class.getProtectionDomain())) {
      return false;
    }
    if (!type.isInterface()) {
      open.stream().filter(Recording::takesThisThread).forEach(Recording::loseAConnection);
    }
    return true;
  }

  /** A plan comes among the warnings of a statement, and this call passes none. */
  void recordWithoutPlan(Sql sql) {
    if (StatementKind.of(sql).mayHavePlan()) {
      Captured.Execution execution =
          Captured.Execution.unseen(sql, "it was sent through the driver's COPY or execSQL");
      recordingsOfThisThread().forEach(recording -> recording.add(execution));
    }
  }

  @Nullable Object record(Statement statement, CapturedBatch batch, DriverCall call)
      throws Throwable {
    List<Sql> texts = batch.statements();
    List<Sql> parts = texts.stream().flatMap(text -> SqlText.split(text).stream()).toList();
    List<Recording> recordings =
        parts.stream().map(StatementKind::of).anyMatch(StatementKind::mayHavePlan)
            ? recordingsOfThisThread()
            : List.of();
    Optional<WatchedExecution> started = Optional.empty();
    try {
      started =
          recordings.isEmpty()
              ? started
              : WatchedExecution.start(statement, batch, texts.get(0), parts, sessions);
    } catch (SQLException | RuntimeException e) {
      recordings.forEach(recording -> recording.fail(e));
    }
    if (started.isEmpty()) {
      return call.run();
    }
    WatchedExecution watched = started.get();
    inFlight.add(watched);
    recordings.forEach(recording -> recording.begin(watched));
    Throwable failure = null;
    try {
      return call.run();
    } catch (Throwable thrown) {
      failure = thrown;
      throw thrown;
    } finally {
      inFlight.remove(watched);
      try {
        Captured.Execution execution = watched.end(failure);
        recordings.forEach(recording -> recording.add(watched, execution));
      } catch (SQLException | RuntimeException e) {
        recordings.forEach(recording -> recording.fail(e));
      }
    }
  }

  /** A thread that has a capture or a test of its own does not work for another's block. */
  private List<Recording> recordingsOfThisThread() {
    List<Recording> all = List.copyOf(open);
    List<Recording> others =
        all.stream().filter(recording -> !recording.takesThisThread()).toList();
    if (!others.isEmpty()) {
      boolean independent =
          all.stream().anyMatch(Recording::isOfThisThread) || CurrentTest.isTestThread();
      others.forEach(recording -> recording.passOver(independent));
    }
    return all.stream()
        .filter(recording -> recording.takesThisThread() && !recording.hasStopped())
        .toList();
  }

  /** The driver would hold every plan of a long statement in memory until that has ended. */
  private void drainWhileOpen(Recording recording) {
    while (open.contains(recording)) {
      LockSupport.parkNanos(DRAIN_INTERVAL.toNanos());
      inFlight.forEach(WatchedExecution::drain);
    }
  }
}
