package io.github.planfacts.story.claims;

import io.github.planfacts.SetupException;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.run.AnswerTemplate;
import io.github.planfacts.report.run.AnswerTemplate.Value;
import io.github.planfacts.report.run.StoryAnswer;
import io.github.planfacts.story.format.Condition;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.Figure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/** The {@code answer} lines that apply in one run of a script. They are filled in at its end. */
final class AnswerLines {
  private final Scope scope;
  private final ConditionClaims conditions;
  private final boolean isOnOwnVersion;
  private final List<Directive> lines = new ArrayList<>();
  private final Map<String, Optional<Value>> speedUps = new HashMap<>();

  /** On a version that the story does not name, a plan may lack a figure. */
  AnswerLines(ConditionClaims conditions, boolean isOnOwnVersion) {
    this.scope = conditions.scope();
    this.conditions = conditions;
    this.isOnOwnVersion = isOnOwnVersion;
  }

  void add(Directive line) {
    lines.add(line);
  }

  /** For a line under a {@code when} that is not true. */
  void remove(Directive line) {
    lines.remove(line);
  }

  void addSpeedUp(Directive claim, double speedUp) {
    List<String> plans = scope.pair(claim).stream().map(one -> one.sql().name()).toList();
    speedUps.put(speedUpName(claim), Optional.of(new Value(Text.times(speedUp), "", plans)));
  }

  private static String speedUpName(Directive claim) {
    return String.join(" against ", claim.compared()) + ": speed-up";
  }

  /** This is empty if a figure is rightly absent. */
  Optional<StoryAnswer> filled() {
    scope.story().directives().stream()
        .filter(claim -> claim.isTimed() && !claim.isOverValues())
        .forEach(claim -> speedUps.putIfAbsent(speedUpName(claim), Optional.empty()));
    List<Optional<StoryAnswer>> sentences = lines.stream().map(this::filled).toList();
    return sentences.contains(Optional.<StoryAnswer>empty())
        ? Optional.empty()
        : sentences.stream().flatMap(Optional::stream).reduce(StoryAnswer::followedBy);
  }

  private Optional<StoryAnswer> filled(Directive line) {
    try {
      return new AnswerTemplate(line.argument(0), false).filled(name -> of(line, name));
    } catch (SetupException e) {
      TreeSet<String> known = new TreeSet<>(scope.story().measures());
      known.addAll(speedUps.keySet());
      throw new SetupException(
          line.placed(e).getMessage() + "\nThe story measures: " + String.join(", ", known) + ".");
    }
  }

  private Optional<Value> of(Directive line, String sql) {
    String speedUp = sql.toLowerCase(Locale.ROOT);
    if (speedUps.containsKey(speedUp)) {
      return speedUps.get(speedUp);
    }
    Condition condition = Condition.of(line, scope.variables().substituted(sql));
    condition.requireKnown(scope.story().measures());
    List<Condition.Reference> references = conditions.references(condition);
    if (references.stream().anyMatch(reference -> isRightlyAbsent(reference, line))) {
      return Optional.empty();
    }
    String unit =
        references.stream()
            .filter(reference -> reference.toString().equalsIgnoreCase(sql))
            .flatMap(reference -> Figure.named(reference.column()).stream())
            .map(Figure::unit)
            .findFirst()
            .orElse("");
    List<String> plans =
        references.stream().map(one -> scope.measure(one.measure(), line).sql().name()).toList();
    return Optional.of(new Value(conditions.text(condition), unit, plans));
  }

  /** A measure that was never taken is in a branch that did not run. */
  private boolean isRightlyAbsent(Condition.Reference reference, Directive line) {
    return !scope.measures().containsKey(reference.measure())
        || (!isOnOwnVersion
            && !reference.column().equals(Figure.PLAN)
            && conditions.figure(reference, line).isEmpty());
  }
}
