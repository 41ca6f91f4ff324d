package io.github.planfacts.sourcefiles;

import io.github.planfacts.base.text.Csv;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.PlanNode;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.evidence.ResultsFolder;
import io.github.planfacts.report.run.CurrentTest;
import io.github.planfacts.report.timing.Samples;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Writes the scan-method evidence again under the file names that the source's users know. */
public final class ScanMethodFiles implements AfterTestExecutionCallback {
  private static final Map<String, String> EXPERIMENTS =
      Map.of(
          "PointLookup", "exp1_point_lookup",
          "CoveringIndex", "exp2_covering",
          "Crossover", "exp3_crossover");
  private static final Pattern SWEPT = Pattern.compile("n=(\\d+), (.*)");
  private static final List<String> COLUMNS =
      List.of(
          "variant",
          "plan",
          "rows",
          "buffers",
          "shared_hit",
          "shared_read",
          "heap_fetches",
          "explain_ms",
          "samples",
          "min_ms",
          "median_ms",
          "p95_ms",
          "mean_ms");

  private final Map<String, Experiment> experiments = new HashMap<>();

  /** What the tests of one story have measured so far, by variant. */
  private record Experiment(
      String name, Map<String, Journal.PlanFiles> plans, Map<String, Samples> samples) {
    String number() {
      return name.substring(0, "exp1".length());
    }

    boolean isSweep() {
      return number().equals("exp3");
    }
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    String name = EXPERIMENTS.get(context.getRequiredTestClass().getSimpleName());
    if (name == null) {
      return;
    }
    Journal journal = (Journal) CurrentTest.listener();
    Experiment experiment =
        experiments.computeIfAbsent(
            name, key -> new Experiment(key, new LinkedHashMap<>(), new HashMap<>()));
    for (Journal.PlanFiles files : journal.plans()) {
      // An analyzed plan says more than the estimate that a timing is checked against.
      experiment.plans().merge(files.origin().name(), files, (old, next) -> ran(old) ? old : next);
    }
    experiment.samples().putAll(journal.samples());
    write(experiment, journal.results());
  }

  private static void write(Experiment experiment, ResultsFolder results) {
    List<String> variants = new ArrayList<>(experiment.plans().keySet());
    Stream<String> header = COLUMNS.stream();
    if (experiment.isSweep()) {
      variants.sort(Comparator.comparing(variant -> Long.valueOf(swept(variant).group(1))));
      header = Stream.concat(Stream.of("n", "selectivity_pct"), header);
    }
    StringBuilder table = new StringBuilder(Csv.row(header.toArray()));
    for (String variant : variants) {
      Journal.PlanFiles files = experiment.plans().get(variant);
      Samples samples = experiment.samples().getOrDefault(variant, new Samples());
      String slug = Text.fileName(variant).toLowerCase(Locale.ROOT);
      String folder = experiment.isSweep() || variant.startsWith("before") ? "attempts/" : "";
      results.write(
          folder + "explain_" + experiment.number() + "_" + slug + ".txt",
          files.origin().text(files.plan()) + "\n");
      if (samples.count() > 0) {
        results.write(
            folder + experiment.number() + "_latency_" + slug + ".csv", latencies(samples));
      }
      if (ran(files) || samples.count() > 0) {
        table.append(row(experiment, variant, files.plan(), samples));
      }
    }
    results.write(experiment.name() + ".csv", table.toString());
  }

  private static String row(Experiment experiment, String variant, Plan plan, Samples samples) {
    List<Object> cells = new ArrayList<>(List.of(variant));
    if (experiment.isSweep()) {
      Matcher swept = swept(variant);
      cells =
          new ArrayList<>(
              List.of(swept.group(1), Double.parseDouble(swept.group(1)) / 10, swept.group(2)));
    }
    PlanNode scan = plan.mainNode();
    cells.add(scan.type());
    Stream.of(
            scan.actualRows(),
            plan.buffers().stream().asDoubleStream().findFirst(),
            plan.root().number("Shared Hit Blocks"),
            plan.root().number("Shared Read Blocks"),
            scan.number("Heap Fetches"),
            plan.executionMillis())
        .map(ScanMethodFiles::cell)
        .forEach(cells::add);
    cells.addAll(
        Optional.of(samples)
            .filter(taken -> taken.count() > 0)
            .map(s -> List.<Object>of(s.count(), s.min(), s.median(), s.p95(), s.mean()))
            .orElse(List.of(0, "", "", "", "")));
    return Csv.row(cells.toArray());
  }

  private static String latencies(Samples samples) {
    StringBuilder csv = new StringBuilder(Csv.row("rep", "ms"));
    double[] millis = samples.millis();
    for (int i = 0; i < millis.length; i++) {
      csv.append(Csv.row(i + 1, millis[i]));
    }
    return csv.toString();
  }

  private static Object cell(OptionalDouble value) {
    return value.isPresent() ? value.getAsDouble() : "";
  }

  private static boolean ran(Journal.PlanFiles files) {
    return files.plan().buffers().isPresent();
  }

  private static Matcher swept(String variant) {
    Matcher matcher = SWEPT.matcher(variant);
    if (!matcher.matches()) {
      throw new IllegalStateException("Not a point of the sweep: " + variant);
    }
    return matcher;
  }
}
