package io.github.planfacts.report.evidence;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Markup;
import io.github.planfacts.base.text.Table;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.Exhibit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A test's page in the report, as HTML: the claim and its answer, the pictures, then the evidence.
 */
final class ReportPage {
  private static final Map<Verdict, String> COLOURS =
      Map.of(Verdict.HOLDS, "#2e7d32", Verdict.BROKEN, "#c62828", Verdict.INCONCLUSIVE, "#b26a00");
  private static final String CELL =
      "padding:3px 10px 3px 0;border-bottom:1px solid #eee;word-break:normal";
  private static final Pattern GAP = Pattern.compile("\\S {2,}(?=\\S)");
  private static final int FEWEST_GAPS_OF_A_ROW = 3;
  private static final Pattern INDENT = Pattern.compile("^(\\w+ {2,}|[> ]*)");
  private static final int DEEPEST_INDENT = 24;
  private static final String OF_RATIOS =
      "A ratio of times compares two variants round by round. It follows from the trimmed geometric means of those rounds, and so can differ from the ratio of the two medians.";

  private ReportPage() {}

  /** The charts are the test's own, by their file names. */
  static String html(
      TestRecord test, List<Exhibit> exhibits, Map<String, byte[]> charts, PlanSection plans) {
    boolean isTitle = test.claim().equals(test.outcome().name());
    StringBuilder page = new StringBuilder(isTitle ? "" : paragraph(test.claim()));
    page.append(answer(test));
    Map<String, byte[]> unshown = new LinkedHashMap<>(charts);
    page.append(plans.ofBrokenClaims());
    for (Exhibit exhibit : exhibits) {
      if (!exhibit.answer().equals(test.answer().sentence())) {
        page.append(paragraph(exhibit.answer()));
      }
      exhibit.chart().map(unshown::remove).ifPresent(chart -> page.append(image(chart)));
    }
    exhibits.stream()
        .map(Exhibit::legend)
        .distinct()
        .forEach(legend -> page.append(paragraph(legend)));
    page.append(plans.ofTheStory());
    test.notes().forEach(note -> page.append(paragraph(note)));
    exhibits.forEach(exhibit -> exhibit.table().ifPresent(table -> page.append(table(table))));
    if (exhibits.isEmpty()) {
      unshown.values().forEach(chart -> page.append(image(chart)));
    }
    page.append(facts(test.facts()));
    if (test.facts().stream().anyMatch(fact -> fact.unit().equals("x"))
        && test.facts().stream().anyMatch(fact -> fact.name().endsWith(": median"))) {
      page.append(paragraph(OF_RATIOS));
    }
    return page + paragraph(test.source().isEmpty() ? "" : "Source: " + test.source());
  }

  private static String answer(TestRecord test) {
    Fact outcome = test.outcome();
    String verdict = StringUtils.capitalize(Outcome.state(outcome));
    String reason = Outcome.reason(outcome);
    String answer = test.answer().sentence();
    return "<p style='font-size:1.1em'><b style='color:%s'>%s.</b> %s</p>"
        .formatted(
            colour(outcome.verdict()), verdict, Markup.escape((reason + " " + answer).strip()));
  }

  /** Text of several lines may hold a plan or a table, so it keeps its lines and their indents. */
  private static String paragraph(String text) {
    if (text.contains("\n")) {
      return text.lines()
          .map(ReportPage::line)
          .collect(
              Collectors.joining(
                  "",
                  "<div style='font:12px/1.4 monospace;margin:12px 0;overflow-x:auto'>",
                  "</div>"));
    }
    return text.isEmpty() ? "" : "<p>" + Markup.escape(text) + "</p>";
  }

  /** A table's row scrolls. Any other line wraps, under the end of its indent or its label. */
  private static String line(String text) {
    boolean isRow = GAP.matcher(text).results().count() >= FEWEST_GAPS_OF_A_ROW;
    int indent = text.length() - INDENT.matcher(text).replaceFirst("").length();
    return "<div style='white-space:%s;min-height:1.4em;padding-left:%sch;text-indent:-%<sch'>%s</div>"
        .formatted(
            isRow ? "pre" : "pre-wrap;overflow-wrap:anywhere",
            Math.min(indent, DEEPEST_INDENT),
            Markup.escape(text));
  }

  private static String image(byte[] svg) {
    return "<p><img alt='A chart, also attached' style='max-width:100%%' src='data:image/svg+xml;base64,%s'></p>"
        .formatted(Base64.getEncoder().encodeToString(svg));
  }

  private static String table(Table table) {
    List<String> rows = new ArrayList<>();
    for (List<String> row : table.rows()) {
      StringBuilder cells = new StringBuilder();
      for (String text : row) {
        String style = cells.isEmpty() ? "text-align:left" : "text-align:right;white-space:nowrap";
        cells.append(cell(rows.isEmpty() ? "th" : "td", style, Markup.escape(text)));
      }
      rows.add(cells.toString());
    }
    return table(rows.stream());
  }

  private static String facts(List<Fact> facts) {
    if (facts.isEmpty()) {
      return "";
    }
    boolean hasPublished = facts.stream().anyMatch(fact -> !fact.published().isEmpty());
    String head =
        Stream.of("State", "Fact", "Measured", "Published")
            .limit(hasPublished ? 4 : 3)
            .map(name -> cell("th", "text-align:left", name))
            .collect(Collectors.joining());
    return table(
        Stream.concat(
            Stream.of(head),
            facts.stream()
                .sorted(Comparator.comparingInt(ReportPage::rank))
                .map(fact -> cells(fact, hasPublished))));
  }

  /** Published figures come first, then what was asserted. A sweep's points come last, in order. */
  private static int rank(Fact fact) {
    if (PointOrder.pointOf(fact.name()).isPresent()) {
      return 4;
    }
    return (fact.published().isEmpty() ? 2 : 0) + (fact.verdict() == Verdict.REPORTED ? 1 : 0);
  }

  private static String cells(Fact fact, boolean withPublished) {
    String detail =
        fact.detail().isEmpty()
            ? ""
            : "<br><small style='color:#666'>" + Markup.escape(fact.detail()) + "</small>";
    return cell("td", "color:" + colour(fact.verdict()), fact.verdictWord())
        + cell("td", "overflow-wrap:anywhere;min-width:12em", Markup.escape(fact.name()) + detail)
        + figure(fact.measured(), fact.unit())
        + (withPublished ? figure(fact.published(), fact.unit()) : "");
  }

  private static String figure(String value, String unit) {
    String text = Text.withUnit(value, unit);
    return cell(
        "td",
        text.length() < 20 ? "white-space:nowrap" : "overflow-wrap:anywhere;min-width:7em",
        Markup.escape(text));
  }

  private static String table(Stream<String> rows) {
    return rows.map(cells -> "<tr>" + cells + "</tr>")
        .collect(
            Collectors.joining(
                "",
                "<div style='overflow-x:auto'><table style='border-collapse:collapse;margin:12px 0'>",
                "</table></div>"));
  }

  private static String cell(String tag, String style, String markup) {
    return "<%s valign='top' style='%s;%s'>%s</%1$s>".formatted(tag, CELL, style, markup);
  }

  private static String colour(Verdict verdict) {
    return COLOURS.getOrDefault(verdict, "#777");
  }
}
