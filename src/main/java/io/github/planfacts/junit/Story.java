package io.github.planfacts.junit;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.Journal;

/** What a test in a {@link PlanTest} can tell its reader, beside its assertions. */
public final class Story {
  private Story() {}

  /** Adds a remark to the report and the summary. */
  public static void note(String text) {
    Journal.record(journal -> journal.note(text));
  }

  /** Shows a figure without gating it. */
  public static void report(String fact, double measured, String unit) {
    Journal.record(journal -> journal.fact(fact, Text.plain(measured), unit, Verdict.REPORTED, ""));
  }

  /**
   * Checks a precondition.
   *
   * @throws SetupException with {@code otherwise}, since a claim that was not tested is not false
   */
  public static void require(boolean precondition, String otherwise) {
    if (!precondition) {
      throw new SetupException(otherwise);
    }
  }

  /** Says how this run differs from the source's, and leaves the {@link Published} figures out. */
  public static void anotherExperiment(String difference) {
    note("Another experiment than the published one: " + difference + ".");
    Journal.record(Journal::withdrawPublished);
  }
}
