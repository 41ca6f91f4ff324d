package io.github.planfacts.suite.recording;

import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.explain.AutoExplain;
import io.github.planfacts.sql.statement.RecordedBind;
import io.github.planfacts.sql.statement.SqlText;
import io.github.planfacts.sql.statement.StatementShape;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.postgresql.core.BaseConnection;

/** Notes the statements of every thread. Its memory grows only with the distinct ones. */
public final class SuiteRecorder {
  /** For the distinct statements, and the binds of those that wait to be judged. */
  public static final long MOST_BYTES = 32 << 20;

  private static final int BYTES_PER_STATEMENT = 1_000;

  private static final int BYTES_PER_SAMPLE = 300;

  private final Runnable judge;
  private final Callers callers = new Callers();
  private final RunningTests tests = new RunningTests();
  private final ShapeCache shapes = new ShapeCache();
  private final Map<List<Object>, RecordedStatement> statements = new ConcurrentHashMap<>();
  private final Queue<Sample> waiting = new ConcurrentLinkedQueue<>();
  private final Map<Thread, Call> calls = Collections.synchronizedMap(new WeakHashMap<>());
  private final Map<Thread, QueuedWrites> writes = Collections.synchronizedMap(new WeakHashMap<>());
  private final Map<BaseConnection, SessionState> sessions =
      Collections.synchronizedMap(new WeakHashMap<>());
  private final Map<Login, Integer> openConnections = new ConcurrentHashMap<>();
  private final AtomicLong bytes = new AtomicLong();
  private final LongAdder others = new LongAdder();
  private final Map<String, Long> lost = new ConcurrentHashMap<>();
  private final Map<Unseen, Site> unseen = new ConcurrentHashMap<>();

  /**
   * A way to the database that could not be recorded.
   *
   * @param method the application's method that takes it, or an empty string
   */
  public record Unseen(String what, String method, String reason) {}

  record Execution(
      RecordedDatabase database,
      BaseConnection physical,
      SessionState state,
      Object unit,
      RecordedSession.Sent sent,
      boolean succeeded) {
    Execution ofPart(Sql part) {
      List<RecordedBind> binds = part.binds().stream().map(RecordedBind.class::cast).toList();
      RecordedSession.Sent own = new RecordedSession.Sent(part.text(), sent.isPrepared(), binds);
      return new Execution(database, physical, state, unit, own, succeeded);
    }
  }

  /**
   * @param judge is called when a database, or a part of it, may be about to go
   */
  public SuiteRecorder(Runnable judge) {
    this.judge = judge;
  }

  public RunningTests tests() {
    return tests;
  }

  /** Tells it that all classes from the same folder are tests. */
  public void addTestClass(Class<?> test) {
    callers.addTestClass(test);
  }

  /** Takes the next execution that waits to be judged. It counts as memory until it is released. */
  public Optional<Sample> next() {
    return Optional.ofNullable(waiting.poll());
  }

  public void release(Sample judged) {
    bytes.addAndGet(-size(judged.sql()));
  }

  /** Notes that statements may reach the database unrecorded, so that a check cannot pass. */
  public void cannotSee(String what, String reason) {
    Site site = callers.current().site();
    unseen.putIfAbsent(new Unseen(what, site.method(), reason), site);
  }

  /** Notes that the calling code has an entity deleted or saved, which a later flush will write. */
  public void queuesAWrite(boolean deletes) {
    ownWrites().queued(tests.current(), callers.current(), deletes);
  }

  private QueuedWrites ownWrites() {
    return writes.computeIfAbsent(Thread.currentThread(), any -> new QueuedWrites());
  }

  public Map<Unseen, Site> unseen() {
    return Map.copyOf(unseen);
  }

  public List<RecordedStatement> statements() {
    return List.copyOf(statements.values());
  }

  /** The executions by migrations, fixtures and the tests' own code. */
  public long others() {
    return others.sum();
  }

  /** How many executions could not be noted, by the reason. */
  public Map<String, Long> lost() {
    return Map.copyOf(lost);
  }

  SessionState stateOf(BaseConnection physical) {
    return sessions.computeIfAbsent(physical, any -> new SessionState());
  }

  Callers callers() {
    return callers;
  }

  void opened(Login login) {
    openConnections.merge(login, 1, Integer::sum);
  }

  /** Returns whether it is the last open connection of this login. */
  boolean closes(Login login) {
    return openConnections.computeIfPresent(login, (any, open) -> open > 1 ? open - 1 : null)
        == null;
  }

  /** A test that closes its pool may stop its server next. The application is never held up. */
  void lastConnectionCloses() {
    if (!callers.current().isOwnCode()) {
      judge.run();
    }
  }

