package io.github.planfacts.story.claims;

import io.github.planfacts.assertions.checks.MeasurementChecks;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.measure.RecordedSeries;
import io.github.planfacts.report.chart.LineChart;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.Keyword;
import io.github.planfacts.story.format.StoryFile;
import io.github.planfacts.story.measuring.Measured;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/**
 * Gathers a figure at each value of a {@code vary}, and then judges the crossovers and the growths.
 */
final class ClaimsOverValues {
  private final StoryFile story;
  private final Map<Directive, Gathered> gathered = new LinkedHashMap<>();

  /** What one claim has so far. Its last scope and measures are those that a failure shows. */
  private record Gathered(
      Scope scope,
      List<Measured> about,
      SortedMap<Long, Double> figures,
      Optional<RecordedSeries> series) {}

  ClaimsOverValues(StoryFile story) {
    this.story = story;
  }

  void addFigure(Directive claim, long value, double figure, Scope scope, Measured under) {
    List<Long> points = story.points(claim);
    if (points.get(0) == 0
        || points.get(points.size() - 1) < GrowthRate.LEAST_SPAN * points.get(0)) {
      throw claim.error(
          "A rate of growth needs values above 0, of which the last is at least four times the first. Widen the vary.");
    }
    gather(claim, scope, List.of(under), Optional.empty()).figures().put(value, figure);
  }

  /** The series of a crossover, to which the caller adds this value. */
  RecordedSeries series(Directive claim, long value, Scope scope, List<Measured> pair) {
    RecordedSeries unused =
        new RecordedSeries(parameter(), story.points(claim), claim.argument(0), claim.argument(1));
    Gathered sofar = gather(claim, scope, pair, Optional.of(unused));
    sofar.figures().put(value, 0.0);
    return sofar.series().orElseThrow();
  }

  private Gathered gather(
      Directive claim, Scope scope, List<Measured> about, Optional<RecordedSeries> series) {
    return gathered.merge(
        claim,
        new Gathered(scope, about, new TreeMap<>(), series),
        (before, now) -> new Gathered(scope, about, before.figures(), before.series()));
  }

  void judge(TestContext context, Consumer<Judgement> verdicts) {
    gathered.forEach(
        (claim, all) -> {
          if (all.figures().size() < story.points(claim).size()) {
            throw claim.error(
                "This claim applied at only some values of %s. Let it apply at all or at none."
                    .formatted(parameter()));
          }
          verdicts.accept(
              all.series().isPresent()
                  ? all.scope()
                      .placed(
                          claim,
                          MeasurementChecks.crossing(all.series().get().crossing(context)),
                          all.about())
                  : growth(claim, all, context.listener()));
        });
  }

  private Judgement growth(Directive claim, Gathered all, EvidenceListener listener) {
    String figures =
        all.figures().entrySet().stream()
            .map(
                point ->
                    "%s at %s=%s"
                        .formatted(Text.grouped(point.getValue()), parameter(), point.getKey()))
            .collect(Collectors.joining(", "));
    if (all.figures().values().stream().allMatch(figure -> figure == 0)
        || all.figures().values().stream().anyMatch(figure -> !(figure >= 0))) {
      throw claim.error(
          "A rate of growth needs figures above 0, and these are "
              + figures
              + ". Claim them with expect.");
    }
    DoubleSummaryStatistics powers = GrowthRate.powers(all.figures());
    String range =
        DoubleStream.of(powers.getMin(), powers.getMax())
            .mapToObj(power -> String.format(Locale.ROOT, "%.2f", power))
            .distinct()
            .collect(Collectors.joining(" to "));
    String file = Text.fileName(claim.text()) + ".svg";
    listener.onFile(
        file,
        new LineChart(
                LineChart.Axis.of(claim.argument(0)),
                LineChart.Axis.of(parameter()),
                story.points(claim),
                Map.of(
                    claim.argument(0),
                    all.figures().values().stream().map(LineChart.Value::exactly).toList()),
                Optional.empty())
            .svg());
    String found =
        "it is %s. Between distant values, that is %s to the power of %s"
            .formatted(figures, parameter(), range);
    boolean holds =
        GrowthRate.valueOf(claim.argument(1).toUpperCase(Locale.ROOT)).fits(all.figures());
    Fact fact =
        Fact.of(
            claim.text(), range, "as a power of " + parameter(), Fact.verdictOf(holds), figures);
    return all.scope()
        .placed(
            claim, new Judgement(Judgement.Subject.FIGURE, fact, () -> found + "."), all.about());
  }

  private String parameter() {
    return story.all(Keyword.VARY).get(0).argument(0);
  }
}
