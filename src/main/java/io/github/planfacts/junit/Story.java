package io.github.planfacts.junit;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.CurrentTest;

/** What a test in a {@link PlanTest} can tell its reader, beside its assertions. */
public final class Story {
  private Story() {}

  /** Adds a remark to the report and the summary. */
  public static void note(String text) {
    CurrentTest.listener().onNote(text);
  }

  /** Shows a figure without asserting it. */
  public static void report(String fact, double measured, String unit) {
    CurrentTest.listener().onFact(Fact.reported(fact, Text.plain(measured), unit, ""));
  }

  /**
   * Checks a precondition.
   *
   * @throws SetupException with {@code otherwise}, since a claim that was not tested is not broken
   */
  public static void require(boolean precondition, String otherwise) {
    if (!precondition) {
      throw new SetupException(otherwise);
    }
  }

  /** Says how this run differs from the source's, and leaves the {@link Published} figures out. */
  public static void anotherExperiment(String difference) {
    note("Another experiment than the published one: " + difference + ".");
    CurrentTest.listener().onOtherExperiment();
  }
}
