package io.github.planfacts.report.run;

import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import io.github.planfacts.report.timing.Samples;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Hears what one test measures and finds. Its methods may be called from any thread. */
public interface EvidenceListener {
  /** The listener outside any test, which keeps nothing. */
  EvidenceListener NONE = new EvidenceListener() {};

  /** Whether plans are saved, and so are worth a second EXPLAIN for the server's own text. */
  default boolean keepsPlans() {
    return folder().isPresent();
  }

  /** The folder that a failure's message should point to. */
  default Optional<Path> folder() {
    return Optional.empty();
  }

  default void onPlan(Plan plan) {}

  /** Hears which plans, if any, a claim was about. */
  default void onPlansJudged(Fact claim, List<Focus> plans) {}

  /** Hears the plans that one statement has on two builds. */
  default void onPlansCompared(String name, Plan baseline, Plan candidate) {}

  /** Hears SQL that has no plan to show it. This may be called while a time is taken. */
  default void onStatement(String sql) {}

  default void onFact(Fact fact) {}

  default void onNote(String note) {}

  /** Hears of a file to attach. A later one of the same name replaces it. */
  default void onFile(String name, String content) {}

  /** Hears what a measurement shows. A later one of the same name replaces it. */
  default void onExhibit(String name, Exhibit exhibit) {}

  /** Hears the answer that the story names, with its figures. */
  default void onAnswer(StoryAnswer answer) {}

  /** Hears a row of a file that grows with each sample. */
  default void onRow(String file, String header, String row) {}

  /** Hears all the samples so far of these variants. */
  default void onSamples(Map<String, Samples> byVariant) {}

  /** Hears that the test measured other servers than its class's own. */
  default void onServers(String description) {}

  /** Hears of a server that the test started for itself. */
  default void onServerStarted(String description) {}

  /** Hears that the published figures belong to another experiment than this test's. */
  default void onOtherExperiment() {}

  /** Hears of a claim that the test has yet to assert. */
  default void onClaim(Object claim, Fact found) {}

  default void onVerdictRead(Object claim) {}

  /** Hears of a false claim that may never fail the test, and so must show in its record. */
  default void onUnraised(UnraisedClaim claim) {}

  /** Hears of the error for a false claim, and gives the one to throw. */
  default AssertionError onFailure(Fact fact, AssertionError error) {
    return error;
  }
}
