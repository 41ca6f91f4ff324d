package io.github.planfacts.suite.reports;

import io.github.planfacts.base.text.Markup;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.sql.sizes.SizeSource;
import io.github.planfacts.suite.judging.Entry;
import io.github.planfacts.suite.judging.Observation;
import io.github.planfacts.suite.judging.Problem;
import io.github.planfacts.suite.judging.SuiteResult;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** One page with everything, which loads nothing and runs no script. */
final class HtmlReport {
  private static final int LONGEST_STATEMENT = 20_000;

  /** The lines of a finding's text that repeat its fix. */
  private static final Pattern FIX =
      Pattern.compile("(?m)^(Fix {6}|Better {3}).*\n?( {9}.*\n?|CREATE .*\n?|ANALYZE .*\n?)*");

  private static final String HEAD =
      """
      <!DOCTYPE html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <title>Audit of the SQL</title>
      <style>
      :root { color-scheme: light dark; }
      body { font: 16px/1.5 system-ui, sans-serif; max-width: 75rem; margin: 1.5rem auto; padding: 0 1rem; }
      h1 { font-size: 1.5rem; } h2 { font-size: 1.25rem; } h3 { font-size: 1.05rem; } h4 { margin: 0; }
      h3, p, li { overflow-wrap: anywhere; }
      section, .verdict { border-left: 4px solid #888; padding-left: 1rem; }
      section { margin: 2rem 0; }
      .verdict { font-size: 1.2rem; font-weight: bold; border-color: #2a2; }
      .new { border-color: #d33; } .risk { border-color: #d90; }
      table { border-collapse: collapse; width: 100%; }
      th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid #8884; }
      th, td:first-child { white-space: nowrap; }
      pre { background: #8882; padding: .75rem; font-size: .85rem; white-space: pre-wrap; overflow-wrap: anywhere; }
      .plans { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fit, minmax(min(34rem, 100%), 1fr)); }
      .plans > div { min-width: 0; }
      .plans pre { white-space: pre; overflow-x: auto; overflow-wrap: normal; font-size: .75rem; }
      section > svg, details > svg { width: 40rem; max-width: 100%; height: auto; padding: .5rem; box-sizing: border-box; background: white; }
      summary { cursor: pointer; }
      </style>
      <h1>Audit of the SQL</h1>
      """;
  private static final String ASSUMED =
      "Assumed sizes are a guess at production: each table has a million rows, unless it looks like a lookup table. Each finding names the guesses that it rests on, and -Dplanfacts.sizes=FILE puts production's own figures in their place.";
  private static final String FINDINGS =
      "A finding is wasted work. Statements that one fix serves are one finding, and the one that wastes most comes first. The gain is how many times cheaper the fix made the statement when it was tried.";
  private static final String ACCEPTED =
      " An accepted finding is listed in accepted.txt, where your team keeps what it has decided to live with. It does not fail the build.";
  private static final String RISKS =
      "A risk is work that is wasted only on some data, which the tests cannot tell of. It does not fail the build. Each has a query that only reads, and that settles it in production.";
  private static final String NOT_JUDGED =
      "The audit does not know whether these statements waste work. Each fails a check until you remove its obstacle or accept it.";
  private static final String STALE =
      "These entries of accepted.txt were not found again. A run with -Dplanfacts.audit=accept removes them.";

  private HtmlReport() {}

  static String of(SuiteResult result) {
    List<Problem> findings = result.problems();
    List<Problem> risks = result.risks();
    boolean fails =
        !result.newProblems().isEmpty()
            || !result.newUnjudged().isEmpty()
            || result.doubt().isPresent();
    StringBuilder page = new StringBuilder(HEAD);
    page.append(
        "<p class=\"verdict%s\">%s</p>\n"
            .formatted(fails ? " new" : "", Markup.escape(verdict(result, fails))));
    result.doubt().ifPresent(doubt -> page.append(tag("p", doubt)));
    page.append(tag("p", coverage(result)));
    if (!findings.isEmpty()) {
      page.append(tag("h2", "Findings"));
      page.append(
          tag("p", FINDINGS + (findings.size() > result.newProblems().size() ? ACCEPTED : "")));
      page.append(table("Finding", findings, "Gain", HtmlReport::gain));
    }
    if (!risks.isEmpty()) {
      page.append(
          tag("h2", "Risks")
              + tag("p", RISKS)
              + table("Risk", risks, "Wasteful", Wording::condition));
    }
    page.append(
        list(
            "Not judged",
            NOT_JUDGED,
            result.unjudged().stream().map(next -> Wording.unjudged(next, LONGEST_STATEMENT))));
    page.append(list("Stale in accepted.txt", STALE, result.stale().stream().map(Entry::toString)));
    page.append(findings.isEmpty() && risks.isEmpty() ? "" : tag("h2", "Details"));
    IntStream.range(0, findings.size())
        .forEach(at -> page.append(section("Finding", at + 1, findings.get(at))));
    IntStream.range(0, risks.size())
        .forEach(at -> page.append(section("Risk", at + 1, risks.get(at))));
    return page.append("</html>\n").toString();
  }

