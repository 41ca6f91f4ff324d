package io.github.planfacts.measure.builds;

import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.chart.IntervalChart;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.Exhibit;
import io.github.planfacts.report.timing.Ratio;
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
    for (QueryResult query : queries) {
      if (query.latency().isPresent()) {
        QueryResult.Latency latency = query.latency().get();
        String reading = BuildReport.reading(latency.change(), latency.control());
        chart.add(row(query.name(), "candidate", latency.change()));
        chart.add(row(query.name(), "control", latency.control()));
        table.add(
            List.of(
                query.name(),
                Text.grouped(latency.baselineMillis()),
                Text.grouped(latency.candidateMillis()),
                Text.times(latency.change().estimate()),
                reading));
        times.add(
            "%s on \"%s\" (a speed-up of %s)"
                .formatted(
                    inWords(reading), query.name(), Text.times(latency.change().estimate())));
      }
    }
    if (!chart.isEmpty()) {
      listener.onFile(
          CHART,
          new IntervalChart("Speed-up over the baseline: right of 1x is faster", chart).svg());
      listener.onExhibit(
          CHART, new Exhibit(sentence(times), Optional.of(CHART), LEGEND, Optional.of(table)));
    }
    List<String> counts =
        queries.stream()
            .flatMap(
                query ->
                    query
                        .instructions()
                        .map(both -> inWords(both) + " on \"" + query.name() + "\"")
                        .stream())
            .toList();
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

  private static IntervalChart.Row row(String query, String kind, Ratio speedUp) {
    return new IntervalChart.Row(
        query + ", " + kind, kind, speedUp.estimate(), speedUp.lower(), speedUp.upper());
  }
}