  void beforeExecution(String text) {
    try {
      if (shapes.ofParts(text).anyMatch(StatementShape::changesSchema)) {
        judge.run();
      }
    } catch (RuntimeException | LinkageError | StackOverflowError ignored) {
      // Noting the statement fails in the same way, and that is told.
    }
  }

  /** It never throws, since the application must not notice the audit. */
  void executed(Execution execution) {
    try {
      RecordedSession.Sent sent = execution.sent;
      StatementShape shape = shapes.of(sent.text());
      if (shape.isSeveral()) {
        for (Sql part : SqlText.split(Sql.of(sent.text(), sent.binds().toArray()))) {
          executed(execution.ofPart(part));
        }
        return;
      }
      if (shape.isJudged()) {
        note(execution, shape);
      }
      if (execution.succeeded && shape.changesSession()) {
        execution.state.apply(sent.text(), sent.binds());
      }
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      lost.merge("planfacts failed with " + e.getClass().getName(), 1L, Long::sum);
    }
  }

  private void note(Execution execution, StatementShape shape) {
    String text = execution.sent.text();
    RunningTests.Test test = tests.current();
    Caller caller = ownWrites().ownerOf(text, test, callers.ofStatement(text), execution.unit);
    if (!caller.isApplication()) {
      others.increment();
      return;
    }
    Collection<RecordedBind> binds = execution.sent.binds();
    Map<String, String> settings = execution.state.settings(execution.physical);
    boolean isSuperuser = AutoExplain.isSuperuser(execution.physical);
    List<Object> key =
        List.of(execution.database.login(), shape.pattern(), distinguishing(settings), isSuperuser);
    RecordedStatement statement = statements.get(key);
    if (statement == null) {
      if (!reserve(BYTES_PER_STATEMENT + text.length() + shape.pattern().length())) {
        return;
      }
      statement =
          statements.computeIfAbsent(key, any -> new RecordedStatement(text, shape.pattern()));
    }
    Call call = calls.computeIfAbsent(Thread.currentThread(), any -> new Call());
    Optional<Call.Repeat> repeat =
        call.note(
            test,
            caller,
            shape,
            execution.unit,
            shape.isSingleFetch() ? shape.values().hash(text, binds) : 0);
    Site site = call.site(caller);
    if (repeat.isPresent()) {
      statement.addRepeat(
          site,
          caller.callers(),
          caller.loop().orElse(site.in(caller.innermost())),
          test.name(),
          repeat.get());
    }
    String ofBinds = shape.values().shape(binds);
    boolean hasNewShape = statement.add(site, caller.callers(), test.name(), ofBinds);
    Optional<Sample.Novelty> novelty = novelty(statement, shape, binds, hasNewShape);
    if (novelty.isPresent()) {
      Sql sql = sql(execution.sent, settings);
      if (reserve(size(sql))) {
        waiting.add(
            new Sample(
                statement, execution.database, text, sql, ofBinds, novelty.get(), isSuperuser));
        statement.markSampled();
      }
    }
  }

  private Optional<Sample.Novelty> novelty(
      RecordedStatement statement,
      StatementShape shape,
      Collection<RecordedBind> binds,
      boolean hasNewShape) {
    boolean isNew = statement.addOffset(shape.values().offsets().depth(binds)) || hasNewShape;
    Optional<Sample.Novelty> ofValues = Optional.empty();
    if (!shape.isPlainInsert() && statement.valuesMayMatter()) {
      // Values get only half of the memory, so that they never crowd out a new statement.
      if (bytes.get() < MOST_BYTES / 2) {
        ofValues = statement.addValues(shape.values().hashesByPlace(binds));
      } else if (!isNew) {
        statement.missValues();
      }
    }
    return isNew ? Optional.of(Sample.Novelty.SHAPE) : ofValues;
  }

  /** An application's own setting, such as its tenant, is a value like a bind. */
  private static List<String> distinguishing(Map<String, String> settings) {
    return settings.entrySet().stream()
        .filter(setting -> !setting.getKey().contains("."))
        .map(Object::toString)
        .toList();
  }

  private static Sql sql(RecordedSession.Sent sent, Map<String, String> settings) {
    Sql sql =
        Sql.of(
            sent.isPrepared() ? sent.text() : SqlText.withoutPlaceholders(sent.text()),
            sent.binds().stream().map(RecordedBind::kept).toArray());
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      sql = sql.with(setting.getKey(), setting.getValue());
    }
    return sql;
  }

  private static long size(Sql sql) {
    return BYTES_PER_SAMPLE + sql.text().length() + RecordedBind.bytesOf(sql);
  }

  private boolean reserve(long size) {
    if (bytes.addAndGet(size) <= MOST_BYTES) {
      return true;
    }
    bytes.addAndGet(-size);
    lost.merge(
        "the distinct statements and their binds passed "
            + (MOST_BYTES >> 20)
            + " MB; audit fewer tests in one JVM",
        1L,
        Long::sum);
    return false;
  }
}
