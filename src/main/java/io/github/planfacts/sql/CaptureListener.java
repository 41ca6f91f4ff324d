package io.github.planfacts.sql;

import io.github.planfacts.SetupException;
import io.github.planfacts.internal.Faults;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Journal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import net.ttddyy.dsproxy.ExecutionInfo;
import net.ttddyy.dsproxy.QueryInfo;
import net.ttddyy.dsproxy.listener.QueryExecutionListener;
import org.jspecify.annotations.Nullable;

/**
 * Hands each execution to the captures that are open. Trouble of its own waits for the capture's
 * end, so that the application never sees it.
 */
final class CaptureListener implements QueryExecutionListener {
  private static final int MOST_PLANS = 10_000;
  private static final String WATCH = "planfacts";

  private final List<Recording> open = new CopyOnWriteArrayList<>();

  private record Pending(Watch watch, List<Recording> recordings) {}

  Capture during(Action action, Predicate<Thread> threads) {
    Recording recording = new Recording(threads);
    open.add(recording);
    try {
      Faults.run("the captured code", action::run);
    } finally {
      open.remove(recording);
    }
    Capture capture = recording.end();
    capture.blindSpots().forEach(spot -> Journal.record(journal -> journal.note(spot)));
    return capture;
  }

  @Override
  public void beforeQuery(ExecutionInfo execution, List<QueryInfo> queries) {
    if (open.isEmpty()) {
      return;
    }
    List<Sql> statements = RecordedStatements.of(execution, queries);
    List<Recording> recordings =
        statements.isEmpty()
            ? List.of()
            : open.stream().filter(Recording::takesThisThread).toList();
    if (!recordings.isEmpty()) {
      try {
        Watch.start(execution.getStatement(), statements)
            .ifPresent(watch -> execution.addCustomValue(WATCH, new Pending(watch, recordings)));
      } catch (SQLException | RuntimeException e) {
        recordings.forEach(recording -> recording.fail(e));
      }
    }
  }

  @Override
  public void afterQuery(ExecutionInfo execution, List<QueryInfo> queries) {
    Pending pending = execution.getCustomValue(WATCH, Pending.class);
    if (pending == null) {
      return;
    }
    try {
      Capture.Execution watched = pending.watch().end(execution.getThrowable());
      pending.recordings().forEach(recording -> recording.add(watched));
    } catch (SQLException | RuntimeException e) {
      pending.recordings().forEach(recording -> recording.fail(e));
    }
  }

  private static final class Recording {
    private final Predicate<Thread> threads;
    private final List<Capture.Execution> executions = new ArrayList<>();
    private long plans;
    private long passedOver;
    private @Nullable SetupException trouble;

    Recording(Predicate<Thread> threads) {
      this.threads = threads;
    }

    synchronized boolean takesThisThread() {
      boolean taken = threads.test(Thread.currentThread());
      passedOver += taken ? 0 : 1;
      return taken && trouble == null;
    }

    synchronized void add(Capture.Execution execution) {
      plans += execution.plans().size();
      if (plans <= MOST_PLANS) {
        executions.add(execution);
      } else if (trouble == null) {
        trouble =
            new SetupException(
                "A capture holds up to "
                    + Text.grouped(MOST_PLANS)
                    + " plans. Load the data outside it, or capture less.");
      }
    }

    synchronized void fail(Exception cause) {
      if (trouble == null) {
        String what = "The code ran, but a statement's plan could not be captured";
        trouble =
            cause instanceof SQLException refused
                ? Faults.of(what, refused)
                : new SetupException(what + ": " + cause.getMessage(), cause);
      }
    }

    synchronized Capture end() {
      if (trouble != null) {
        throw trouble;
      }
      return new Capture(executions, passedOver);
    }
  }
}
