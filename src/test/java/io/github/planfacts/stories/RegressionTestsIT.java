package io.github.planfacts.stories;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.planfacts.junit.Answer;
import io.github.planfacts.junit.Claim;
import io.github.planfacts.junit.PlanTest;
import io.github.planfacts.junit.Story;
import io.github.planfacts.server.RegressionResult;
import io.github.planfacts.server.SourceBuild;
import io.github.planfacts.skips.Needs;
import java.util.stream.Stream;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs PostgreSQL's own tests on the build in {@code -Dplanfacts.candidate=source:PATH+A.patch}, or
 * else on each of our patches. It runs only if {@code -Dit.test} names it.
 */
@PlanTest
@DisplayName("PostgreSQL's own tests")
@Claim(
    "A patch that is faster has to be right too. With assertions on, it passes PostgreSQL's regression and isolation tests.")
@Needs(gigabytes = 2)
class RegressionTestsIT {
  static Stream<SourceBuild> builds() {
    return SourceBuild.candidateFromSettings()
        .map(Stream::of)
        .orElseGet(
            () ->
                Stream.of(OurPatches.INDEX_ONLY_SCAN, OurPatches.INDEX_PREFETCH)
                    .map(OurPatches.master()::patched));
  }

  @ParameterizedTest(name = "The regression and isolation tests pass on {0}")
  @MethodSource("builds")
  @Answer("The build passes all {tests passed} that were run.")
  void noneFails(SourceBuild build) {
    RegressionResult result = build.runRegressionTests();

    Story.note(result.toString());
    Story.report("tests passed", result.passed().size(), "tests");
    assertThat(result.failed()).withFailMessage(result::toString).isEmpty();
  }
}
