package io.github.planfacts.report.evidence;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.config.Configuration;
import io.github.planfacts.base.text.Csv;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the files that cover a whole run. They are appended to as each test ends, so a killed run
 * keeps its results so far.
 */
public final class RunFiles implements AutoCloseable {
  /** The format version. Raise it when a file's columns or their meaning change. */
  private static final String FORMAT = "1";

  private static final String FACTS = "facts.csv";
  private static final String METADATA = "run_metadata.csv";
  private static final String SUMMARY = "summary.txt";

  private final ResultsFolder results;
  private final List<TestRecord> tests = new ArrayList<>();

  private final Set<String> folders = new HashSet<>();

  public RunFiles(Path folder, Configuration configuration) {
    this.results = ResultsFolder.open(folder);
    results.write(
        FACTS, Csv.row("story", "fact", "server", "published", "measured", "unit", "verdict"));
    results.write(SUMMARY, "");
    results.write(METADATA, Csv.row("key", "value", "scope"));
    metadata("run", Map.of("results_format", FORMAT));
    Map<String, String> run = new HashMap<>(configuration.shown());
    run.put("started", Instant.now().toString());
    metadata("run", run);
    metadata("machine", Machine.describe());
  }

  /** A journal with a folder of its own, even for a repeated test or a namesake. */
  public synchronized Journal journal(String folder, Map<String, String> published) {
    String unique = folder;
    for (int n = 2; !folders.add(unique); n++) {
      unique = folder + "-" + n;
    }
    return new Journal(results, unique, published);
  }

  public Path folder() {
    return results.path();
  }

  @Override
  public void close() throws IOException {
    results.close();
  }

  public void metadata(String scope, Map<String, String> values) {
    new TreeMap<>(values)
        .forEach((key, value) -> results.append(METADATA, Csv.row(key, value, scope)));
  }

  /**
   * Adds the test to the files and prints its verdict. A cause that was printed before is left out.
   */
  public synchronized void add(TestRecord test) {
    String cause = test.outcome().detail();
    boolean alreadyPrinted =
        tests.stream().anyMatch(earlier -> earlier.outcome().detail().equals(cause));
    Progress.say(alreadyPrinted ? title(test) : line(test));
    record(test);
  }

  /** Adds the test to the files alone. */
  public synchronized void record(TestRecord test) {
    tests.add(test);
    results.append(
        FACTS,
        Stream.concat(Stream.of(test.outcome()), test.facts().stream())
            .map(fact -> row(test, fact))
            .collect(Collectors.joining()));
    results.append(SUMMARY, section(test));
  }

  /**
   * Returns the count of tests by state, and a line for each cause that kept a test from holding.
   */
  public synchronized String closingLines() {
    StringBuilder lines =
        new StringBuilder(
            "Claims: %s %s, %s broken, %s inconclusive, %s skipped"
                .formatted(
                    count("holds"),
                    count("holds") == 1 ? "holds" : "hold",
                    count("broken"),
                    count("inconclusive"),
                    count("skipped")));
    if (count("reported") > 0) {
      lines.append(", " + count("reported") + " reported");
    }
    if (count(Outcome.SET_UP_ERROR) > 0) {
      lines.append(", " + Text.counted(count(Outcome.SET_UP_ERROR), Outcome.SET_UP_ERROR));
    }
    Map<String, List<TestRecord>> byCause = new LinkedHashMap<>();
    for (TestRecord test : tests) {
      if (!List.of(Verdict.HOLDS, Verdict.REPORTED).contains(test.outcome().verdict())) {
        byCause.computeIfAbsent(test.outcome().detail(), cause -> new ArrayList<>()).add(test);
      }
    }
    for (List<TestRecord> same : byCause.values()) {
      String others = same.size() == 1 ? "" : " (and " + (same.size() - 1) + " more)";
      lines.append("\n  " + line(same.get(0)) + others);
    }
    return lines.toString();
  }

  private long count(String state) {
    return tests.stream().filter(test -> Outcome.state(test.outcome()).equals(state)).count();
  }

  private static String row(TestRecord test, Fact fact) {
    return Csv.row(
        test.story(),
        fact.name(),
        test.server(),
        fact.published(),
        fact.measured(),
        fact.unit(),
        fact.verdictWord());
  }

  /** Returns the test's verdict and name, followed by the reason if there is one. */
  private static String line(TestRecord test) {
    String why = Outcome.reason(test.outcome());
    return why.isEmpty() ? title(test) : title(test) + " - " + why;
  }

  private static String title(TestRecord test) {
    return Outcome.state(test.outcome()) + ": " + test.story() + ": " + test.outcome().name();
  }

  private static String section(TestRecord test) {
    StringBuilder text = new StringBuilder(line(test) + "\n  on " + test.server() + "\n");
    if (!test.answer().sentence().isEmpty()) {
      text.append("  Answer: ").append(test.answer().sentence()).append('\n');
    }
    test.notes().forEach(note -> text.append("  ").append(note).append('\n'));
    int width = test.facts().stream().mapToInt(fact -> fact.name().length()).max().orElse(0);
    for (Fact fact : test.facts()) {
      String published = fact.published().isEmpty() ? "" : "published " + fact.published();
      String details =
          Stream.of(published, fact.detail())
              .filter(detail -> !detail.isEmpty())
              .collect(Collectors.joining("; "));
      String row =
          ("  %-12s %-" + Math.max(width, 1) + "s  %-18s %s")
              .formatted(
                  fact.verdictWord(),
                  fact.name(),
                  Text.brief(Text.withUnit(fact.measured(), fact.unit()), 200),
                  details);
      text.append(row.stripTrailing()).append('\n');
    }
    return text + "\n";
  }
}
