package io.github.planfacts.story.claims;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.config.Versions;
import io.github.planfacts.base.jdbc.SetupErrors;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.report.run.Enforcement;
import io.github.planfacts.report.run.EvidenceListener;
import io.github.planfacts.report.run.StoryAnswer;
import io.github.planfacts.report.run.TestContext;
import io.github.planfacts.report.run.TestSignals;
import io.github.planfacts.server.Database;
import io.github.planfacts.server.Dataset;
import io.github.planfacts.server.PostgresServer;
import io.github.planfacts.server.script.LoadNotices;
import io.github.planfacts.server.script.Variables;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.Keyword;
import io.github.planfacts.story.format.StoryFile;
import io.github.planfacts.story.format.Variation;
import io.github.planfacts.story.measuring.StoryDirector;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Runs a story on one server, once for each of its variations, and judges its claims. */
public final class StoryJudge {
  private final StoryFile story;
  private final PostgresServer server;
  private final TestContext context;
  private final ClaimsOverValues overValues;
  private final Set<Directive> applied = new HashSet<>();
  private final List<StoryAnswer> answers = new ArrayList<>();
  private Optional<SetupException> mistakeInAnswer = Optional.empty();
  private boolean hasJudged;
  private boolean hasBroken;
  private boolean hasSkippedTiming;

  /** The context decides what becomes of a claim that does not hold. */
  public StoryJudge(StoryFile story, PostgresServer server, TestContext context) {
    this.story = story;
    this.server = server;
    this.context = context;
    this.overValues = new ClaimsOverValues(story);
  }

  /** Returns the claims that a {@code when} or an {@code \if} kept from applying. */
  public List<Directive> run() {
    listener().onFile("story.sql", Passwords.masked(story.text()));
    List<Variables> used = story.variations().stream().map(this::run).toList();
    for (Directive vary : story.all(Keyword.VARY)) {
      if (used.stream().noneMatch(variables -> variables.wasUsed(vary.argument(0)))) {
        throw vary.error(
            "The story never uses :%s, so all its runs were the same. Check the name."
                .formatted(vary.argument(0)));
      }
    }
    overValues.judge(context, this::enforce);
    if (!hasJudged) {
      throw hasSkippedTiming
          ? TestSignals.skip("Timings are off. Use -Dplanfacts.timings=on to judge this.")
          : story.error(
              "No claim applied on %s, so nothing was tested. Add a claim for it, or leave it out of the story's '--@ on'."
                  .formatted(server));
    }
    // A plan that breaks a claim may well lack the figures that the answer names.
    if (mistakeInAnswer.isPresent() && !hasBroken) {
      throw mistakeInAnswer.get();
    }
    listener().onAnswer(answer());
    List<Directive> idle =
        story.directives().stream()
            .filter(directive -> directive.keyword().isClaim() && !applied.contains(directive))
            .toList();
    idle.forEach(
        claim ->
            listener()
                .onNote(
                    "Line %s did not apply: %s"
                        .formatted(claim.place().line(), Passwords.masked(claim.text()))));
    return idle;
  }

  private Variables run(Variation variation) {
    Variables variables = new Variables(variation.values());
    Scope scope = new Scope(story, variables, new HashMap<>(), server.toString());
    LoadNotices warnings = new LoadNotices(true);
    try (Database database = server.createDatabase(Dataset.empty());
        Referee referee = new Referee(database)) {
      VariationJudge judge = new VariationJudge(scope, variation, referee, this);
      StoryDirector.run(story, variation, variables, database, warnings, judge);
      keep(judge.answer(), variation);
    } catch (SQLException e) {
      throw SetupErrors.of("Could not end " + story.name(), e);
    } finally {
      warnings.print();
      warnings.lines().forEach(listener()::onNote);
    }
    return variables;
  }

  /** A mistake in an answer waits until every claim has been judged. */
  private void keep(AnswerLines lines, Variation variation) {
    try {
      lines
          .filled()
          .map(
              answer ->
                  new StoryAnswer(
                      Passwords.masked(variation.opening() + answer.sentence()), answer.plans()))
          .ifPresent(answers::add);
    } catch (SetupException e) {
      mistakeInAnswer = mistakeInAnswer.or(() -> Optional.of(e));
    }
  }

  /** That of the first variation that had one, followed by that of the last. */
  private StoryAnswer answer() {
    return answers.size() < 2
        ? answers.stream().findFirst().orElse(StoryAnswer.NONE)
        : answers.get(0).followedBy(answers.get(answers.size() - 1));
  }

  boolean isOnOwnVersion() {
    return story.servers().stream()
        .anyMatch(own -> Versions.sameMajor(own.replace("embedded:", ""), server.version()));
  }

  void enforce(Judgement judgement) {
    hasJudged = true;
    hasBroken |= judgement.verdict() == Verdict.BROKEN;
    Enforcement.enforce(context, judgement, AssertionError::new);
  }

  /** Records the claim as skipped if timings are off, and tells whether they are. */
  boolean skipsTiming(String claim) {
    if (context.configuration().timingsOff()) {
      hasSkippedTiming = true;
      listener().onFact(Fact.of(claim, "", "", Verdict.SKIPPED, "Timings are off."));
    }
    return context.configuration().timingsOff();
  }

  Set<Directive> applied() {
    return applied;
  }

  PostgresServer server() {
    return server;
  }

  EvidenceListener listener() {
    return context.listener();
  }

  ClaimsOverValues overValues() {
    return overValues;
  }
}
