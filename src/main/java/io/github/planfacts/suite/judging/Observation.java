package io.github.planfacts.suite.judging;

import io.github.planfacts.suite.recording.Site;
import io.github.planfacts.suite.recording.Usage;
import java.util.List;

/**
 * What is wrong with one statement.
 *
 * @param statement its text, without values
 * @param weight how much work one execution loses, for putting the worst first
 */
public record Observation(
    Entry entry, String statement, Evidence evidence, double weight, Usage usage) {
  /**
   * The words and the plans. A part that does not exist is an empty string.
   *
   * @param headline a sentence that says what the statement does
   * @param details labelled lines: the cause, the fix and its proof
   * @param fix SQL that was tried and helped
   * @param drawing the plans as SVG, which quotes no condition and so no value
   * @param gain how many times cheaper that made the statement, or 0
   * @param partitioned the SQL names of the partitioned tables that it may touch
   */
  public record Evidence(
      String headline,
      String details,
      String fix,
      String planBefore,
      String planAfter,
      String drawing,
      double gain,
      List<String> partitioned) {}

  public Site site() {
    return usage.sites().get(0);
  }

  /** The lines that lead to {@link #site()}, or an empty string. */
  public String callers() {
    return usage.origins().get(0).callers();
  }

  Observation plus(Observation other) {
    Observation heavier = other.weight > weight ? other : this;
    return new Observation(
        entry, heavier.statement, heavier.evidence, heavier.weight, usage.plus(other.usage));
  }
}
