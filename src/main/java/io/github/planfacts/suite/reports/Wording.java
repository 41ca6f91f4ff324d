package io.github.planfacts.suite.reports;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.suite.judging.Observation;
import io.github.planfacts.suite.judging.Problem;
import io.github.planfacts.suite.judging.SuiteResult;
import io.github.planfacts.suite.judging.Unjudged;
import io.github.planfacts.suite.recording.Site;
import io.github.planfacts.suite.recording.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** The sentences that the reports share. They are plain text, which each report escapes. */
final class Wording {
  private static final int MOST_OTHER_LINES = 5;

  private Wording() {}

  static String summary(SuiteResult result) {
    int fresh = result.newProblems().size();
    return "Audit: %s, %s accepted. Judged %s at %s%s.%s"
        .formatted(
            Text.counted(fresh, "new finding"),
            Text.grouped(result.problems().size() - fresh),
            Text.counted(result.judged(), "distinct statement"),
            result.sizes(),
            result.unjudged().isEmpty()
                ? ""
                : ", and could not judge "
                    + Text.grouped(result.unjudged().size())
                    + acceptedAmong(result),
            result.newRisks().isEmpty()
                ? ""
                : " It also lists "
                    + Text.counted(result.newRisks().size(), "risk")
                    + ", which cannot fail the build.");
  }

  /**
   * Such as {@code missing-index on public.job, at Jobs.java:12, if under 1% of job has this
   * state}.
   */
  static String risk(Problem risk) {
    return where(risk) + ", " + condition(risk);
  }

  static String condition(Problem risk) {
    return "if "
        + StringUtils.chop(StringUtils.substringAfter(risk.first().evidence().headline(), ", if "));
  }

  private static String acceptedAmong(SuiteResult result) {
    int accepted = result.unjudged().size() - result.newUnjudged().size();
    return accepted == 0 ? "" : ", of which accepted.txt lists " + Text.grouped(accepted);
  }

  static String executions(SuiteResult result) {
    return "The application ran %s. Migrations, fixtures and tests ran %s more, which are not judged."
        .formatted(Text.counted(result.executions(), "statement"), Text.grouped(result.others()));
  }

  /** Such as {@code missing-index on public.orders, at Orders.java:12}. */
  static String where(Problem problem) {
    Observation first = problem.first();
    return Text.brief(
        first.entry().cause()
            + " on "
            + first.entry().table()
            + (first.site().path().isEmpty() ? "" : ", at " + first.site().source())
            + (first.callers().isEmpty() ? "" : ", from " + first.callers()),
        500);
  }

  static String brief(Problem problem) {
    return where(problem) + (problem.fix().isEmpty() ? "" : ": " + Text.brief(problem.fix(), 200));
  }

  /** It stands alone. */
  static String headline(Problem problem) {
    Observation first = problem.first();
    String sentence = first.evidence().headline();
    return sentence.startsWith("The statement ")
        ? first.site() + "," + sentence.substring("The statement".length())
        : first.site() + ": " + StringUtils.uncapitalize(sentence);
  }

  static String full(Problem problem, int longestStatement) {
    return headline(problem) + "\n  " + body(problem, longestStatement);
  }

  /** The statement, and then the labelled lines. */
  static String body(Problem problem, int longestStatement) {
    Observation first = problem.first();
    List<String> lines = new ArrayList<>();
    lines.add(shortened(first.statement(), longestStatement));
    lines.add(first.evidence().details());
    if (!first.evidence().fix().equals(problem.fix())) {
      lines.add("Better   " + problem.fix() + " serves the other statements too.");
    }
    addList(lines, "Called   ", callers(problem).stream().map(next -> "from " + next).toList());
    Usage usage = problem.usage();
    List<String> others =
        usage.sites().stream()
            .filter(site -> !site.equals(first.site()))
            .map(Site::toString)
            .toList();
    addList(lines, "Also     ", others);
    lines.add("Seen     " + seen(problem, usage));
    if (!problem.reason().isEmpty()) {
      lines.add("Accepted " + problem.reason());
    }
    return String.join("\n", lines);
  }

  /** For each of its statements, the lines that lead to it. */
  static List<String> callers(Problem problem) {
    return problem.members().stream()
        .map(Observation::callers)
        .filter(next -> !next.isEmpty())
        .distinct()
        .toList();
  }

  private static void addList(List<String> lines, String label, List<String> items) {
    if (!items.isEmpty()) {
      lines.add(
          label
              + items.stream().limit(MOST_OTHER_LINES).collect(Collectors.joining("\n         "))
              + (items.size() > MOST_OTHER_LINES
                  ? "\n         and " + Text.counted(items.size() - MOST_OTHER_LINES, "other line")
                  : ""));
    }
  }

  private static String seen(Problem problem, Usage usage) {
    List<String> tests = usage.tests();
    String where =
        tests.isEmpty()
            ? "outside any one test"
            : "in "
                + tests.get(0)
                + (tests.size() == 1
                    ? ""
                    : (tests.size() < Usage.MOST_NAMES ? " and " : " and at least ")
                        + Text.counted(tests.size() - 1, "other test"));
    if (problem.first().entry().cause().equals(Problem.N_PLUS_ONE)) {
      return StringUtils.capitalize(where) + ".";
    }
    int statements = problem.members().size();
    return Text.counted(usage.times(), "time")
        + (statements > 1 ? " as " + Text.counted(statements, "statement") : "")
        + ", "
        + where
        + ".";
  }

  /** An ORM's list of columns says the least, so that goes first. */
  private static String shortened(String statement, int longest) {
    return Text.brief(
        statement.length() > Math.min(longest, 120) && longest < 1_000
            ? statement.replaceFirst("(?i)^(select) [^()]{30,}? (from) ", "$1 ... $2 ")
            : statement,
        longest);
  }

  static String unjudged(Unjudged unjudged, int longestStatement) {
    return "%s. %s (%s)%s"
        .formatted(
            unjudged.usage().sites().get(0),
            unjudged.reason(),
            shortened(unjudged.statement(), longestStatement),
            unjudged.accepted().map(reason -> (" Accepted. " + reason).stripTrailing()).orElse(""));
  }
}
