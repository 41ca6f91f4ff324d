package io.github.planfacts.measure;

import io.github.planfacts.report.timing.Ratio;
import java.util.Collection;
import java.util.List;

/** What variants measure at each point of a parameter. */
interface Series {
  String parameter();

  /** The points, ascending. */
  List<Long> points();

  /** Whether a value between two points can be measured too. */
  boolean hasValuesBetween();

  Collection<String> variants();

  long buffers(String variant, long value);

  /** Judges the claim that one variant is the faster at a point. */
  Comparison faster(String fast, String slow, long value);

  /** Puts the first variant's speed-up at a point in the report. */
  void report(String first, String second, long value);

  Ratio speedUp(String first, String second, long value);

  /** The lines that show the times, so that a drift of the machine does not look like a trend. */
  Lines timeLines(String first, String second);

  /** The words that follow a value. They may be empty. */
  default String unit() {
    return "";
  }
}
