package io.github.planfacts.junit;

import io.github.planfacts.SetupException;
import io.github.planfacts.Verdict;
import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.Scans;
import io.github.planfacts.report.evidence.Journal;
import io.github.planfacts.report.judgement.Fact;
import io.github.planfacts.report.run.AnswerTemplate;
import io.github.planfacts.report.run.AnswerTemplate.Value;
import io.github.planfacts.story.format.Figure;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.platform.commons.support.AnnotationSupport;

/** Puts what a test measured into its {@link Answer}. */
final class Answers {
  private static final int MOST_LISTED = 200;

  private Answers() {}

  /**
   * Tells the journal of a test that ran to its end the answer, or returns the mistake in it.
   *
   * @param mayLack the names that this run's settings may have kept from being measured
   */
  static Optional<Throwable> give(Method test, Journal journal, Predicate<String> mayLack) {
    Optional<Answer> written = AnnotationSupport.findAnnotation(test, Answer.class);
    if (written.isEmpty()) {
      return Optional.empty();
    }
    Map<String, Value> known = values(journal);
    boolean isPartial =
        journal.isOtherExperiment()
            || journal.facts().stream().anyMatch(fact -> fact.verdict() == Verdict.SKIPPED);
    try {
      new AnswerTemplate(written.get().value(), true)
          .filled(
              name -> {
                if (!known.containsKey(name) && !isPartial && !mayLack.test(name)) {
                  throw unknown(test, name, known.keySet());
                }
                return Optional.ofNullable(known.get(name))
                    .filter(value -> !value.measured().isEmpty());
              })
          .ifPresent(journal::onAnswer);
      return Optional.empty();
    } catch (SetupException e) {
      return Optional.of(e);
    }
  }

  /** A later value replaces an earlier one, and a fact a plan's figure. */
  private static Map<String, Value> values(Journal journal) {
    Map<String, Value> values = new LinkedHashMap<>();
    for (Journal.PlanFiles files : journal.plans()) {
      Plan plan = files.plan();
      String name = files.origin().name();
      values.put(
          Fact.name(name, "scan"),
          new Value(Scans.withArticle(plan.mainNode().toString()), "", List.of(name)));
      for (Figure figure : Figure.values()) {
        figure
            .in(plan)
            .ifPresent(
                number ->
                    values.put(
                        Fact.name(name, figure.words()),
                        new Value(figure.text(number, plan), figure.unit(), List.of(name))));
      }
    }
    Set<String> plans =
        journal.plans().stream().map(files -> files.origin().name()).collect(Collectors.toSet());
    for (Fact fact : journal.facts()) {
      String subject =
          fact.name().contains(": ") ? StringUtils.substringBeforeLast(fact.name(), ": ") : "";
      List<String> mentioned =
          Stream.of(subject.split(" against ")).filter(plans::contains).toList();
      values.put(fact.name(), new Value(fact.measured(), fact.unit(), mentioned));
    }
    return values;
  }

  private static SetupException unknown(Method test, String name, Set<String> known) {
    String start = "@Answer names '%s', but %s measured ".formatted(name, test.getName());
    if (known.isEmpty()) {
      return new SetupException(start + "nothing. Measure it, or take it out of the answer.");
    }
    return new SetupException(
        "%sno such figure; the nearest is '%s'.\nIt measured%s:\n  %s"
            .formatted(
                start,
                Text.nearest(name, known),
                known.size() > MOST_LISTED ? ", among others" : "",
                known.stream().limit(MOST_LISTED).collect(Collectors.joining("\n  "))));
  }
}
