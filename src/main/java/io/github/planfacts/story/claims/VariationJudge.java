package io.github.planfacts.story.claims;

import io.github.planfacts.Verdict;
import io.github.planfacts.assertions.checks.MeasurementChecks;
import io.github.planfacts.measure.Comparison;
import io.github.planfacts.measure.RecordedSeries;
import io.github.planfacts.measure.Timing;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.server.Capability;
import io.github.planfacts.server.script.ScriptSession;
import io.github.planfacts.server.script.ScriptSessions;
import io.github.planfacts.server.script.ScriptStatement;
import io.github.planfacts.sql.Sql;
import io.github.planfacts.sql.trial.Trial;
import io.github.planfacts.story.format.Block;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.Figure;
import io.github.planfacts.story.format.Keyword;
import io.github.planfacts.story.format.Variation;
import io.github.planfacts.story.measuring.Explain;
import io.github.planfacts.story.measuring.Explained;
import io.github.planfacts.story.measuring.Measured;
import io.github.planfacts.story.measuring.StoryDirector;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Judges the claims of one run of a story's script, each as soon as its statement has run. */
final class VariationJudge implements StoryDirector.Audience {
  private final Scope scope;
  private final Variation variation;
  private final StoryJudge story;
  private final ConditionClaims conditions;
  private final TextClaims texts;
  private final RowClaims rows;
  private final Reruns reruns;
  private final AnswerLines answer;

  VariationJudge(Scope scope, Variation variation, Referee referee, StoryJudge story) {
    this.scope = scope;
    this.variation = variation;
    this.story = story;
    this.conditions = new ConditionClaims(scope, referee);
    this.texts = new TextClaims(scope, referee.names(scope.story().words()));
    this.rows = new RowClaims(scope);
    this.reruns = new Reruns(scope);
    this.answer = new AnswerLines(conditions, story.isOnOwnVersion());
  }

  AnswerLines answer() {
    return answer;
  }

  @Override
  public void onDirective(Directive directive) {
    if (directive.is(Keyword.ANSWER)) {
      answer.add(directive);
    }
  }

  /** A cache state is proved in a trial, which may be repeated and is rolled back. */
  @Override
  public Explained take(Explain explain, Block block, ScriptSession session) throws SQLException {
    boolean needsText = !block.all(Keyword.SHOWS).isEmpty() || !block.all(Keyword.LACKS).isEmpty();
    if (block.all(Keyword.EVICT).isEmpty()) {
      return explain.run(needsText);
    }
    Directive first = block.all(Keyword.EVICT).get(0);
    if (!story.server().has(Capability.EVICTION)) {
      throw TestSignals.skip(
          "%s: evict needs PostgreSQL 17 or later, started by planfacts on Linux with GNU coreutils, and this is %s."
              .formatted(first.place(), story.server()));
    }
    Sql sql = block.evicting(explain.sql(), scope.variables());
    Explained explained =
        first.placing(
            () ->
                Trial.ofExecution(
                    session.connection(),
                    sql,
                    story.listener(),
                    trial -> () -> explain.run(needsText)));
    if (explained.changesRows()) {
      throw first.error(
          "A statement in a cache state is rolled back, so this change would not stay as it does in psql. Evict for a query.");
    }
    return explained;
  }

  @Override
  public void onOtherStatement(ScriptStatement statement, String session) {
    reruns.onOtherStatement(statement, session);
  }

