package io.github.planfacts.suite.judging;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.suite.recording.SuiteRecorder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/** The audit of all the tests of this JVM, from the first statement to the build's verdict. */
public final class SuiteAudit {
  /** The longest that a JVM is taken to need from its start to its first test. */
  private static final Duration START_OF_A_FORK = Duration.ofSeconds(15);

  private static final Duration POLL = Duration.ofMillis(100);

  private final Configuration configuration;
  private final String mode;
  private final AcceptedFile acceptedFile;
  private final SuiteJudge judge;
  private final SuiteRecorder recorder = new SuiteRecorder(this::lastChance);
  private final List<Runnable> inspections = new CopyOnWriteArrayList<>();
  private final BuildTool buildTool = BuildTool.current();
  private final String runId;

  /** A bad file of sizes or of accepted findings is an error now, before any test has run. */
  public SuiteAudit(Configuration configuration) {
    this.configuration = configuration;
    this.mode = configuration.audit();
    this.acceptedFile = new AcceptedFile(configuration.baselineDirectory().resolve("accepted.txt"));
    this.judge = new SuiteJudge(configuration);
    this.runId = buildTool.runId(mode + " " + judge.sizes());
    acceptedFile.read();
  }

  public Path results() {
    return configuration.results();
  }

  public SuiteRecorder recorder() {
    return recorder;
  }

  /** Steps that look for unrecorded ways to the database, after each test. */
  public List<Runnable> inspections() {
    return inspections;
  }

  public void testEnded() {
    inspections.forEach(Runnable::run);
    judge.judgeWaiting(recorder, SuiteJudge.Occasion.END_OF_A_TEST);
  }

  /** Judges what waits, since its database may be about to go. */
  public void lastChance() {
    judge.judgeWaiting(recorder, SuiteJudge.Occasion.LAST_CHANCE);
  }

