package io.github.planfacts.suite.judging;

import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.sql.session.Session;
import io.github.planfacts.sql.sizes.SizingSeries;
import io.github.planfacts.suite.recording.Login;
import io.github.planfacts.suite.recording.RecordedDatabase;
import io.github.planfacts.suite.recording.RecordedStatement;
import io.github.planfacts.suite.recording.Sample;
import io.github.planfacts.suite.recording.SuiteRecorder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Has the waiting executions judged, on connections of the audit's own. One stays open until a
 * verdict has come back, and is tried again meanwhile.
 */
final class SuiteJudge {
  private static final String LOCKED = "55P03";
  private static final int MOST_TRIES_OF_A_LOCK = 10;

  private final Configuration configuration;
  private final SampleJudge judge;
  private final Masking masking;
  private final Verdicts verdicts;
  private final Set<Open> open = new LinkedHashSet<>();
  private final Map<Login, Optional<String>> misfits = new HashMap<>();
  private final Set<String> faults = new TreeSet<>();
  private long testsEnded;

  /** When the judge is called. Each judges what is new, and they differ in what they try again. */
  enum Occasion {
    /** Each failure doubles the number of tests until the next try. */
    END_OF_A_TEST,
    /** The database or a part of it may be about to go, so a failure gets a few more tries. */
    LAST_CHANCE,
    END_OF_THE_RUN
  }

  private static final class Open {
    private final Sample sample;
    private String reason = "Its judgement did not come to an end.";
    private boolean wasLocked;
    private int failures;
    private long dueAt;

    private Open(Sample sample) {
      this.sample = sample;
    }
  }

  SuiteJudge(Configuration configuration) {
    this.configuration = configuration;
    this.judge = new SampleJudge(configuration);
    this.masking = new Masking(configuration.showsValues());
    this.verdicts = new Verdicts(masking, judge::firstTable);
  }

  String sizes() {
    return judge.sizes();
  }

  /** A caller returns only when its own statements are judged, even if another thread took them. */
  synchronized void judgeWaiting(SuiteRecorder recorder, Occasion occasion) {
    testsEnded += occasion == Occasion.END_OF_A_TEST ? 1 : 0;
    Stream.generate(recorder::next)
        .takeWhile(Optional::isPresent)
        .flatMap(Optional::stream)
        .forEach(sample -> open.add(new Open(sample)));
    Map<Login, List<Open>> due = new LinkedHashMap<>();
    open.stream()
        .filter(next -> isDue(next, occasion))
        .forEach(
            next ->
                due.computeIfAbsent(next.sample.database().login(), any -> new ArrayList<>())
                    .add(next));
    // A test may leave its thread interrupted, and no connection could then be had.
    boolean wasInterrupted = Thread.interrupted();
    due.values().forEach(samples -> judge(new ArrayDeque<>(samples), recorder));
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean isDue(Open next, Occasion occasion) {
    return switch (occasion) {
      case END_OF_A_TEST -> testsEnded >= next.dueAt;
      case LAST_CHANCE -> next.failures < (next.wasLocked ? MOST_TRIES_OF_A_LOCK : 2);
      case END_OF_THE_RUN -> true;
    };
  }

  private void judge(Deque<Open> samples, SuiteRecorder recorder) {
    RecordedDatabase database = samples.getLast().sample.database();
    try (Connection connection = database.connect()) {
      boolean autoCommit = connection.getAutoCommit();
      boolean readOnly = connection.isReadOnly();
      connection.setAutoCommit(true);
      connection.setReadOnly(false);
      try (Session session = Session.on(connection, configuration)) {
        misfits.computeIfAbsent(database.login(), any -> judge.misfit(session));
        // A statement's other values would fail in the same way.
        Map<RecordedStatement, Throwable> failed = new HashMap<>();
        try (SizingSeries series = new SizingSeries()) {
          while (!samples.isEmpty() && !connection.isClosed()) {
            judge(session, series, samples.remove(), failed, recorder);
          }
        }
        connection.setReadOnly(readOnly);
        connection.setAutoCommit(autoCommit);
      }
    } catch (SQLException | RuntimeException | LinkageError e) {
      samples.forEach(next -> fail(next, "Its database could not be reached. ", e));
    }
  }

  private void judge(
      Session session,
      SizingSeries series,
      Open next,
      Map<RecordedStatement, Throwable> failed,
      SuiteRecorder recorder) {
    Sample sample = next.sample;
    Throwable earlier = failed.get(sample.statement());
    if (earlier != null && sample.novelty() != Sample.Novelty.SHAPE) {
      fail(next, "", earlier);
      return;
    }
    try {
      verdicts.add(sample, judge.judge(session, series, sample));
      open.remove(next);
      recorder.release(sample);
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      failed.put(sample.statement(), e);
      fail(next, "", e);
    }
  }

  private void fail(Open next, String context, Throwable error) {
    LinkageError clash = ExceptionUtils.throwableOfType(error, LinkageError.class);
    if (clash != null) {
      faults.add(
          "planfacts cannot run beside the libraries of this build: %s. Check that it has one version of each."
              .formatted(Text.brief(clash.toString(), 300)));
    }
    next.wasLocked =
        ExceptionUtils.stream(error)
            .anyMatch(cause -> cause instanceof SQLException e && LOCKED.equals(e.getSQLState()));
    next.reason =
        next.wasLocked
            ? "A transaction that the tests left open holds a lock on its table."
            : context + masking.reason(error, next.sample.text());
    next.dueAt = testsEnded + (1L << Math.min(next.failures++, 30));
  }

  synchronized Part part(SuiteRecorder recorder, TestsRun tests) {
    // A thread that outlives the tests may go on adding statements, which no test has asked for.
    List<RecordedStatement> statements =
        recorder.statements().stream().filter(RecordedStatement::hasSample).toList();
    judgeWaiting(recorder, Occasion.END_OF_THE_RUN);
    Map<RecordedStatement, String> reasons = new HashMap<>();
    open.forEach(next -> reasons.putIfAbsent(next.sample.statement(), next.reason));

    List<Observation> observations = new ArrayList<>();
    List<Observation> risks = new ArrayList<>();
    List<Unjudged> unjudged = new ArrayList<>();
    Set<String> judged = new HashSet<>();
    for (RecordedStatement statement : statements) {
      observations.addAll(verdicts.observations(statement));
      risks.addAll(verdicts.risks(statement));
      Optional.ofNullable(reasons.get(statement))
          .or(() -> verdicts.obstacle(statement))
          .ifPresentOrElse(
              reason -> unjudged.add(Unjudged.of(statement, reason)),
              () -> judged.add(DigestUtils.sha1Hex(statement.pattern())));
    }
    recorder.unseen().forEach((unseen, site) -> unjudged.add(Unjudged.of(unseen, site)));
    return new Part(
        observations,
        risks,
        unjudged,
        judged,
        statements.stream().mapToLong(statement -> statement.usage().times()).sum(),
        recorder.others(),
        faults(recorder),
        tests);
  }

  private Set<String> faults(SuiteRecorder recorder) {
    Set<String> all = new TreeSet<>(faults);
    recorder
        .lost()
        .forEach(
            (reason, count) ->
                all.add(
                    "The audit missed %s, because %s."
                        .formatted(Text.counted(count, "execution"), reason)));
    if (misfits.values().stream().allMatch(Optional::isPresent)) {
      misfits.values().forEach(misfit -> misfit.ifPresent(all::add));
    }
    return all;
  }
}
