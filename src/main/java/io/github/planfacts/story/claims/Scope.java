package io.github.planfacts.story.claims;

import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.judgement.Focus;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.server.script.Variables;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.StoryFile;
import io.github.planfacts.story.measuring.Measured;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What a directive can refer to at one point of a story: psql's variables, and the measures so far.
 */
record Scope(StoryFile story, Variables variables, Map<String, Measured> measures, String server) {
  Measured measure(String name, Directive user) {
    Measured measured = measures.get(name);
    if (measured == null) {
      throw user.error(
          "The measure '%s' has not been taken by now. Move this directive below it."
              .formatted(name));
    }
    return measured;
  }

  /** The two measures that a claim compares. */
  List<Measured> pair(Directive claim) {
    return claim.compared().stream().map(name -> measure(name, claim)).toList();
  }

  /**
   * The judgement of a claim under one measure.
   *
   * @param found what was measured, in words that can follow "but"
   * @param about the measures whose plans a failure shows
   */
  Judgement judge(
      Directive claim, Measured under, boolean holds, String found, List<Measured> about) {
    Fact fact =
        Fact.of(
            Fact.name(under.sql().name(), Passwords.masked(claim.text())),
            Text.brief(found, 200),
            "",
            Fact.verdictOf(holds),
            "line " + claim.place().line());
    return placed(claim, new Judgement(Judgement.Subject.FIGURE, fact, () -> found + "."), about);
  }

  /** The same judgement, with the claim's place before its explanation and the plans after it. */
  Judgement placed(Directive claim, Judgement judgement, List<Measured> about) {
    return new Judgement(
        judgement.subject(),
        judgement.fact(),
        () -> explanation(claim, judgement, about),
        Focus.onWhole(about.stream().map(measured -> measured.explained().plan()).toList()));
  }

  private String explanation(Directive claim, Judgement judgement, List<Measured> about) {
    String plans =
        about.stream().map(measured -> measured.describe() + "\n").collect(Collectors.joining());
    return Passwords.masked(
        "%s: '%s' is %s: %s\n%sServer    %s"
            .formatted(
                claim.place(),
                claim.text(),
                judgement.fact().verdictWord(),
                judgement.explanation().get(),
                plans,
                server));
  }
}
