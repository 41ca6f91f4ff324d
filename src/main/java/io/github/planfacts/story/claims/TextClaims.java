package io.github.planfacts.story.claims;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.plan.Plan;
import io.github.planfacts.plan.text.Wording;
import io.github.planfacts.report.judgement.Focus;
import io.github.planfacts.report.judgement.Judgement;
import io.github.planfacts.story.format.Directive;
import io.github.planfacts.story.format.Keyword;
import io.github.planfacts.story.measuring.Explain;
import io.github.planfacts.story.measuring.Explained;
import io.github.planfacts.story.measuring.Measured;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Judges {@code shows} and {@code lacks}. */
record TextClaims(Scope scope, Wording.Names names) {
  Judgement judge(Directive claim, Measured under) {
    String wanted = scope.variables().substituted(claim.argument(0)).strip();
    if (wanted.isEmpty()) {
      throw claim.error("The text is empty once its variables are put in. Give it a value.");
    }
    Optional<String> line = under.explained().text().lineWith(wanted);
    Optional<String> resembling =
        line.isPresent() ? line : under.explained().text().lineResembling(wanted);
    if (line.isEmpty()) {
      requireTestable(claim, wanted, under.explained(), resembling);
    }
    String found =
        line.map(text -> "the plan has '" + text + "'")
            .orElseGet(
                () ->
                    "the plan has no such text"
                        + resembling.map(text -> ", only '" + text + "'").orElse(""));
    Plan plan = under.explained().plan();
    return scope
        .judge(claim, under, line.isPresent() == claim.is(Keyword.SHOWS), found, List.of(under))
        .about(List.of(new Focus(plan, under.explained().text().nodesWith(wanted, plan))));
  }

  /** That a text is absent says nothing if it could not have been there. */
  private void requireTestable(
      Directive claim, String wanted, Explained explained, Optional<String> resembling) {
    boolean isWhole = explained.textOptions().equals(explained.options());
    if (claim.is(Keyword.SHOWS) && isWhole) {
      return;
    }
    Optional<List<String>> missing =
        new Wording(names, explained.textOptions()).optionsMissingFor(wanted);
    if (missing
        .filter(options -> !options.isEmpty() && explained.options().containsAll(options))
        .isPresent()) {
      throw claim.error(Explain.NO_AUTO_EXPLAIN);
    }
    if (claim.is(Keyword.SHOWS)) {
      return;
    }
    if (resembling.isPresent()) {
      throw claim.error(
          "The plan has '%s', which may be what this text means in another spelling. Write it as EXPLAIN does."
              .formatted(Text.brief(resembling.get(), 200)));
    }
    if (missing.filter(options -> !options.isEmpty()).isPresent()) {
      throw claim.error(
          "This EXPLAIN never prints '%s', so the claim could not fail. Give it the option %s."
              .formatted(wanted, String.join(" and ", missing.get()).toUpperCase(Locale.ROOT)));
    }
    if (missing.isEmpty()
        && scope.measures().values().stream()
            .noneMatch(other -> other.explained().text().lineWith(wanted).isPresent())) {
      throw claim.error(
          "EXPLAIN never prints '%s' in this database, so the claim could not fail. Check the spelling and the names; a view or a partitioned table is scanned under the names of its tables. Any other text counts once an earlier measure has shown it."
              .formatted(wanted));
    }
  }
}
