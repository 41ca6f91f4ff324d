package io.github.planfacts.report.evidence;

import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * Picks the few figures that answer a test's claim, where no measurement has said what it shows.
 */
final class KeyFigures {
  private static final int MOST_VARIANTS = 6;

  private KeyFigures() {}

  /**
   * Gives one measure for each variant, such as {@code Heap fetches: 5,005 (before VACUUM); 0
   * (after VACUUM).} That is the speed-up, or else the first asserted measure in which the variants
   * differ.
   */
  static String sentence(List<Fact> facts) {
    Map<String, List<Fact>> byMeasure =
        facts.stream()
            .filter(fact -> !fact.measured().isEmpty())
            .collect(
                Collectors.groupingBy(
                    KeyFigures::measure, LinkedHashMap::new, Collectors.toList()));
    return byMeasure.values().stream()
        .min(
            Comparator.comparing((List<Fact> same) -> !measure(same.get(0)).equals("speed-up"))
                .thenComparing(
                    same -> same.stream().allMatch(fact -> fact.verdict() == Verdict.REPORTED))
                .thenComparing(same -> same.stream().map(Fact::measured).distinct().count() == 1)
                .thenComparing(same -> !NumberUtils.isParsable(same.get(0).measured())))
        .map(KeyFigures::listed)
        .orElse("");
  }

  private static String listed(List<Fact> same) {
    List<String> figures =
        same.stream()
            .sorted(Comparator.comparing(fact -> fact.verdict() == Verdict.REPORTED))
            .map(KeyFigures::phrase)
            .distinct()
            .toList();
    int hidden = figures.size() - MOST_VARIANTS;
    return StringUtils.capitalize(measure(same.get(0)))
        + ": "
        + figures.stream().limit(MOST_VARIANTS).collect(Collectors.joining("; "))
        + (hidden > 0 ? "; and " + hidden + " more below." : ".");
  }

  /** What was measured, without the name of the variant, or of the table that a scan reads. */
  private static String measure(Fact fact) {
    return fact.name()
        .replaceFirst("(?s).*: ", "")
        .replaceFirst("(?s)^(scan|lookup) (of|using|in) .*", "scan");
  }

  private static String phrase(Fact fact) {
    String unit = List.of(measure(fact).split(" ")).contains(fact.unit()) ? "" : fact.unit();
    String variant =
        fact.name().contains(": ")
            ? " (" + StringUtils.substringBeforeLast(fact.name(), ": ") + ")"
            : "";
    return withUnit(Text.brief(fact.measured(), 60), unit) + variant;
  }

  /** A figure as the whole page writes it. */
  static String withUnit(String value, String unit) {
    if (!NumberUtils.isParsable(value)) {
      return value;
    }
    return unit.equals("x")
        ? Text.times(Double.parseDouble(value))
        : Text.withUnit(Text.regrouped(value), unit).replace(" %", "%");
  }
}
