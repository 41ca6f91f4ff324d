package io.github.planfacts.measure.builds;

import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.chart.IntervalChart;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.Exhibit;
import io.github.planfacts.report.timing.Pairing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Says for a test's page which two builds were compared, and how they differ. */
public record BuildExhibits(String baseline, String candidate) {
  private static final String CHART = "builds.svg";
  private static final String LEGEND =
      "A difference is clear only if its whole interval lies beyond 2% and the control's difference together. The control, also called A/A, is a second server of the baseline. Times are trimmed geometric means.";

  /** Shows the times and the instructions that were measured of these queries and scripts. */
  public void tell(
      EvidenceListener listener, List<QueryResult> queries, List<ScriptResult> scripts) {
    Map<String, Latency> latencies = new LinkedHashMap<>();
    List<String> counts = new ArrayList<>();
    for (QueryResult query : queries) {
      query
          .instructions()
          .ifPresent(both -> counts.add(inWords(both) + " on \"" + query.name() + "\""));
      query
          .latency()
          .or(query::planning)
          .ifPresent(latency -> latencies.put(query.name(), latency));
    }
    scripts.forEach(script -> latencies.put(script.name() + ", 1/tps", script.perTransaction()));
    if (!latencies.isEmpty()) {
      tellTimes(listener, latencies);
    }
    if (!counts.isEmpty()) {
      listener.onExhibit("instructions", Exhibit.of(sentence(counts)));
    }
  }

  private void tellTimes(EvidenceListener listener, Map<String, Latency> latencies) {
    List<IntervalChart.Row> chart = new ArrayList<>();
    Table table =
        new Table(List.of("Statement", "Baseline, ms", "Candidate, ms", "Change", "Reading"));
    List<String> times = new ArrayList<>();
    latencies.forEach(
        (name, latency) -> {
          Pairing change = latency.change();
          String speed = Text.fasterOrSlower(change.ratio().estimate());
          chart.add(new IntervalChart.Row(name + ", candidate", "candidate", change.ratio()));
          chart.add(
              new IntervalChart.Row(name + ", control", "control", latency.control().ratio()));
          table.add(
              List.of(
                  name,
                  TimeTables.figure(change.second()),
                  TimeTables.figure(change.first()),
                  speed,
                  latency.reading()));
          times.add(
              "%s on \"%s\" (measured: %s)".formatted(inWords(latency.reading()), name, speed));
        });
    listener.onFile(
        CHART, new IntervalChart("Against the baseline, with 99.9% intervals", chart).svg());
    listener.onExhibit(
        CHART, new Exhibit(sentence(times), Optional.of(CHART), LEGEND, Optional.of(table)));
  }

  private String sentence(List<String> findings) {
    return "Against the baseline (%s), the candidate (%s) %s."
        .formatted(baseline, candidate, String.join(", and ", findings));
  }

  private static String inWords(String reading) {
    return switch (reading) {
      case "same" -> "is as fast";
      case "unclear" -> "is neither clearly faster nor slower";
      default -> "is " + reading;
    };
  }

  private static String inWords(QueryResult.Counts counts) {
    List<Long> both = counts.ofRun(1, run -> run.execution().orElseGet(run::total));
    double change = (double) both.get(1) / (double) both.get(0) - 1;
    return String.format(
        Locale.ROOT,
        "runs %.2f%% %s instructions",
        100 * Math.abs(change),
        change < 0 ? "fewer" : "more");
  }
}
