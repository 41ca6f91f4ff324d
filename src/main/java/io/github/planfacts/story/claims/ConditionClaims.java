package io.github.planfacts.story.claims;

import io.github.planfacts.SetupException;
import io.github.planfacts.assertions.checks.RemovedRows;
import io.github.planfacts.base.text.Passwords;
import io.github.planfacts.base.text.Quoting;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.story.format.Condition;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.Figure;
import io.github.planfacts.story.format.Keyword;
import io.github.planfacts.story.measuring.Explained;
import io.github.planfacts.story.measuring.Measured;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Has the server evaluate {@code when} and {@code expect}, and the figures of other directives. */
record ConditionClaims(Scope scope, Referee referee) {
  boolean isTrue(Directive directive) {
    return isTrue(condition(directive));
  }

  Judgement expect(Directive claim, Measured under) {
    Condition condition = condition(claim);
    boolean holds = isTrue(condition);
    List<Condition.Reference> references = references(condition);
    String figures =
        references.stream()
            .flatMap(
                reference ->
                    figure(reference, claim).stream()
                        .mapToObj(value -> reference + " is " + Text.grouped(value)))
            .collect(Collectors.joining(", "));
    List<Measured> about =
        Stream.concat(
                Stream.of(under),
                references.stream().map(reference -> scope.measure(reference.measure(), claim)))
            .distinct()
            .toList();
    return scope.judge(claim, under, holds, figures.isEmpty() ? "it is " + holds : figures, about);
  }

  double number(Directive directive) {
    if (value(condition(directive), RemovedRows::shown) instanceof Number number) {
      return number.doubleValue();
    }
    throw directive.error("This is no number. Write a figure such as lookup.buffers.");
  }

  /** The value as a fact would hold it. Where the server's rounding matters, that is a range. */
  String text(Condition condition) {
    if (references(condition).stream()
        .filter(reference -> reference.column().equals(Figure.ROWS_REMOVED.column()))
        .map(reference -> scope.measure(reference.measure(), condition.directive()))
        .anyMatch(measured -> RemovedRows.in(measured.explained().plan()).isVague())) {
      return Stream.of(value(condition, RemovedRows::least), value(condition, RemovedRows::most))
          .map(end -> Text.regrouped(text(end)))
          .distinct()
          .collect(Collectors.joining(" to "));
    }
    return text(value(condition, RemovedRows::shown));
  }

  private static String text(Object value) {
    return value instanceof Number number
        ? Text.plain(number.doubleValue())
        : Text.brief(Passwords.masked(value.toString()), 200);
  }

  private boolean isTrue(Condition condition) {
    if (!(value(condition, RemovedRows::shown) instanceof Boolean holds)) {
      throw condition
          .directive()
          .error("This is neither true nor false. Compare it with something.");
    }
    for (Condition.Reference reference : references(condition)) {
      RemovedRows range =
          RemovedRows.in(
              scope.measure(reference.measure(), condition.directive()).explained().plan());
      if (reference.column().equals(Figure.ROWS_REMOVED.column())
          && range.least() < range.most()
          && !(value(condition, RemovedRows::least).equals(holds)
              && value(condition, RemovedRows::most).equals(holds))) {
        throw condition
            .directive()
            .error(
                "The server rounds the rows removed in each loop, so %s is from %s to %s, and this cannot be told. Allow for that, or claim buffers."
                    .formatted(reference, Text.grouped(range.least()), Text.grouped(range.most())));
      }
    }
    return holds;
  }

  private Object value(Condition condition, ToDoubleFunction<RemovedRows> removed) {
    Directive directive = condition.directive();
    Map<String, List<String>> columns = new HashMap<>();
    for (Condition.Reference reference : references(condition)) {
      columns
          .computeIfAbsent(reference.measure(), name -> new ArrayList<>())
          .add(
              literal(reference, directive, removed)
                  + " AS "
                  + Quoting.identifier(reference.column()));
    }
    return referee
        .evaluate(directive, condition.sql(scope.story().measures()), columns)
        .orElseThrow(() -> isNull(condition));
  }

  /** Figures are numeric, so that dividing one by another does not round. */
  private String literal(
      Condition.Reference reference, Directive user, ToDoubleFunction<RemovedRows> removed) {
    Explained explained = scope.measure(reference.measure(), user).explained();
    if (reference.column().equals(Figure.PLAN)) {
      return "jsonb_path_query_first(%s::jsonb, 'lax $[0]') - 'Query Text'"
          .formatted(Quoting.literal(explained.origin().json()));
    }
    OptionalDouble figure = figure(reference, user);
    if (figure.isEmpty()) {
      return "NULL::numeric";
    }
    boolean isRounded = reference.column().equals(Figure.ROWS_REMOVED.column());
    return Text.significant(
            isRounded
                ? removed.applyAsDouble(RemovedRows.in(explained.plan()))
                : figure.getAsDouble(),
            0)
        + "::numeric";
  }

  private SetupException isNull(Condition condition) {
    Directive directive = condition.directive();
    for (Condition.Reference reference : references(condition)) {
      Optional<Figure> figure = Figure.named(reference.column());
      if (figure.isPresent() && figure(reference, directive).isEmpty()) {
        return directive.error(
            "This is NULL, because %s was not collected. %s"
                .formatted(
                    reference,
                    scope
                        .measure(reference.measure(), directive)
                        .explained()
                        .whyAbsent(figure.get())));
      }
    }
    return directive.error(
        "This is NULL, and so %s. Find the part of it that is NULL."
            .formatted(
                directive.is(Keyword.ANSWER)
                    ? "cannot stand in the answer"
                    : "neither holds nor is broken"));
  }

  OptionalDouble figure(Condition.Reference reference, Directive user) {
    Explained explained = scope.measure(reference.measure(), user).explained();
    return Figure.named(reference.column()).map(explained::figure).orElse(OptionalDouble.empty());
  }

  /** A table in a subquery may have a measure's name, and its columns are no figures. */
  List<Condition.Reference> references(Condition condition) {
    return condition.references(scope.story().measures()).stream()
        .filter(
            reference ->
                reference.column().equals(Figure.PLAN)
                    || Figure.named(reference.column()).isPresent())
        .toList();
  }

  private Condition condition(Directive directive) {
    return Condition.of(directive, scope.variables().substituted(directive.argument(0)));
  }
}
