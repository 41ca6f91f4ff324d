package io.github.planfacts.story.measuring;

import io.github.planfacts.base.lexer.Tokens;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.catalog.PlanOrigin;
import io.github.planfacts.plan.text.ExplainText;
import io.github.planfacts.sql.statement.InnerQuery;
import io.github.planfacts.story.format.Figure;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * What one run of a statement under EXPLAIN gave.
 *
 * @param plan the plan with its origin. It may have counters that EXPLAIN was not asked for.
 * @param options those of EXPLAIN's options that were on
 * @param textOptions those that the text was printed with, which are fewer on a server that cannot
 *     give one execution in two forms
 */
public record Explained(Plan plan, Set<String> options, Set<String> textOptions) {
  public PlanOrigin origin() {
    return plan.origin().orElseThrow();
  }

  public ExplainText text() {
    return new ExplainText(origin().text(plan));
  }

  /** Whether it ran, and is a change of rows or makes a table of them. */
  public boolean changesRows() {
    Tokens tokens = Tokens.of(origin().sql());
    return plan.isExecuted()
        && (InnerQuery.of(tokens).size() != tokens.size() || plan.modifiesTable());
  }

  /** This is empty if it was not collected. */
  public OptionalDouble figure(Figure figure) {
    boolean isCollected =
        options.containsAll(figure.options())
            && (figure != Figure.PLANNING_BUFFERS || textOptions.equals(options));
    return isCollected ? figure.in(plan) : OptionalDouble.empty();
  }

  /** Says why a figure was not collected, and what to do about it. */
  public String whyAbsent(Figure figure) {
    if (!options.containsAll(figure.options())) {
      return "Write EXPLAIN (%s) before the statement."
          .formatted(String.join(", ", figure.options()).toUpperCase(Locale.ROOT));
    }
    return switch (figure) {
      case HEAP_FETCHES -> "Only an Index Only Scan has them, and none ran.";
      case PLANNING_BUFFERS -> Explain.NO_AUTO_EXPLAIN;
      default ->
          "A data-modifying CTE can go on after the plan's count ends. Measure the change as a statement of its own.";
    };
  }
}
