package io.github.planfacts.report.evidence;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Markup;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.report.chart.PlanDrawing;
import io.github.planfacts.report.judgement.Fact;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The plans on a test's page, as HTML. At least one of the two parts is empty.
 *
 * @param ofBrokenClaims the plans that broke the test's claims, with their EXPLAIN text open
 * @param ofTheStory the claim against its control, or the only plan
 */
record PlanSection(String ofBrokenClaims, String ofTheStory) {
  static final PlanSection NONE = new PlanSection("", "");

  private static final int MOST_BROKEN = 3;
  private static final int LONGEST_TEXT = 20_000;

  /**
   * Chooses the plans to show.
   *
   * @param preferred the names of the plans that the test's answer is about; may be empty
   */
  static PlanSection of(Fact outcome, Journal journal, List<String> preferred) {
    PlanClaims claims = journal.drawings().claims();
    List<List<Plan>> broken =
        outcome.verdict() == Verdict.BROKEN ? claims.ofBroken(outcome) : List.of();
    if (!broken.isEmpty()) {
      String drawings =
          broken.stream()
              .limit(MOST_BROKEN)
              .map(claims::drawing)
              .map(drawing -> image(drawing) + text(drawing))
              .collect(Collectors.joining());
      String others =
          "<p>The steps below have the plans of %s.</p>"
              .formatted(Text.counted(broken.size() - MOST_BROKEN, "more broken claim"));
      return new PlanSection(drawings + (broken.size() > MOST_BROKEN ? others : ""), "");
    }
    List<Plan> plans = chosen(journal, preferred);
    if (plans.isEmpty()) {
      return NONE;
    }
    PlanDrawing drawing = claims.drawing(plans);
    return new PlanSection(
        "",
        "%s<details><summary style='cursor:pointer;display:list-item'>Show EXPLAIN's text</summary>%s</details>"
            .formatted(image(drawing), text(drawing)));
  }

  private static List<Plan> chosen(Journal journal, List<String> preferred) {
    Map<String, Plan> judged = byName(journal.drawings().claims().judged().stream());
    Map<String, Plan> all =
        byName(
            Stream.concat(
                judged.values().stream(), journal.plans().stream().map(Journal.PlanFiles::plan)));
    return Stream.of(
            preferred.stream().flatMap(name -> Stream.ofNullable(all.get(name))),
            journal.drawings().changedPlans().stream(),
            judged.values().stream(),
            all.values().stream().filter(only -> all.size() == 1))
        .flatMap(plans -> plans)
        .distinct()
        .limit(2)
        .toList();
  }

  /** Of the plans with one name, the first that was executed, or else the first. */
  private static Map<String, Plan> byName(Stream<Plan> plans) {
    return plans.collect(
        Collectors.toMap(
            PlanOrigin::nameOf,
            plan -> plan,
            (first, next) -> next.isExecuted() && !first.isExecuted() ? next : first,
            LinkedHashMap::new));
  }

  /** It stands in the page itself, since an img would show no tooltips. */
  private static String image(PlanDrawing drawing) {
    return drawing.svg().replaceFirst("<svg ", "<svg style='max-width:100%;height:auto' ");
  }

  /** It scrolls by itself, and does not widen the page. */
  private static String text(PlanDrawing drawing) {
    return "<pre style='white-space:pre;overflow:auto;max-height:30em;width:0;min-width:100%%;font-size:12px'>%s</pre>"
        .formatted(Markup.escape(StringUtils.abbreviate(drawing.text(), LONGEST_TEXT)));
  }
}
