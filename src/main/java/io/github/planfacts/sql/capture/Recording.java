package io.github.planfacts.sql.capture;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.plan.catalog.CatalogFacts;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.statement.RecordedBind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One open capture. It keeps what is equal once, and stops when it has reached its limit. */
final class Recording {
  private static final int BYTES_PER_OBJECT = 250;
  private static final int BYTES_PER_REFERENCE = 8;

  private final Optional<Thread> thread;
  private final List<Captured.Execution> executions = new ArrayList<>();
  private final Set<WatchedExecution> unfinished = new LinkedHashSet<>();
  private final Map<Object, Object> shared = new HashMap<>();
  private long bytes;
  private long passedOver;
  private long unattributed;
  private boolean lostAConnection;
  private @Nullable SetupException trouble;

  /** Without a thread, it takes the statements of all. */
  Recording(Optional<Thread> thread) {
    this.thread = thread;
  }

  boolean takesThisThread() {
    return thread.isEmpty() || isOfThisThread();
  }

  boolean isOfThisThread() {
    return thread.filter(Thread.currentThread()::equals).isPresent();
  }

  synchronized boolean hasStopped() {
    return trouble != null;
  }

  /** Counts a statement of another thread, which may or may not be known to work for itself. */
  synchronized void passOver(boolean independent) {
    passedOver++;
    unattributed += independent ? 0 : 1;
  }

  synchronized void loseAConnection() {
    lostAConnection = true;
  }

  synchronized void begin(WatchedExecution watched) {
    unfinished.add(watched);
  }

  synchronized void add(WatchedExecution watched, Captured.Execution execution) {
    unfinished.remove(watched);
    add(execution);
  }

  synchronized void add(Captured.Execution execution) {
    Map<StoredPlan, StoredPlan> kept = new HashMap<>();
    List<StoredPlan> plans =
        execution.plans().stream().map(plan -> kept.computeIfAbsent(plan, this::keep)).toList();
    Sql statement = execution.statement();
    Sql slim =
        Sql.of(text(statement.text()), statement.binds().toArray()).under(statement.conditions());
    bytes +=
        2 * BYTES_PER_OBJECT
            + RecordedBind.bytesOf(statement)
            + (long) BYTES_PER_REFERENCE * plans.size();
    if (bytes > Captured.MOST_BYTES) {
      fail(Captured.tooLarge());
    } else if (trouble == null) {
      executions.add(
          new Captured.Execution(
              slim, plans, execution.blindSpot(), execution.gap(), execution.role()));
    }
  }

  private StoredPlan keep(StoredPlan plan) {
    PlanOrigin origin = plan.origin();
    CatalogFacts facts = origin.facts();
    bytes += BYTES_PER_OBJECT;
    return new StoredPlan(
        share(plan.json(), plan.json().bytes()),
        new PlanOrigin(
            origin.name(),
            text(origin.sql()),
            text(origin.statement()),
            Optional.empty(),
            "",
            share(
                facts,
                2L
                    * BYTES_PER_OBJECT
                    * (facts.relations().size()
                        + facts.filtered().stream()
                            .mapToInt(table -> 1 + table.indexes().size())
                            .sum())),
            share(origin.searches(), 64L * origin.searches().size()),
            Optional.empty(),
            Optional.empty()));
  }

  private String text(String text) {
    return share(text, text.length());
  }

  @SuppressWarnings("unchecked") // Each value is its own key.
  private <T> T share(T value, long size) {
    T earlier = (T) shared.putIfAbsent(value, value);
    bytes += earlier == null ? size + BYTES_PER_OBJECT : 0;
    return earlier == null ? value : earlier;
  }

  synchronized void fail(Exception cause) {
    if (trouble == null) {
      String what = "The code ran, but a statement's plan could not be captured";
      trouble =
          cause instanceof SQLException refused
              ? SetupErrors.of(what, refused)
              : new SetupException(what + ": " + cause.getMessage(), cause);
    }
    executions.clear();
    shared.clear();
  }

  synchronized Captured end(DataSource source) {
    if (trouble != null) {
      throw trouble;
    }
    Stream<Captured.Execution> running =
        unfinished.stream()
            .map(watched -> watched.unseen("it was still running when the block ended"));
    return new Captured(
        Stream.concat(executions.stream(), running).toList(),
        passedOver,
        unattributed,
        lostAConnection,
        source);
  }
}
