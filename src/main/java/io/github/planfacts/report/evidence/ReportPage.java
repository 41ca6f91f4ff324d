package io.github.planfacts.report.evidence;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Markup;
import io.github.planfacts.base.text.Table;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.Exhibit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  private ReportPage() {}

  /** The charts are the test's own, by their file names. */
  static String html(
      TestRecord test, List<Exhibit> exhibits, Map<String, byte[]> charts, PlanSection plans) {
    StringBuilder page = new StringBuilder(paragraph(test.claim()));
    page.append(answer(test, exhibits));
    Map<String, byte[]> unshown = new LinkedHashMap<>(charts);
    page.append(plans.ofBrokenClaims());
    for (Exhibit exhibit : exhibits) {
      if (!exhibit.equals(exhibits.get(0))) {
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
    return page + paragraph(test.source().isEmpty() ? "" : "Source: " + test.source());
  }

  private static String answer(TestRecord test, List<Exhibit> exhibits) {
    Fact outcome = test.outcome();
    String verdict =
        outcome.verdict() == Verdict.BROKEN
            ? "False"
            : StringUtils.capitalize(outcome.verdictWord());
    String reason = outcome.detail().replaceFirst("^Inconclusive: ", "");
    boolean showsFigures = reason.isEmpty() || outcome.verdict() == Verdict.REPORTED;
    String figures = showsFigures ? KeyFigures.sentence(test.facts()) : "";
    String answer = exhibits.isEmpty() ? figures : exhibits.get(0).answer();
    return "<p style='font-size:1.1em'><b style='color:%s'>%s.</b> %s</p>"
        .formatted(
            colour(outcome.verdict()), verdict, Markup.escape((reason + " " + answer).strip()));
  }

  /** Text of several lines is a plan or a table, and keeps its layout. */
  private static String paragraph(String text) {
    String element =
        text.contains("\n") ? "<pre style='white-space:pre;overflow-x:auto'>%s</pre>" : "<p>%s</p>";
    return text.isEmpty() ? "" : element.formatted(Markup.escape(text));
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

  /** Those with a published figure come first, then those that were asserted. */
  private static String facts(List<Fact> facts) {
    if (facts.isEmpty()) {
      return "";
    }
    boolean hasPublished = facts.stream().anyMatch(fact -> !fact.published().isEmpty());
    String head =
        Stream.of("Verdict", "Fact", "Measured", "Published")
            .limit(hasPublished ? 4 : 3)
            .map(name -> cell("th", "text-align:left", name))
            .collect(Collectors.joining());
    return table(
        Stream.concat(
            Stream.of(head),
            facts.stream()
                .sorted(
                    Comparator.comparing((Fact fact) -> fact.published().isEmpty())
                        .thenComparing(fact -> fact.verdict() == Verdict.REPORTED))
                .map(fact -> cells(fact, hasPublished))));
  }

  private static String cells(Fact fact, boolean withPublished) {
    String detail =
        fact.detail().isEmpty()
            ? ""
            : "<br><small style='color:#666'>" + Markup.escape(fact.detail()) + "</small>";
    return cell("td", "color:" + colour(fact.verdict()), fact.verdictWord())
        + cell("td", "", Markup.escape(fact.name()) + detail)
        + figure(fact.measured(), fact.unit())
        + (withPublished ? figure(fact.published(), fact.unit()) : "");
  }

  private static String figure(String value, String unit) {
    String text = KeyFigures.withUnit(value, unit);
    return cell("td", text.length() < 20 ? "white-space:nowrap" : "", Markup.escape(text));
  }

  private static String table(Stream<String> rows) {
    return rows.map(cells -> "<tr>" + cells + "</tr>")
        .collect(
            Collectors.joining(
                "", "<table style='border-collapse:collapse;margin:12px 0'>", "</table>"));
  }

  private static String cell(String tag, String style, String markup) {
    return "<%s valign='top' style='%s;%s'>%s</%1$s>".formatted(tag, CELL, style, markup);
  }

  private static String colour(Verdict verdict) {
    return COLOURS.getOrDefault(verdict, "#777");
  }
}
