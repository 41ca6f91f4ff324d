package io.github.planfacts.suite.reports;

import io.github.planfacts.base.text.Csv;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.suite.judging.Observation;
import io.github.planfacts.suite.judging.Problem;
import io.github.planfacts.suite.judging.Reports;
import io.github.planfacts.suite.judging.SuiteResult;
import io.github.planfacts.suite.judging.Unjudged;
import io.github.planfacts.suite.recording.Site;
import io.github.planfacts.suite.recording.Usage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All the forms of a suite's result. */
public final class AuditReports implements Reports {
  private static final int MOST_IN_FULL = 3;
  private static final int MOST_IN_BRIEF = 10;

  private final Path results;

  public AuditReports(Path results) {
    this.results = results;
  }

  @Override
  public Map<String, Function<SuiteResult, String>> files() {
    return Map.of(
        "audit.csv",
        result -> csv(result.problems()),
        "risks.csv",
        result -> csv(result.risks()),
        "audit.sql",
        SqlReport::of,
        "audit.sarif",
        result -> SarifReport.of(result, results),
        "audit.md",
        MarkdownReport::of,
        "audit.html",
        HtmlReport::of);
  }

  @Override
  public String console(SuiteResult result) {
    List<String> lines = new ArrayList<>(List.of(Wording.summary(result)));
    List<Problem> problems = result.newProblems();
    problems.stream()
        .limit(MOST_IN_FULL)
        .forEach(next -> lines.add("\n" + Wording.full(next, 200)));
    if (!problems.isEmpty()) {
      lines.add("");
    }
    lines.addAll(
        first(problems.stream().skip(MOST_IN_FULL).map(Wording::brief).toList(), MOST_IN_BRIEF));
    lines.addAll(
        first(
            result.newRisks().stream().map(risk -> "Risk: " + Wording.risk(risk)).toList(),
            MOST_IN_BRIEF));
    lines.addAll(first(notJudged(result.newUnjudged()), MOST_IN_FULL));
    lines.addAll(
        first(
            result.stale().stream()
                .map(entry -> "Stale in accepted.txt: " + Text.brief(entry.toString(), 200))
                .toList(),
            MOST_IN_BRIEF));
    result.doubt().ifPresent(lines::add);
    // A name in the database must not drive the terminal.
    return String.join("\n", lines).replaceAll("[\\p{Cntrl}&&[^\\n]]", " ");
  }

  @Override
  public String progress(SuiteResult result) {
    return Wording.summary(result) + " More forks may follow.";
  }

  @Override
  public String failure(List<Problem> problems, List<Unjudged> unjudged) {
    List<String> lines = new ArrayList<>();
    if (!problems.isEmpty()) {
      lines.add(
          "The audit has %s that accepted.txt does not list."
              .formatted(Text.counted(problems.size(), "finding")));
      lines.addAll(first(problems.stream().map(Wording::brief).toList(), MOST_IN_BRIEF));
      lines.add("Apply the fix, or accept the finding with -Dplanfacts.audit=accept.");
    }
    if (!unjudged.isEmpty()) {
      lines.add(
          "The audit could not judge %s that accepted.txt does not list."
              .formatted(Text.counted(unjudged.size(), "statement")));
      lines.addAll(first(notJudged(unjudged), MOST_IN_BRIEF));
      lines.add("Remove the obstacle, or accept the statement with -Dplanfacts.audit=accept.");
    }
    return String.join("\n", lines);
  }

  private static List<String> notJudged(List<Unjudged> unjudged) {
    return unjudged.stream().map(next -> "Not judged: " + Wording.unjudged(next, 100)).toList();
  }

  private static List<String> first(List<String> lines, int most) {
    return lines.size() <= most + 1
        ? lines
        : Stream.concat(
                lines.stream().limit(most),
                Stream.of("... and " + (lines.size() - most) + " more in the report."))
            .toList();
  }

  private static String csv(List<Problem> problems) {
    StringBuilder csv =
        new StringBuilder(
            "cause,table,status,source,statement,fix,method,statements,executions,sources,tests,reason,callers\n");
    for (Problem problem : problems) {
      Observation first = problem.first();
      Usage usage = problem.usage();
      csv.append(
          Csv.row(
              first.entry().cause(),
              first.entry().table(),
              problem.status(),
              first.site().source(),
              first.statement(),
              problem.fix(),
              first.site().repository().isEmpty()
                  ? first.site().method()
                  : first.site().repository(),
              problem.members().size(),
              usage.times(),
              usage.sites().stream().map(Site::source).distinct().collect(Collectors.joining(" ")),
              String.join(" ", usage.tests()),
              problem.reason(),
              String.join("; ", Wording.callers(problem))));
    }
    return csv.toString();
  }
}