  @Override
  public void onMeasured(Measured measured, Block block, ScriptSessions sessions)
      throws SQLException {
    scope.measures().put(measured.name(), measured);
    story.listener().onPlan(measured.explained().plan());
    Map<String, String> published = new HashMap<>();
    try {
      block
          .measure()
          .orElseThrow()
          .placing(
              () -> {
                rows.remember(measured, sessions);
                reruns.remember(
                    measured, block.evicting(measured.sql(), scope.variables()), sessions);
                return measured;
              });
      boolean applies = true;
      for (Directive directive : block.directives()) {
        if (directive.is(Keyword.WHEN)) {
          applies = conditions.isTrue(directive);
        } else if (!applies && directive.is(Keyword.ANSWER)) {
          answer.remove(directive);
        } else if (applies && directive.is(Keyword.PUBLISHED)) {
          requireCollected(directive, measured);
          published.put(directive.argument(0), directive.argument(1));
        } else if (applies && directive.keyword().isClaim()) {
          story.applied().add(directive);
          directive.placing(() -> judge(directive, measured, sessions)).ifPresent(story::enforce);
        }
      }
    } finally {
      report(measured, published);
    }
  }

  /** This is empty for a claim that is skipped, or that is judged after the last value. */
  private Optional<Judgement> judge(Directive claim, Measured under, ScriptSessions sessions)
      throws SQLException {
    if (claim.isTimed() && story.skipsTiming(Fact.name(under.sql().name(), claim.text()))) {
      return Optional.empty();
    }
    if (claim.isOverValues()) {
      gather(claim, under, sessions);
      return Optional.empty();
    }
    return Optional.of(
        switch (claim.keyword()) {
          case SHOWS, LACKS -> texts.judge(claim, under);
          case EXPECT -> conditions.expect(claim, under);
          case SAME_ROWS -> rows.judge(claim, under);
          default -> timed(claim, sessions);
        });
  }

  private Judgement timed(Directive claim, ScriptSessions sessions) throws SQLException {
    String first = variation.label(claim.argument(0));
    String second = variation.label(claim.argument(1));
    double times = claim.arguments().size() > 2 ? Double.parseDouble(claim.argument(2)) : 1;
    Timing timing = reruns.timing(claim, sessions);
    Comparison comparison =
        claim.is(Keyword.FASTER)
            ? timing.faster(first, second, times)
            : timing.noSlower(first, second, times);
    answer.addSpeedUp(claim, comparison.speedUp());
    return scope.placed(claim, MeasurementChecks.speedUp(comparison), scope.pair(claim));
  }

  private void gather(Directive claim, Measured under, ScriptSessions sessions)
      throws SQLException {
    long value = Long.parseLong(variation.values().values().iterator().next());
    if (claim.is(Keyword.GROWTH)) {
      story.overValues().addFigure(claim, value, conditions.number(claim), scope, under);
      return;
    }
    List<Measured> pair = scope.pair(claim);
    RecordedSeries series = story.overValues().series(claim, value, scope, pair);
    if (claim.isTimed()) {
      series.addTiming(
          value,
          reruns.timing(claim, sessions),
          pair.get(0).sql().name(),
          pair.get(1).sql().name());
    } else {
      series.addBuffers(
          value,
          (long) collected(Figure.BUFFERS, pair.get(0), claim),
          (long) collected(Figure.BUFFERS, pair.get(1), claim));
    }
  }

  private static void requireCollected(Directive published, Measured measured) {
    collected(Figure.named(published.argument(0)).orElseThrow(), measured, published);
  }

  private static double collected(Figure figure, Measured measured, Directive user) {
    return measured
        .explained()
        .figure(figure)
        .orElseThrow(
            () ->
                user.error(
                    "%s.%s was not collected. %s"
                        .formatted(
                            measured.name(),
                            figure.column(),
                            measured.explained().whyAbsent(figure))));
  }

  private void report(Measured measured, Map<String, String> published) {
    for (Figure figure : Figure.values()) {
      String name = Fact.name(measured.sql().name(), figure.words());
      measured
          .explained()
          .figure(figure)
          .ifPresent(
              value ->
                  story
                      .listener()
                      .onFact(
                          new Fact(
                              name,
                              published.getOrDefault(figure.column(), ""),
                              figure.text(value, measured.explained().plan()),
                              figure.unit(),
                              Verdict.REPORTED,
                              "")));
    }
  }
}
