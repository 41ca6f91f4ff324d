package io.github.planfacts.measure.builds;

import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.timing.Ratio;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reports a comparison of builds, as text narrow enough for an email, and as files. */
public final class BuildReport {
  private static final Pattern LINE = Pattern.compile("\\S(?:.{0,70}\\S)?(?=\\s|$)|\\S+");
  private static final String LATENCY_LEGEND =
      "Times are medians of interleaved rounds. The change is from each round's ratio, with a 99% interval; it reads faster or slower if all of that is beyond 2%. A/A is a second server of the baseline: the noise floor.";

  private static final String INSTRUCTIONS_LEGEND =
      "Counted by callgrind in single-user mode, for the executor only. A first run also reads and checksums its pages.";

  private final String baseline;
  private final String candidate;
  private final String pinning;
  private final BuildFlags flags;
  private final FunctionSizes functions;

  /** Creates the report. {@code cores} has the core, if any, of each of the three sessions. */
  public BuildReport(Build baseline, Build candidate, List<Optional<String>> cores) {
    this.baseline = baseline.toString();
    this.candidate = candidate.toString();
    this.pinning =
        cores.stream().distinct().count() > 1
            ? "The sessions could not all be pinned to one core, which may favour a build."
            : cores
                .get(0)
                .map(core -> "The sessions were pinned to core " + core + ".")
                .orElse("The sessions were not pinned, which takes taskset on Linux.");
    this.flags = new BuildFlags(baseline.flags(), candidate.flags());
    this.functions =
        new FunctionSizes(
            FunctionSizes.parse(baseline.symbols().orElse("")),
            FunctionSizes.parse(candidate.symbols().orElse("")));
  }

  private Optional<String> warning() {
    return Optional.of(flags.differences())
        .filter(lines -> !lines.isEmpty())
        .map(
            lines ->
                "Warning: the builds were compiled differently, which can outweigh a patch.\n"
                    + String.join("\n", lines));
  }

  public String text(List<QueryResult> queries) {
    return Stream.of(
            "baseline:  " + baseline + "\ncandidate: " + candidate + "\n",
            warning().map(BuildReport::wrapped).orElse(""),
            plans(queries),
            latencies(queries),
            instructions(queries),
            functions.text())
        .filter(section -> !section.isEmpty())
        .collect(Collectors.joining("\n"));
  }

  public void tell(EvidenceListener listener, List<QueryResult> queries) {
    listener.onServers(baseline + " against " + candidate);
    listener.onFile("builds.txt", text(queries));
    listener.onFile("build_flags.csv", flags.csv());
    listener.onFile("build_functions.csv", functions.csv());
    warning().ifPresent(listener::onNote);
  }

  private static String plans(List<QueryResult> queries) {
    Table table = new Table(List.of("buffers", "baseline", "candidate", "result", "plan"));
    StringBuilder details = new StringBuilder();
    for (QueryResult query : queries) {
      Optional<String> rows = query.resultDifference();
      Optional<String> shapes = Differences.ofShapes(query.baselinePlan(), query.candidatePlan());
      table.add(
          List.of(
              query.name(),
              buffers(query.baselinePlan()),
              buffers(query.candidatePlan()),
              !query.isRepeatable()
                  ? "varies"
                  : rows.isEmpty() && !query.hasRows() ? "no rows" : sameOrNot(rows),
              sameOrNot(shapes)));
      Stream.concat(rows.stream(), shapes.stream())
          .forEach(difference -> details.append("\n" + query.name() + ":\n" + difference + "\n"));
    }
    return table.isEmpty() ? "" : table.text() + details;
  }

  private static String buffers(Plan plan) {
    return plan.buffers().isPresent() ? Text.grouped(plan.buffers().getAsLong()) : "unknown";
  }

  private static String sameOrNot(Optional<String> difference) {
    return difference.isEmpty() ? "same" : "DIFFERS";
  }

  private String latencies(List<QueryResult> queries) {
    Table table =
        new Table(
            List.of("latency, ms", "baseline", "candidate", "change", "interval", "n", "reading"));
    for (QueryResult query : queries) {
      if (query.latency().isPresent()) {
        Latency latency = query.latency().get();
        String before = Text.significant(latency.baseline().median(), 3);
        String after = Text.significant(latency.candidate().median(), 3);
        table.add(latencyRow(query.name(), before, after, latency.change(), latency.reading()));
        table.add(latencyRow("(A/A)", "", "", latency.control(), ""));
      }
    }
    return table.isEmpty() ? "" : table.text() + "\n" + wrapped(LATENCY_LEGEND + " " + pinning);
  }

  private static List<String> latencyRow(
      String name, String before, String after, Ratio speedUp, String reading) {
    return List.of(
        name,
        before,
        after,
        change(1 / speedUp.estimate(), 1),
        change(1 / speedUp.upper(), 1) + " " + change(1 / speedUp.lower(), 1),
        String.valueOf(speedUp.rounds()),
        reading);
  }

  /**
   * Returns "faster", "slower", "same" or "unclear". A difference counts only if it exceeds the
   * margin multiplied by any difference that the A/A control proves.
   */
  public static String reading(Ratio speedUp, Ratio control) {
    Ratio doubted = speedUp.widened(control.difference());
    if (doubted.isClearlyAboveOne()) {
      return "faster";
    }
    if (doubted.isClearlyBelowOne()) {
      return "slower";
    }
    return speedUp.isWithinMargin() ? "same" : "unclear";
  }

  private static String instructions(List<QueryResult> queries) {
    Table table = new Table(List.of("instructions", "baseline", "candidate", "change"));
    for (QueryResult query : queries) {
      if (query.instructions().isPresent()) {
        QueryResult.Counts counts = query.instructions().get();
        table.add(countRow(query.name(), counts.baseline().warm(), counts.candidate().warm()));
        table.add(countRow("(first run)", counts.baseline().first(), counts.candidate().first()));
      }
    }
    return table.isEmpty()
        ? "No instructions have been counted so far. That takes valgrind.\n"
        : table.text() + "\n" + wrapped(INSTRUCTIONS_LEGEND);
  }

  private static List<String> countRow(String name, long before, long after) {
    return List.of(
        name,
        Text.grouped(before),
        Text.grouped(after),
        change((double) after / (double) before, 3));
  }

  private static String change(double ratio, int decimals) {
    return String.format(Locale.ROOT, "%+." + decimals + "f%%", 100 * (ratio - 1));
  }

  private static String wrapped(String text) {
    return LINE.matcher(text)
        .results()
        .map(line -> line.group() + "\n")
        .collect(Collectors.joining());
  }
}
