package io.github.planfacts.suite.reports;

import io.github.planfacts.base.text.Markup;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.suite.judging.Entry;
import io.github.planfacts.suite.judging.Observation;
import io.github.planfacts.suite.judging.Problem;
import io.github.planfacts.suite.judging.SuiteResult;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** One page with everything, which loads nothing and runs no script. */
final class HtmlReport {
  private static final int LONGEST_STATEMENT = 20_000;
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
        body { font: 16px/1.5 system-ui, sans-serif; max-width: 75rem; margin: 2rem auto; padding: 0 1rem; }
        section { border-left: 4px solid #888; padding-left: 1rem; margin: 2rem 0; }
        section.new { border-color: #d33; }
        h2 { font-size: 1.15rem; } h3 { font-size: 1rem; margin: 0; }
        h2, p, li { overflow-wrap: anywhere; }
        pre { background: #8882; padding: .75rem; font-size: .85rem; white-space: pre-wrap; overflow-wrap: anywhere; }
        .plans { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); }
        summary { cursor: pointer; }
      </style>
      <h1>Audit of the SQL</h1>
      """;

  private HtmlReport() {}

  static String of(SuiteResult result) {
    StringBuilder page = new StringBuilder(HEAD);
    page.append(tag("p", Wording.summary(result) + " " + Wording.executions(result)));
    result.doubt().ifPresent(doubt -> page.append(tag("p", doubt)));
    result.problems().forEach(problem -> page.append(section(problem)));
    page.append(
        list(
            "Not judged",
            result.unjudged().stream().map(next -> Wording.unjudged(next, LONGEST_STATEMENT))));
    page.append(list("Stale in accepted.txt", result.stale().stream().map(Entry::toString)));
    return page.append("</html>\n").toString();
  }

  private static String section(Problem problem) {
    StringBuilder html = new StringBuilder("<section class=\"" + problem.status() + "\">\n");
    html.append(
        tag("h2", StringUtils.capitalize(problem.status()) + ": " + Wording.where(problem)));
    html.append(tag("p", Wording.headline(problem)));
    html.append(tag("pre", Wording.body(problem, LONGEST_STATEMENT)));
    html.append(plans(problem.first().evidence()));
    for (Observation other : problem.members().subList(1, problem.members().size())) {
      html.append(
          folded(
              "Another statement: " + other.site(),
              tag("pre", Text.brief(other.statement(), LONGEST_STATEMENT))
                  + tag("pre", other.evidence().details())
                  + plans(other.evidence())));
    }
    List<String> tests = problem.usage().tests();
    html.append(tests.isEmpty() ? "" : folded("Tests", tag("pre", String.join("\n", tests))));
    return html.append("</section>\n").toString();
  }

  private static String plans(Observation.Evidence evidence) {
    return "<div class=\"plans\">"
        + plan("Plan before", evidence.planBefore())
        + plan("Plan after the fix", evidence.planAfter())
        + "</div>\n";
  }

  private static String plan(String title, String plan) {
    return plan.isEmpty() ? "" : "<div>" + tag("h3", title) + tag("pre", plan) + "</div>";
  }

  private static String folded(String title, String html) {
    return "<details>" + tag("summary", title) + html + "</details>\n";
  }

  private static String list(String title, Stream<String> items) {
    String html = items.map(item -> tag("li", item)).collect(Collectors.joining());
    return html.isEmpty() ? "" : tag("h2", title) + "<ul>\n" + html + "</ul>\n";
  }

  private static String tag(String name, String text) {
    return "<" + name + ">" + Markup.escape(text) + "</" + name + ">\n";
  }
}
