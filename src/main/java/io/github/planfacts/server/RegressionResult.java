package io.github.planfacts.server;

import io.github.planfacts.base.text.Text;
import io.github.planfacts.server.source.RegressionTests;
import java.util.List;

/** How PostgreSQL's own tests ended, from {@link SourceBuild#runRegressionTests}. */
public final class RegressionResult {
  private final RegressionTests.Results results;

  RegressionResult(RegressionTests.Results results) {
    this.results = results;
  }

  /**
   * The tests that passed, named like {@code regress/join} and {@code isolation/eval-plan-qual}.
   */
  public List<String> passed() {
    return List.copyOf(results.passed());
  }

  /** The tests that failed. */
  public List<String> failed() {
    return List.copyOf(results.failed());
  }

  /** Counts the tests, names the failed ones, and says where their differences are. */
  @Override
  public String toString() {
    return "%s of PostgreSQL's tests passed and %s failed%s. The logs and differences are in %s"
        .formatted(
            passed().size(),
            failed().size(),
            failed().isEmpty() ? "" : ": " + Text.brief(String.join(", ", failed()), 300),
            results.logs());
  }
}