  /**
   * Removes the reports of the last run, so that a run that dies does not leave them for its own.
   */
  public void begin(TestsRun tests, Reports reports) {
    try (RunFolder folder = open(reports)) {
      forgetEarlierBuilds(folder, tests);
      folder.announce();
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /**
   * Joins this JVM's result to those of the others, and writes the reports. No JVM can be sure that
   * it is the last, so each writes whole files, and fails for what it has found itself.
   *
   * @param classes the top-level test classes that the launcher's session was given
   * @throws AssertionError if the mode is check, and this JVM has a finding, or a statement that
   *     was not judged, which is not accepted
   * @throws SetupException if the mode is check or accept, and the run cannot be trusted
   */
  public void conclude(
      TestsRun tests, Collection<String> classes, TestsRun.Discovery discovery, Reports reports) {
    Part own = judge.part(recorder, tests);
    SuiteResult result;
    SuiteResult ownResult;
    boolean expectsMore;
    try {
      Set<Long> joined;
      try (RunFolder folder = open(reports)) {
        forgetEarlierBuilds(folder, tests);
        List<Part> parts = folder.join(own);
        joined = folder.joined();
        TestsRun run = TestsRun.of(parts);
        expectsMore =
            folder.awaitsAPart()
                || (buildTool.isSurefire() && SurefireSelection.hasMore(classes, run, discovery));
        boolean mayBeWhole = !expectsMore && run.flawless() && !buildTool.hidesTests();
        result = compare(folder, parts, () -> mayBeWhole && discovery.isWhole(run));
        Accepted accepted = acceptedFile.read().migrated(Part.observationsOf(parts), false);
        ownResult = SuiteResult.of(judge.sizes(), List.of(own), accepted, List.of());
        for (Map.Entry<String, Function<SuiteResult, String>> file : reports.files().entrySet()) {
          folder.write(file.getKey(), file.getValue().apply(result));
        }
      }
      if (!expectsMore && result.executions() == 0 && !mode.equals("report")) {
        expectsMore = aLateForkBegins(joined, reports);
      }
    } catch (IOException e) {
      throw unwritable(e);
    }
    if (expectsMore) {
      buildTool.say(reports.progress(result));
    } else {
      buildTool.say(reports.console(result));
      buildTool.say("Report: " + configuration.results().resolve("audit.html").toAbsolutePath());
    }
    Optional<String> doubt =
        own.faults().isEmpty() && (expectsMore || result.executions() > 0)
            ? Optional.empty()
            : result.doubt();
    if (!mode.equals("report") && doubt.isPresent()) {
      throw new SetupException(doubt.get());
    }
    if (mode.equals("check")) {
      failOnNew(ownResult, reports);
    }
  }

  /** A daemon's next build runs a test again, where one Maven that does so has two executions. */
  private void forgetEarlierBuilds(RunFolder folder, TestsRun tests) throws IOException {
    if (buildTool.isDaemon()) {
      folder.forgetEarlierRunsOf(tests);
    }
  }

  /** A fork without SQL may end before the one beside it has announced itself. */
  private boolean aLateForkBegins(Set<Long> joined, Reports reports) throws IOException {
    Instant end = Instant.now().plus(START_OF_A_FORK);
    boolean mayBegin;
    do {
      mayBegin = buildTool.hasOtherProcesses() && Instant.now().isBefore(end);
      LockSupport.parkNanos(POLL.toNanos());
      try (RunFolder folder = open(reports)) {
        if (folder.awaitsAPart() || !joined.containsAll(folder.joined())) {
          return true;
        }
      }
    } while (mayBegin);
    return false;
  }

  private void failOnNew(SuiteResult own, Reports reports) {
    if (!own.newProblems().isEmpty() || !own.newUnjudged().isEmpty()) {
      String message = reports.failure(own.newProblems(), own.newUnjudged());
      if (buildTool.isGradle()) {
        buildTool.say(message); // It hides the message of a failed session.
      }
      AssertionError failure = new AssertionError(message);
      failure.setStackTrace(new StackTraceElement[0]); // It would show only the launcher.
      throw failure;
    }
  }

  private SuiteResult compare(RunFolder folder, List<Part> parts, BooleanSupplier isWhole)
      throws IOException {
    List<Observation> observations = Part.observationsOf(parts);
    Accepted stored = acceptedFile.read();
    Accepted accepted = stored.migrated(observations, false);
    SuiteResult draft = SuiteResult.of(judge.sizes(), parts, accepted, List.of());
    List<Entry> unseen =
        accepted.unseen(
            Stream.concat(observations.stream(), Part.risksOf(parts).stream()).toList(),
            draft.unjudged());
    List<Entry> stale =
        !unseen.isEmpty() && draft.doubt().isEmpty() && isWhole.getAsBoolean() ? unseen : List.of();
    if (!mode.equals("accept") || draft.doubt().isPresent()) {
      if (mode.equals("check") && accepted.isAmbiguous(observations)) {
        buildTool.say(
            "An entry of format 1 in accepted.txt fits several findings, so it accepts none. Run once with -Dplanfacts.audit=accept, which keeps its reason, and review the new entries.");
      }
      return SuiteResult.of(judge.sizes(), parts, accepted, stale);
    }
    // An earlier JVM may have removed an entry, or given its reason to another finding.
    Map<Entry, String> reasons = folder.atTheStart(stored).migrated(observations, true).entries();
    Accepted updated = stored.migrated(observations, true).without(stale);
    for (Part part : parts) {
      part.entries()
          .forEach(entry -> updated.entries().putIfAbsent(entry, reasons.getOrDefault(entry, "")));
    }
    if (!updated.equals(stored) || !Files.exists(acceptedFile.path())) {
      acceptedFile.write(updated);
      buildTool.say("Wrote " + acceptedFile.path());
      stale.forEach(entry -> buildTool.say("Removed, as it is stale: " + entry));
    }
    return SuiteResult.of(judge.sizes(), parts, updated, List.of());
  }

  private RunFolder open(Reports reports) throws IOException {
    return RunFolder.open(configuration.results(), runId, reports.files().keySet());
  }

  private static SetupException unwritable(IOException cause) {
    return new SetupException(
        "Could not write the audit's files (%s). Free some space, or choose another folder with -Dplanfacts.results=DIR."
            .formatted(cause),
        cause);
  }
}
