package io.github.planfacts.report.evidence;

import io.github.planfacts.base.text.Csv;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.timing.Samples;
import java.util.Map;

/** A test's samples, as its files and its facts show them. */
final class SampleFiles {
  private SampleFiles() {}

  static String samplesCsv(Map<String, Samples> byVariant) {
    StringBuilder csv = new StringBuilder(Csv.row("variant", "sample", "ms"));
    byVariant.forEach(
        (variant, samples) -> {
          int number = 1;
          for (double millis : samples.millis()) {
            csv.append(Csv.row(variant, number++, Text.significant(millis, 0)));
          }
        });
    return csv.toString();
  }

  static String timingsCsv(Map<String, Samples> byVariant) {
    StringBuilder csv =
        new StringBuilder(
            Csv.row("variant", "samples", "min_ms", "median_ms", "p95_ms", "mean_ms"));
    byVariant.forEach(
        (variant, ms) ->
            csv.append(Csv.row(variant, ms.count(), ms.min(), ms.median(), ms.p95(), ms.mean())));
    return csv.toString();
  }

  static Fact median(String variant, Samples samples) {
    String detail =
        "min %s, p95 %s, mean %s; %s"
            .formatted(
                Text.grouped(samples.min()),
                Text.grouped(samples.p95()),
                Text.grouped(samples.mean()),
                Text.counted(samples.count(), "sample"));
    return Fact.reported(Fact.name(variant, "median"), Text.plain(samples.median()), "ms", detail);
  }
}
