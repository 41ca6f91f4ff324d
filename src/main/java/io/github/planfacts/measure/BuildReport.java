package io.github.planfacts.measure;

import io.github.planfacts.internal.Text;
import io.github.planfacts.internal.evidence.IntervalChart;
import io.github.planfacts.internal.evidence.Journal;
import io.github.planfacts.internal.evidence.Table;
import io.github.planfacts.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a {@link BuildComparison} found, as text that fits a mail, and as files. */
final class BuildReport {
  private static final Pattern LINE = Pattern.compile("\\S(?:.{0,70}\\S)?(?=\\s|$)|\\S+");
  private static final String LATENCY_LEGEND =
      "Times are medians of interleaved rounds. The change is from each round's ratio, with a 99% interval; it reads faster or slower if all of that is beyond 2%. A/A is a second server of the baseline: the noise floor.";

  private static final String INSTRUCTIONS_LEGEND =
      "Counted by callgrind in single-user mode, for the executor only. A first run also reads and checksums its pages.";

  private final String baseline;
  private final String candidate;
  private final String pinning;
  private final BuildFlags flags;
  private final List<String> symbols;

  /** The cores are those that the three sessions were pinned to. */
  BuildReport(Build baseline, Build candidate, List<Optional<String>> cores) {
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
    this.symbols = List.of(baseline.symbols().orElse(""), candidate.symbols().orElse(""));
  }

  Optional<String> warning() {
    return Optional.of(flags.differences())
        .filter(lines -> !lines.isEmpty())
        .map(
            lines ->
                "Warning: the builds were compiled differently, which can outweigh a patch.\n"
                    + String.join("\n", lines));
  }

  String text(List<QueryComparison> queries) {
    return Stream.of(
            "baseline:  " + baseline + "\ncandidate: " + candidate + "\n",
            warning().map(BuildReport::wrapped).orElse(""),
            plans(queries),
            latencies(queries),
            instructions(queries),
            functions(queries))
        .filter(section -> !section.isEmpty())
        .collect(Collectors.joining("\n"));
  }

  void save(Journal journal, List<QueryComparison> queries) {
    journal.ranOn(baseline + " against " + candidate);
    journal.file("builds.txt", text(queries));
    journal.file("build_flags.csv", flags.csv());
    warning().filter(warning -> !journal.notes().contains(warning)).ifPresent(journal::note);
    List<IntervalChart.Row> rows = new ArrayList<>();
    for (QueryComparison query : queries) {
      query
          .latencySoFar()
          .ifPresent(
              latency -> {
                rows.add(chartRow(query.name(), "A/B", latency.change()));
                rows.add(chartRow(query.name() + ", A/A", "A/A", latency.control()));
              });
    }
    if (!rows.isEmpty()) {
      journal.file(
          "builds.svg",
          new IntervalChart("Time over the baseline's, with 99% intervals", rows).svg());
    }
  }

  private static IntervalChart.Row chartRow(String label, String kind, Comparison speedUp) {
    return new IntervalChart.Row(
        label, kind, 1 / speedUp.speedUp(), 1 / speedUp.upper(), 1 / speedUp.lower());
  }

  private static String plans(List<QueryComparison> queries) {
    Table table = new Table(List.of("buffers", "baseline", "candidate", "result", "plan"));
    StringBuilder details = new StringBuilder();
    for (QueryComparison query : queries) {
      Optional<String> rows = query.isRepeatable() ? query.resultDifference() : Optional.empty();
      Optional<String> shapes = query.planDifference();
      table.add(
          List.of(
              query.name(),
              buffers(query.baselinePlan()),
              buffers(query.candidatePlan()),
              query.isRepeatable() ? sameOrNot(rows) : "varies",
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

  private String latencies(List<QueryComparison> queries) {
    Table table =
        new Table(List.of("latency, ms", "baseline", "candidate", "change", "interval", "n", ""));
    for (QueryComparison query : queries) {
      query
          .latencySoFar()
          .ifPresent(
              latency -> {
                table.add(
                    latencyRow(
                        query.name(),
                        Text.significant(latency.baselineMillis(), 3),
                        Text.significant(latency.candidateMillis(), 3),
                        latency.change(),
                        reading(latency.change(), latency.control())));
                table.add(latencyRow("(A/A)", "", "", latency.control(), ""));
              });
    }
    return table.isEmpty() ? "" : table.text() + "\n" + wrapped(LATENCY_LEGEND + " " + pinning);
  }

  private static List<String> latencyRow(
      String name, String before, String after, Comparison speedUp, String reading) {
    return List.of(
        name,
        before,
        after,
        change(1 / speedUp.speedUp(), 1),
        change(1 / speedUp.upper(), 1) + " " + change(1 / speedUp.lower(), 1),
        String.valueOf(speedUp.rounds()),
        reading);
  }

  /** A difference counts once it clears the margin, and whatever the control proves of itself. */
  static String reading(Comparison speedUp, Comparison control) {
    double needed = Timing.MARGIN * control.provenDifference();
    if (speedUp.lower() >= needed) {
      return "faster";
    }
    if (speedUp.upper() <= 1 / needed) {
      return "slower";
    }
    return speedUp.lower() > 1 / Timing.MARGIN && speedUp.upper() < Timing.MARGIN
        ? "same"
        : "unclear";
  }

  private static String instructions(List<QueryComparison> queries) {
    Table table = new Table(List.of("instructions", "baseline", "candidate", "change"));
    for (QueryComparison query : queries) {
      query
          .instructionsSoFar()
          .ifPresent(
              counts -> {
                table.add(
                    countRow(query.name(), counts.baseline().warm(), counts.candidate().warm()));
                table.add(
                    countRow("(first run)", counts.baseline().first(), counts.candidate().first()));
              });
    }
    return table.isEmpty() ? "" : table.text() + "\n" + wrapped(INSTRUCTIONS_LEGEND);
  }

  private static List<String> countRow(String name, long before, long after) {
    return List.of(
        name,
        Text.grouped(before),
        Text.grouped(after),
        change((double) after / (double) before, 3));
  }

  private String functions(List<QueryComparison> queries) {
    List<Plan> plans =
        queries.stream()
            .flatMap(query -> Stream.of(query.baselinePlan(), query.candidatePlan()))
            .toList();
    Map<String, Long> before = ScanFunctions.sizes(symbols.get(0), plans);
    Map<String, Long> after = ScanFunctions.sizes(symbols.get(1), plans);
    Table table = new Table(List.of("function, bytes", "baseline", "candidate"));
    Stream.concat(before.keySet().stream(), after.keySet().stream())
        .distinct()
        .sorted()
        .forEach(name -> table.add(List.of(name, size(before.get(name)), size(after.get(name)))));
    return table.isEmpty()
        ? "Function sizes need nm beside the server, and symbols.\n"
        : table.text() + "\nA function without a size is absent, inlined or stripped.\n";
  }

  private static String size(@Nullable Long bytes) {
    return bytes == null ? "-" : Text.grouped(bytes.longValue());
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
