package io.github.planfacts.suite.judging;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.suite.recording.SuiteRecorder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The audit of all the tests of this JVM, from the first statement to the build's verdict. */
public final class SuiteAudit {
  private final Configuration configuration;
  private final String mode;
  private final AcceptedFile acceptedFile;
  private final SuiteJudge judge;
  private final SuiteRecorder recorder = new SuiteRecorder(this::lastChance);
  private final List<Runnable> inspections = new CopyOnWriteArrayList<>();
  private final BuildTool buildTool = BuildTool.current();
  private final String runId = buildTool.runId();

  /** A bad file of sizes or of accepted findings is an error now, before any test has run. */
  public SuiteAudit(Configuration configuration) {
    this.configuration = configuration;
    this.mode = configuration.audit();
    this.acceptedFile = new AcceptedFile(configuration.baselineDirectory().resolve("accepted.txt"));
    this.judge = new SuiteJudge(configuration);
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
  public void begin(Reports reports) {
    try {
      open(reports).close();
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /**
   * Joins this JVM's result to those of the others, and writes the reports.
   *
   * @throws AssertionError if the mode is check, and this JVM has a finding, or a statement that
   *     was not judged, which is not accepted
   * @throws SetupException if the mode is check or accept, and the run cannot be trusted
   */
  public void conclude(TestsRun tests, TestsRun.Discovery discovery, Reports reports) {
    Part own = judge.part(recorder, tests);
    SuiteResult result;
    boolean isLast;
    try (RunFolder folder = open(reports)) {
      Map<Long, Part> byProcess = folder.join(own);
      List<Part> parts = List.copyOf(byProcess.values());
      isLast = !buildTool.expectsMore(TestsRun.of(parts), byProcess.keySet(), discovery);
      result =
          compare(
              parts,
              run -> isLast && run.flawless() && !buildTool.hidesTests() && discovery.isWhole(run));
      for (Map.Entry<String, Function<SuiteResult, String>> file : reports.files().entrySet()) {
        folder.write(file.getKey(), file.getValue().apply(result));
      }
    } catch (IOException e) {
      throw unwritable(e);
    }
    if (isLast) {
      buildTool.say(reports.console(result));
      buildTool.say("Report: " + configuration.results().resolve("audit.html").toAbsolutePath());
    }
    Optional<String> doubt = isLast ? result.doubt() : own.faults().stream().findFirst();
    if (!mode.equals("report") && doubt.isPresent()) {
      throw new SetupException(doubt.get());
    }
    if (mode.equals("check")) {
      failOnNew(result, isLast ? Optional.empty() : Optional.of(own), reports);
    }
  }

  /** A fork does not leave its findings to the last one, which may never end. */
  private void failOnNew(SuiteResult result, Optional<Part> only, Reports reports) {
    List<Problem> problems =
        result.newProblems().stream()
            .filter(
                problem ->
                    only.isEmpty()
                        || only.get().observations().stream()
                            .anyMatch(next -> next.entry().equals(problem.first().entry())))
            .toList();
    List<Unjudged> unjudged =
        result.newUnjudged().stream()
            .filter(
                next ->
                    only.isEmpty()
                        || only.get().unjudged().stream()
                            .anyMatch(own -> own.entry().equals(next.entry())))
            .toList();
    if (!problems.isEmpty() || !unjudged.isEmpty()) {
      AssertionError failure = new AssertionError(reports.failure(problems, unjudged));
      tellUnderGradle(failure);
      failure.setStackTrace(new StackTraceElement[0]); // It would show only the launcher.
      throw failure;
    }
  }

  private void tellUnderGradle(AssertionError failure) {
    if (buildTool instanceof BuildTool.Gradle) {
      buildTool.say(String.valueOf(failure.getMessage()));
    }
  }

  private SuiteResult compare(List<Part> parts, Predicate<TestsRun> isWhole) throws IOException {
    List<Observation> observations =
        parts.stream().flatMap(part -> part.observations().stream()).toList();
    Accepted stored = acceptedFile.read();
    Accepted accepted = stored.migrated(observations, false);
    SuiteResult draft = SuiteResult.of(judge.sizes(), parts, accepted, List.of());
    List<Entry> unseen = accepted.unseen(observations, draft.unjudged());
    List<Entry> stale =
        !unseen.isEmpty() && draft.doubt().isEmpty() && isWhole.test(TestsRun.of(parts))
            ? unseen
            : List.of();
    if (!mode.equals("accept") || draft.doubt().isPresent()) {
      if (mode.equals("check") && accepted.isAmbiguous(observations)) {
        buildTool.say(
            "An entry of format 1 in accepted.txt fits several findings, so it accepts none. Run once with -Dplanfacts.audit=accept, which keeps its reason, and review the new entries.");
      }
      return SuiteResult.of(judge.sizes(), parts, accepted, stale);
    }
    Accepted updated =
        stored
            .migrated(observations, true)
            .with(
                Stream.concat(
                        observations.stream().map(Observation::entry),
                        draft.unjudged().stream().map(Unjudged::entry))
                    .toList(),
                stale);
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
