package io.github.planfacts.measure.builds;

import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.chart.IntervalChart;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.Exhibit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Says for a test's page which two builds were compared, and how they differ. */
public record BuildExhibits(String baseline, String candidate) {
  private static final String CHART = "builds.svg";
  private static final String LEGEND =
      "A difference is clear only if its whole interval lies beyond 2%, and beyond that of the control. The control, also called A/A, is a second server of the baseline. The speed-up compares the builds round by round, so it need not equal the ratio of the two medians.";

  /** Shows the latency and the instructions that were measured of these queries. */
  public void tell(EvidenceListener listener, List<QueryResult> queries) {
    List<IntervalChart.Row> chart = new ArrayList<>();
    Table table =
        new Table(List.of("Statement", "Baseline, ms", "Candidate, ms", "Speed-up", "Reading"));
    List<String> times = new ArrayList<>();
    List<String> counts = new ArrayList<>();
    for (QueryResult query : queries) {
      String on = " on \"" + query.name() + "\"";
      query.instructions().ifPresent(both -> counts.add(inWords(both) + on));
      if (query.latency().isPresent()) {
        Latency latency = query.latency().get();
        String before = Text.grouped(latency.baseline().median());
        String after = Text.grouped(latency.candidate().median());
        String speedUp = Text.times(latency.change().estimate());
        chart.add(
            new IntervalChart.Row(query.name() + ", candidate", "candidate", latency.change()));
        chart.add(new IntervalChart.Row(query.name() + ", control", "control", latency.control()));
        table.add(List.of(query.name(), before, after, speedUp, latency.reading()));
        times.add(inWords(latency.reading()) + on + " (a speed-up of " + speedUp + ")");
      }
    }
    if (!chart.isEmpty()) {
      listener.onFile(
          CHART,
          new IntervalChart("Speed-up over the baseline: right of 1x is faster", chart).svg());
      listener.onExhibit(
          CHART, new Exhibit(sentence(times), Optional.of(CHART), LEGEND, Optional.of(table)));
    }
    if (!counts.isEmpty()) {
      listener.onExhibit("instructions", Exhibit.of(sentence(counts)));
    }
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
    double change = (double) counts.candidate().warm() / (double) counts.baseline().warm() - 1;
    return String.format(
        Locale.ROOT,
        "runs %.2f%% %s instructions",
        100 * Math.abs(change),
        change < 0 ? "fewer" : "more");
  }
}
