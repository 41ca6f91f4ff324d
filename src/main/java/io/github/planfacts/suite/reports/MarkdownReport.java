package io.github.planfacts.suite.reports;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.suite.judging.Problem;
import io.github.planfacts.suite.judging.SuiteResult;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The summary for a CI job. Users' text stands only in code blocks, where nothing is markup. */
final class MarkdownReport {
  /** GitHub takes 1 MB for a step's summary. */
  private static final int MOST_ITEMS = 100;

  private static final Pattern BACKTICKS = Pattern.compile("`+");

  private MarkdownReport() {}

  static String of(SuiteResult result) {
    StringBuilder page = new StringBuilder("# Audit of the SQL\n\n");
    page.append(block(Wording.summary(result) + "\n" + Wording.executions(result)));
    result.doubt().ifPresent(doubt -> page.append(block(doubt)));
    List<Problem> fresh = result.newProblems();
    for (Problem problem : fresh.subList(0, Math.min(fresh.size(), MOST_ITEMS))) {
      page.append("## New: " + problem.first().entry().cause() + "\n\n");
      page.append(block(Wording.full(problem, 500)));
    }
    page.append(list("More new findings", fresh.stream().skip(MOST_ITEMS).map(Wording::brief)));
    page.append(list("Risks", result.newRisks().stream().map(Wording::risk)));
    page.append(
        list("Not judged", result.unjudged().stream().map(next -> Wording.unjudged(next, 200))));
    page.append(
        list(
            "Stale in accepted.txt",
            result.stale().stream().map(entry -> Text.brief(entry.toString(), 500))));
    page.append(
        list(
            "Accepted",
            result.problems().stream().filter(next -> !next.isNew()).map(Wording::where)));
    return page.toString();
  }

  private static String list(String title, Stream<String> items) {
    List<String> all = items.toList();
    if (all.isEmpty()) {
      return "";
    }
    return "## %s (%s)\n\n%s%s"
        .formatted(
            title,
            Text.grouped(all.size()),
            block(all.stream().limit(MOST_ITEMS).collect(Collectors.joining("\n"))),
            all.size() > MOST_ITEMS ? "The others are in audit.html.\n\n" : "");
  }

  private static String block(String text) {
    int longest =
        BACKTICKS.matcher(text).results().mapToInt(run -> run.group().length()).max().orElse(0);
    String fence = "`".repeat(Math.max(3, longest + 1));
    return fence + "text\n" + text + "\n" + fence + "\n\n";
  }
}