  private static String verdict(SuiteResult result, boolean fails) {
    List<Problem> fresh = result.newProblems();
    List<String> parts = new ArrayList<>();
    parts.add(
        fresh.isEmpty()
            ? "There is no new finding."
            : "There %s %s, in %s."
                .formatted(
                    fresh.size() == 1 ? "is" : "are",
                    Text.counted(fresh.size(), "new finding"),
                    Text.counted(statements(fresh.stream()), "statement")));
    if (!result.newUnjudged().isEmpty()) {
      parts.add(
          "The audit could not judge "
              + Text.counted(result.newUnjudged().size(), "statement")
              + ".");
    }
    parts.add("With planfacts.audit=check, the build " + (fails ? "fails." : "passes."));
    parts.add(fresh.isEmpty() ? "" : "Start with finding 1.");
    parts.add(
        result.newRisks().isEmpty()
            ? ""
            : "The audit also lists " + Text.counted(result.newRisks().size(), "risk") + ".");
    return StringUtils.normalizeSpace(String.join(" ", parts));
  }

  private static String coverage(SuiteResult result) {
    return "The audit judged %s of %s at %s. %s%s"
        .formatted(
            Text.grouped(result.judged()),
            Text.counted(result.judged() + result.unjudged().size(), "distinct statement"),
            result.sizes(),
            Wording.executions(result),
            result.sizes().equals(SizeSource.ASSUMED) ? " " + ASSUMED : "");
  }

  /** A statement may waste work on two tables. */
  private static long statements(Stream<Problem> problems) {
    return problems
        .flatMap(problem -> problem.members().stream())
        .map(next -> next.entry().statement())
        .distinct()
        .count();
  }

  private static String table(
      String kind, List<Problem> problems, String lastTitle, Function<Problem, String> last) {
    StringBuilder html = new StringBuilder("<table>\n<tr>");
    Stream.of(kind, "Status", "Cause", "Table", "Line", "Statements", lastTitle)
        .forEach(title -> html.append(tag("th", title)));
    for (int at = 0; at < problems.size(); at++) {
      Problem problem = problems.get(at);
      Observation first = problem.first();
      html.append(
          "</tr>\n<tr><td><a href=\"#%s\">%s %s</a></td>"
              .formatted(anchor(kind, at + 1), kind, at + 1));
      Stream.of(
              problem.status(),
              first.entry().cause(),
              first.entry().table(),
              first.site().source(),
              Text.grouped(statements(Stream.of(problem))),
              last.apply(problem))
          .forEach(cell -> html.append(tag("td", cell)));
    }
    return html.append("</tr>\n</table>\n").toString();
  }

  private static String gain(Problem problem) {
    double gain = problem.first().evidence().gain();
    return gain > 0
        ? Text.grouped(Double.parseDouble(String.format(Locale.ROOT, "%.1e", gain))) + " times"
        : "not tried";
  }

  private static String anchor(String kind, int number) {
    return kind.toLowerCase(Locale.ROOT) + "-" + number;
  }

  private static String section(String kind, int number, Problem problem) {
    String colour = kind.equals("Risk") && problem.isNew() ? "risk" : problem.status();
    StringBuilder html =
        new StringBuilder(
            "<section id=\"%s\" class=\"%s\">\n".formatted(anchor(kind, number), colour));
    html.append(
        tag(
            "h3",
            "%s %s, %s: %s".formatted(kind, number, problem.status(), Wording.where(problem))));
    html.append(tag("p", Wording.headline(problem)));
    html.append(tag("pre", withoutFix(Wording.body(problem, LONGEST_STATEMENT))));
    html.append(problem.fix().isEmpty() ? "" : tag("h4", "Fix") + tag("pre", problem.fix()));
    html.append(plans(problem.first().evidence()));
    Set<String> shown = new HashSet<>(Set.of(problem.first().entry().statement()));
    for (Observation other : problem.members().subList(1, problem.members().size())) {
      html.append(
          folded(
              (shown.add(other.entry().statement())
                  ? "Another statement that this fix serves: " + other.site()
                  : "The same statement on " + other.entry().table()),
              tag(
                      "pre",
                      Text.brief(other.statement(), LONGEST_STATEMENT)
                          + "\n"
                          + withoutFix(other.evidence().details()))
                  + plans(other.evidence())));
    }
    List<String> tests = problem.usage().tests();
    html.append(tests.isEmpty() ? "" : folded("Tests", tag("pre", String.join("\n", tests))));
    return html.append("</section>\n").toString();
  }

  private static String withoutFix(String details) {
    return FIX.matcher(details).replaceAll("").stripTrailing();
  }

  private static String plans(Observation.Evidence evidence) {
    String plan =
        evidence.details().contains("Inside   ") ? "Plan of the statement inside" : "Plan";
    return evidence.drawing()
        + "<div class=\"plans\">"
        + plan(plan + (evidence.planAfter().isEmpty() ? "" : " before"), evidence.planBefore())
        + plan(
            plan + (evidence.fix().isEmpty() ? " that would be better" : " after the fix"),
            evidence.planAfter())
        + "</div>\n";
  }

  private static String plan(String title, String plan) {
    return plan.isEmpty() ? "" : "<div>" + tag("h4", title) + tag("pre", plan) + "</div>";
  }

  private static String folded(String title, String html) {
    return "<details>" + tag("summary", title) + html + "</details>\n";
  }

  private static String list(String title, String meaning, Stream<String> items) {
    String html = items.map(item -> tag("li", item)).collect(Collectors.joining());
    return html.isEmpty() ? "" : tag("h2", title) + tag("p", meaning) + "<ul>\n" + html + "</ul>\n";
  }

  private static String tag(String name, String text) {
    return "<" + name + ">" + Markup.escape(text) + "</" + name + ">\n";
  }
}
