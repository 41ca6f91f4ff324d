package io.github.planfacts.report.judgement;

import io.github.planfacts.Verdict;
import java.util.Locale;

/**
 * One thing that a test found.
 *
 * @param published the source's figure, or empty
 * @param measured a plain number or a short text; empty if nothing was measured
 * @param detail what was expected, an interval, or why there is no verdict
 */
public record Fact(
    String name, String published, String measured, String unit, Verdict verdict, String detail) {

  /** A fact that has no published figure. */
  public static Fact of(String name, String measured, String unit, Verdict verdict, String detail) {
    return new Fact(name, "", measured, unit, verdict, detail);
  }

  /** A figure that is shown and not asserted. */
  public static Fact reported(String name, String measured, String unit, String detail) {
    return of(name, measured, unit, Verdict.REPORTED, detail);
  }

  public static Verdict verdictOf(boolean holds) {
    return holds ? Verdict.HOLDS : Verdict.BROKEN;
  }

  /** A fact's name: what was measured, after the name of its statement if that has one. */
  public static String name(String subject, String what) {
    return subject.isEmpty() ? what : subject + ": " + what;
  }

  public String verdictWord() {
    return verdict.name().toLowerCase(Locale.ROOT);
  }
}
