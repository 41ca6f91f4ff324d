package io.github.planfacts.story;

import io.github.planfacts.Internal;
import io.github.planfacts.SetupException;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.BuildComparison;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.evidence.Outcome;
import io.github.planfacts.report.evidence.RunFiles;
import io.github.planfacts.report.evidence.TestRecord;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.run.Enforcement;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.story.claims.StoryJudge;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.StoryFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a story ended on one server.
 *
 * @param failure what a test would throw: its broken claims, or else an error, or else a skip
 * @param unapplied the claims that did not apply, if the story ran to its end
 * @hidden
 */
@Internal
public record StoryResult(
    TestRecord test, Journal evidence, Optional<Throwable> failure, List<Directive> unapplied) {
  private static final String SUBJECT = "Stories in SQL";

  /** Runs the story. Its evidence goes to a folder among these files. */
  public static StoryResult of(StoryFile story, PostgresServer server, RunFiles files) {
    Journal journal = files.journal(folder(story.name(), server.version()), Map.of());
    List<Directive> unapplied = new ArrayList<>();
    Optional<Throwable> failure =
        judge(
            journal,
            () -> unapplied.addAll(new StoryJudge(story, server, CurrentTest.context()).run()));
    if (failure.filter(SetupException.class::isInstance).isPresent() && !server.log().isEmpty()) {
      journal.onFile("server.log", server.log());
    }
    journal.saveLogs();
    // Two installations of one version differ only in their folders.
    String name = (server + " " + server.metadata().getOrDefault("home", "")).strip();
    return result(story.name(), story.claim(), story.source(), name, journal, failure, unapplied);
  }

  /** Compares the builds by a workload. Its evidence goes to a folder among these files. */
  public static StoryResult of(
      Workload workload, String name, BuildComparison builds, RunFiles files) {
    Journal journal = files.journal(Text.fileName(name.replaceFirst("(?i)\\.sql$", "")), Map.of());
    Optional<Throwable> failure = judge(journal, () -> workload.assertNoWorse(builds));
    if (failure.filter(SetupException.class::isInstance).isPresent()) {
      builds.bench().builds().all().stream()
          .limit(2)
          .forEach(build -> journal.onFile(build.role() + ".log", build.server().log()));
    }
    journal.saveLogs();
    return result(
        name,
        "The candidate is no worse than the baseline.",
        "",
        journal.servers(Optional.empty()),
        journal,
        failure,
        List.of());
  }

  private static Optional<Throwable> judge(Journal journal, Runnable claims) {
    CurrentTest.Binding binding = CurrentTest.bind(TestContext.of(journal));
    try (binding) {
      Enforcement.softly(CurrentTest.context(), claims);
      return Optional.empty();
    } catch (AssertionError | RuntimeException e) {
      return Optional.of(e);
    }
  }

  /** The result of a story that could not be read, or whose server could not be had. */
  public static StoryResult notRun(
      String story, String server, RuntimeException why, RunFiles files) {
    return result(
        story,
        story,
        "",
        server,
        files.journal(folder(story, server), Map.of()),
        Optional.of(why),
        List.of());
  }

  private static StoryResult result(
      String name,
      String claim,
      String source,
      String server,
      Journal journal,
      Optional<Throwable> failure,
      List<Directive> unapplied) {
    Fact outcome = Outcome.of(claim, failure, journal);
    TestRecord test =
        new TestRecord(
            name,
            SUBJECT,
            claim,
            source,
            server,
            Configuration.read().experiment(),
            outcome,
            journal.facts(),
            journal.notes(),
            journal.answer(outcome.verdict()));
    return new StoryResult(test, journal, failure, unapplied);
  }

  private static String folder(String story, String server) {
    return Text.fileName(story.replaceFirst("(?i)\\.sql$", "")) + "/" + Text.fileName(server);
  }
}
