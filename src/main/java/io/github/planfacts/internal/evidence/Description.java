package io.github.planfacts.internal.evidence;

import io.github.planfacts.Verdict;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A test's page in the report, as HTML: claim, source, figures, charts and notes. */
final class Description {
  private static final Map<Verdict, String> COLOURS =
      Map.of(Verdict.HOLDS, "#2e7d32", Verdict.BROKEN, "#c62828", Verdict.INCONCLUSIVE, "#b26a00");

  private Description() {}

  static String html(TestRecord test, List<byte[]> charts) {
    String source = test.source().isEmpty() ? "" : "Source: " + test.source();
    return Stream.of(
            Stream.of(paragraph(test.claim()), paragraph(source)),
            charts.stream().map(Description::image),
            Stream.of(table(test.facts())),
            test.notes().stream().map(Description::paragraph))
        .flatMap(parts -> parts)
        .collect(Collectors.joining());
  }

  /** Text of several lines is a plan or a table, and keeps its layout. */
  private static String paragraph(String text) {
    String element =
        text.contains("\n") ? "<pre style='white-space:pre-wrap'>%s</pre>" : "<p>%s</p>";
    return text.isEmpty() ? "" : element.formatted(Markup.escape(text));
  }

  private static String image(byte[] svg) {
    return "<p><img alt='A chart, also attached' style='max-width:100%%' src='data:image/svg+xml;base64,%s'></p>"
        .formatted(Base64.getEncoder().encodeToString(svg));
  }

  /** Those that have a published figure come first. */
  private static String table(List<Fact> facts) {
    if (facts.isEmpty()) {
      return "";
    }
    String head = row("th", "inherit", "Verdict", "Fact", "Published", "Measured", "");
    return Stream.concat(
            facts.stream().filter(fact -> !fact.published().isEmpty()),
            facts.stream().filter(fact -> fact.published().isEmpty()))
        .map(
            fact ->
                row(
                    "td",
                    COLOURS.getOrDefault(fact.verdict(), "#777"),
                    fact.verdictWord(),
                    fact.name(),
                    fact.published(),
                    fact.measured() + " " + fact.unit(),
                    fact.detail()))
        .collect(
            Collectors.joining("", "<table style='border-collapse:collapse'>" + head, "</table>"));
  }

  private static String row(String tag, String firstColour, String first, String... more) {
    String cell =
        "<%1$s align='left' valign='top' style='padding:3px 14px 3px 0;border-bottom:1px solid #eee;word-break:normal;color:%2$s'>%3$s</%1$s>";
    return Stream.of(more)
        .map(text -> cell.formatted(tag, "inherit", Markup.escape(text)))
        .collect(Collectors.joining("", "<tr>" + cell.formatted(tag, firstColour, first), "</tr>"));
  }
}
